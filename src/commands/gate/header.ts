import type { Flags } from "../../lib/text/command-line.ts";
import { taskInfoOf } from "../../results/header.ts";
import type { Header } from "../../results/model.ts";
import { readStored } from "../../store/read.ts";
import { armInfoOf, headerOf } from "../shared/header.ts";
import type { Session } from "../shared/session.ts";
import type { Stage } from "../shared/stage.ts";
import type { Contest } from "./contest.ts";
import type { GateOptions } from "./options.ts";
import type { Sides } from "./sides.ts";

const SHORT_HASH = 10;

export function gateHeader(
  session: Session,
  options: GateOptions,
  sides: Sides,
  contest: Contest,
  stage?: Stage,
): Header {
  const { suite, baseline, candidate, control, preview, change } = contest;
  const header = headerOf(session, {
    kind: "gate",
    suite,
    arms: [baseline, candidate],
    stage,
    flags: flagsOf(options, sides),
  });
  const stored = readStored({
    ...session.options,
    dir: session.options.store,
    suite: suite.name,
    branch: sides.branch,
    arms: { baseline: baseline.fingerprint, candidate: candidate.fingerprint, baseCommittedAt: sides.baseCommittedAt },
  });
  return {
    ...header,
    arms: { ...header.arms, ...(control && stage ? { control: armInfoOf(control) } : {}) },
    tasks: suite.tasks.map((task, index) => ({
      ...header.tasks[index]!,
      stored: stored.of(baseline.treatment.name, task),
      storedControl: control && stored.of(control.treatment.name, task),
    })),
    previews: preview?.tasks.map(taskInfoOf) ?? [],
    change,
    shard: options.shard,
    warnings: [...new Set([...header.warnings, ...contest.warnings, ...(preview?.warnings ?? []), ...stored.warnings])],
    alerts: stored.alerts,
  };
}

export function flagsOf(options: GateOptions, { baseSnapshot, head }: Sides): Flags {
  const { commit } = head.snapshot;
  return {
    base: baseSnapshot.commit?.slice(0, SHORT_HASH),
    // A commit that was named in full may be a test merge, which only its full name can fetch.
    head: commit === options.head ? commit : commit?.slice(0, SHORT_HASH),
    baseline: options.baseline,
    candidate: options.candidate,
    "suite-from": options.suiteFrom === "head" ? "head" : undefined,
  };
}
