import { taskInfoOf } from "../../results/header.ts";
import type { Header } from "../../results/model.ts";
import { readStored } from "../../store/read.ts";
import { armInfoOf, headerOf } from "../shared/header.ts";
import type { GateCommandOptions } from "../shared/options.ts";
import type { PreparedArms } from "../shared/prepare-arms.ts";
import type { RunContext } from "../shared/run-context.ts";
import type { GateSetup } from "./setup.ts";

export function gateHeader(context: RunContext<GateCommandOptions>, setup: GateSetup, prepared?: PreparedArms): Header {
  const { options } = context;
  const { suite, baseline, candidate, control, preview, change, flags } = setup;
  const header = headerOf(context, {
    kind: "gate",
    suite,
    arms: [baseline, candidate],
    prepared,
    flags,
  });
  const store = { ...options, dir: options.store, suite: suite.name, branch: setup.branch };
  const arms = {
    baseline: baseline.fingerprint,
    candidate: candidate.fingerprint,
    baseCommittedAt: setup.baseCommittedAt,
  };
  const stored = readStored({ ...store, arms: { ...arms, agent: header.arms["baseline"] } });
  // The control has an agent of its own, and never decides.
  const ofControl = control && readStored({ ...store, arms });
  return {
    ...header,
    arms: { ...header.arms, ...(control && prepared ? { control: armInfoOf(control) } : {}) },
    tasks: suite.tasks.map((task, index) => ({
      ...header.tasks[index]!,
      stored: stored.of(baseline.treatment.name, task),
      storedControl: control && ofControl?.of(control.treatment.name, task),
    })),
    previews: preview?.tasks.map(taskInfoOf) ?? [],
    change,
    shard: options.shard,
    warnings: [...new Set([...header.warnings, ...setup.warnings, ...(preview?.warnings ?? []), ...stored.warnings])],
    alerts: stored.alerts,
  };
}
