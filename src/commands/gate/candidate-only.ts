import { breachReason } from "../../decide/critical-checks.ts";
import type { Reason, Status } from "../../decide/model.ts";
import { TrialLog } from "../../decide/trial-log.ts";
import { byImportance } from "../../decide/verdict.ts";
import type { Run } from "../../results/model.ts";
import { runFixed } from "../../scheduler/run-fixed.ts";
import { headerOf } from "../shared/header.ts";
import { type OpenRun, beginRun } from "../shared/open-run.ts";
import type { GateCommandOptions } from "../shared/options.ts";
import { type PreparedArms, prepareOrReuse } from "../shared/prepare-arms.ts";
import type { RunContext } from "../shared/run-context.ts";
import { buildReason, decisionOf } from "./reasons.ts";
import type { HeadSetup } from "./setup.ts";

/** Runs the head by its own suite, once a task, where there is no working base to compare it with. */
export async function runCandidateOnly(
  context: RunContext<GateCommandOptions>,
  { headSuite: suite, headArm, change, warnings, flags }: HeadSetup,
  why: Reason,
  built?: PreparedArms,
): Promise<Run> {
  const { shard } = context.options;
  const prepared = shard ? undefined : await prepareOrReuse(context, suite, headArm, built);
  const header = headerOf(context, { kind: "gate", suite, arms: [headArm], prepared, flags });
  header.warnings.push(...warnings);
  const run = await beginRun(context, suite, { ...header, change, shard });
  if (!prepared) return run.end({});

  const broken = prepared.broken.get("candidate");
  if (broken) return run.end({ decision: decisionOf(run, statusFor(why), [buildReason(broken, "inconclusive"), why]) });

  return finishAlone(run, prepared, why);
}

/** Gives each task its first trial of the candidate, where the log does not have it yet. */
export async function finishAlone(run: OpenRun, prepared: PreparedArms, why: Reason): Promise<Run> {
  const { tasks, policy } = run.header;
  const { undone } = await runFixed({
    ...run.on(prepared),
    tasks,
    arms: ["candidate"],
    trials: 1,
    phase: "screen",
    budget: policy.budget,
  });
  const text = `Errors or the budget left ${undone} of ${tasks.length} tasks without an outcome.`;
  const errors: Reason[] = undone > 0 ? [{ kind: "errors", verdict: "inconclusive", text }] : [];
  const trials = new TrialLog(run.entries());
  // A new suite gates nothing yet. A broken base must not let a breach through with it.
  const verdict = why.kind === "new-suite" ? "pass" : "regression";
  const breaches = tasks.flatMap(({ id }) =>
    trials.breaches(id, "candidate").map((check): Reason => ({ ...breachReason(id, check, []), verdict })),
  );
  return run.end({ decision: decisionOf(run, statusFor(why), byImportance([...breaches, ...errors, why])), undone });
}

function statusFor({ kind }: Reason): Status {
  return kind === "new-suite" ? "new" : "undecided";
}
