import { attemptsOf, outcomesOf } from "../../decide/attempts.ts";
import { catchRate } from "../../decide/simulate/catch-rate.ts";
import { InputError } from "../../lib/input/errors.ts";
import type { Run } from "../../results/model.ts";
import { runGate } from "../../scheduler/run-gate.ts";
import { type GateReplay, keysSparedByReplay, replayGate } from "../replay/gate.ts";
import { withMissingPrograms } from "../shared/missing-programs.ts";
import { type OpenRun, beginRun } from "../shared/open-run.ts";
import type { GateCommandOptions } from "../shared/options.ts";
import { type PreparedArms, armOfError, prepareArms } from "../shared/prepare-arms.ts";
import type { RunContext } from "../shared/run-context.ts";
import { brokenBaseFrom, mayStopOnlyBase, replacesJudge, runWithoutBase } from "./broken-base.ts";
import { finishAlone, runCandidateOnly } from "./candidate-only.ts";
import { gateHeader } from "./header.ts";
import { policyOfEach, withNewLibrary } from "./new-library.ts";
import { runControl, runPreviews } from "./previews-and-control.ts";
import { brokenBase, buildReason, decisionOf, nothingStored } from "./reasons.ts";
import { sameService } from "./same-service.ts";
import type { GateSetup } from "./setup.ts";
import { gatherDetails, missingShards, readShards } from "./shards.ts";
import { withSharedCheckout } from "./shared-checkout.ts";

/** Builds both arms and runs the trials that decide. A shard only screens, and leaves the decision to the merge. */
export async function compareArms(context: RunContext<GateCommandOptions>, setup: GateSetup): Promise<Run> {
  const { options } = context;
  let prepared: PreparedArms;
  try {
    prepared = await prepareArms(
      context,
      setup.suite,
      [setup.baseline, setup.candidate],
      keysSparedByReplay(context, setup),
    );
  } catch (error) {
    if (!mayStopOnlyBase(error, setup)) throw error;
    return runWithoutBase(context, setup, error);
  }
  const base = prepared.broken.get("baseline");
  if (base) return runCandidateOnly(context, setup, brokenBase(base.problem, base.output), prepared);

  const header = gateHeader(context, setup, prepared);
  const shards = options.merge && readShards(options.merge, context.cwd, header);
  const run = await beginRun(context, setup.suite, header, shards);
  const broken = prepared.broken.get("candidate");
  const obstacle = broken
    ? buildReason(broken, broken.temporary ? "inconclusive" : "regression")
    : ((shards && missingShards(shards)) ?? nothingStored(run.header) ?? sameService(prepared));
  if (obstacle) return run.end({ decision: decisionOf(run, "undecided", [obstacle]) });
  if (shards) await gatherDetails(shards, options.out);

  const replay = await replayGate(
    context,
    setup,
    run,
    prepared,
    shards?.map((shard) => shard.header),
  );
  if (replay.withoutKey) return run.end({ decision: replay.withoutKey });

  // What has worked in this run is not what the change repairs, and its trials are kept for a resume.
  const hasWorked = (arm: string): boolean => outcomesOf(run.entries()).some((trial) => trial.arm === arm);
  return decide(context, setup, run, prepared, replay)
    .catch((error: unknown) => {
      if (!(error instanceof InputError) || armOfError(error) !== "baseline" || hasWorked("baseline")) throw error;
      return options.shard ? run.end({}) : finishAlone(run, prepared, brokenBaseFrom(error));
    })
    .catch((error: unknown) => {
      const hasPassed = outcomesOf(run.entries()).some(({ outcome }) => outcome === "pass");
      if (!(error instanceof InputError) || !replacesJudge(setup) || hasPassed) throw error;
      return runWithoutBase(context, setup, error);
    });
}

async function decide(
  context: RunContext<GateCommandOptions>,
  setup: GateSetup,
  run: OpenRun,
  prepared: PreparedArms,
  { tasks, keep }: GateReplay,
): Promise<Run> {
  const { policy } = run.header;
  const { shard } = context.options;
  const compared = await runGate({ ...run.on(prepared), tasks, policy: policyOfEach(policy, setup), shard });
  const inBothLibraries = await withNewLibrary(context, run, setup, prepared, compared);
  const decision = withMissingPrograms(withSharedCheckout(inBothLibraries, context, setup), attemptsOf(run.entries()));
  await keep(decision);
  decision.reasons.push(...(await runPreviews(context, run, setup, prepared)));
  decision.reasons.push(...(await runControl(context, run, setup)));
  // Where nothing was stored, this run's own trials of the base are used.
  const known = run.header.tasks.map((task, index) => ({
    ...task,
    stored: task.stored ?? decision.tasks[index]?.baseline,
  }));
  if (decision.verdict !== "pass") return run.end({ decision });
  return run.end({
    decision,
    catchRate: catchRate(known, policy),
    typicalCatchRate: catchRate(known, policy, "typical"),
  });
}
