import { readFileSync, readdirSync, readlinkSync, statSync } from "node:fs";
import { basename, delimiter, join } from "node:path";
import type { Decision, TaskDecision } from "../../decide/model.ts";
import { listTasks } from "../../decide/reasons/text.ts";
import { verdictOf } from "../../decide/verdict.ts";
import { orNothing } from "../../lib/collections.ts";
import { isWithin } from "../../lib/input/paths.ts";
import { processIds } from "../../lib/process/tree.ts";
import { listenersOf } from "../../trial/environment/shared-ports.ts";
import type { RunContext } from "../shared/run-context.ts";
import type { GateSetup } from "./setup.ts";

const LARGEST_WRAPPER = 8192;

/**
 * A task that fails in both arms is not blamed on the change. That is only sound if the base's trials ran the base's
 * code, and not a server or a program that the job made from its own checkout.
 */
export function withSharedCheckout(decision: Decision, context: RunContext, setup: GateSetup): Decision {
  const excused = decision.tasks.filter(failsInBothArms);
  const shared = excused.length > 0 && (serverIn(context.root) ?? programFrom(context, setup));
  if (!shared) return decision;
  const text =
    `Both the base and this change fail ${listTasks(excused)}, and both can reach ${shared}, so the change may be the cause. ` +
    "Build what is under test in the treatment's `build`, and start it under `services`.";
  const reasons = [{ kind: "base", verdict: "inconclusive", subject: "checkout", text } as const, ...decision.reasons];
  return { ...decision, reasons, verdict: verdictOf(reasons) };
}

function failsInBothArms({ status, stored, baseline, candidate }: TaskDecision): boolean {
  return status === "drifted" || (!stored && baseline.trials > 0 && baseline.passed + candidate.passed === 0);
}

function serverIn(checkout: string): string | undefined {
  const isInCheckout = (pid: number): boolean =>
    isWithin(checkout, orNothing(() => readlinkSync(`/proc/${pid}/cwd`)) ?? "/");
  const [listener] = listenersOf(
    processIds().filter((pid) => pid !== process.pid && pid !== process.ppid && isInCheckout(pid)),
  );
  return listener && `a server on port ${listener.port} that runs in this job's checkout`;
}

/** A copy of a changed file, a script that names the checkout, or a program named after the repository's files and newer than the change. */
function programFrom({ root, env }: RunContext, { change, candidate }: GateSetup): string | undefined {
  const segments = [...candidate.snapshot.files.keys()].flatMap((file) => file.split("/"));
  const names = new Set([basename(root), ...segments].map((name) => name.replace(/\.\w+$/, "")));
  const changed = change.files.flatMap((file) => {
    const path = join(root, file);
    const stats = orNothing(() => statSync(path));
    return stats ? [{ path, stats }] : [];
  });
  const changedAt = changed.reduce((first, { stats }) => Math.min(first, stats.mtimeMs), Infinity);
  const isFromCheckout = (file: string): boolean => {
    const stats = statSync(file);
    if (!stats.isFile()) return false;
    if (names.has(basename(file)) && stats.mtimeMs >= changedAt) return true;
    const alike = changed.filter((each) => each.stats.isFile() && stats.size > 0 && each.stats.size === stats.size);
    if (alike.some(({ path }) => readFileSync(path).equals(readFileSync(file)))) return true;
    return stats.size <= LARGEST_WRAPPER && readFileSync(file, "latin1").includes(`${root}/`);
  };
  const program = (env["PATH"] ?? "")
    .split(delimiter)
    .filter((dir) => dir.startsWith("/") && !isWithin(root, dir))
    .flatMap((dir) => orNothing(() => readdirSync(dir))?.map((name) => join(dir, name)) ?? [])
    .find((file) => orNothing(() => isFromCheckout(file)));
  return program && `${program}, which seems to come from this job's checkout`;
}
