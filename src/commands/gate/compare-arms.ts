import { catchRate } from "../../decide/simulate/catch-rate.ts";
import type { Run } from "../../results/model.ts";
import { runGate } from "../../scheduler/run-gate.ts";
import { beginRun } from "../shared/open-run.ts";
import type { GateCommandOptions } from "../shared/options.ts";
import { prepareArms } from "../shared/prepare-arms.ts";
import type { RunContext } from "../shared/run-context.ts";
import { runCandidateOnly } from "./candidate-only.ts";
import { gateHeader } from "./header.ts";
import { runControl, runPreviews } from "./previews-and-control.ts";
import { brokenBase, buildReason, decisionOf, nothingStored } from "./reasons.ts";
import type { GateSetup } from "./setup.ts";
import { gatherDetails, missingShards, readShards } from "./shards.ts";

/** Builds both arms and runs the trials that decide. A shard only screens, and leaves the decision to the merge. */
export async function compareArms(context: RunContext<GateCommandOptions>, setup: GateSetup): Promise<Run> {
  const { options } = context;
  const prepared = await prepareArms(context, setup.suite, [setup.baseline, setup.candidate]);
  const base = prepared.broken.get("baseline");
  if (base) return runCandidateOnly(context, setup, brokenBase(base.problem, base.output), prepared);

  const header = gateHeader(context, setup, prepared);
  const shards = options.merge && readShards(options.merge, context.cwd, header);
  const run = await beginRun(context, setup.suite, header, shards);
  const broken = prepared.broken.get("candidate");
  const obstacle = broken
    ? buildReason(broken, broken.temporary ? "inconclusive" : "regression")
    : ((shards && missingShards(shards)) ?? nothingStored(run.header));
  if (obstacle) return run.end({ decision: decisionOf(run, "undecided", [obstacle]) });
  if (shards) await gatherDetails(shards, options.out);

  const { tasks, policy } = run.header;
  const decision = await runGate({ ...run.on(prepared), tasks, policy, shard: options.shard });
  decision.reasons.push(...(await runPreviews(context, run, setup, prepared)));
  decision.reasons.push(...(await runControl(context, run, setup)));
  // Where nothing was stored, this run's own trials of the base stood in.
  const known = tasks.map((task, index) => ({ ...task, stored: task.stored ?? decision.tasks[index]?.baseline }));
  return run.end({ decision, catchRate: decision.verdict === "pass" ? catchRate(known, policy) : undefined });
}
