import type { Run } from "../../results/model.ts";
import { beginRun } from "../shared/open-run.ts";
import type { GateCommandOptions, CommandContext } from "../shared/options.ts";
import { type RunContext, withOutputLocked } from "../shared/run-context.ts";
import { gateHeader } from "./header.ts";
import { decisionOf, unchanged } from "./reasons.ts";
import { type GateSetup, readGateSetup, withSecretsExplained } from "./setup.ts";

/**
 * Did this change make agents worse at the base's tasks? Most pull requests change nothing that matters, so what runs
 * trials is only loaded for those that do.
 */
export function gateCommand(options: GateCommandOptions, caller: CommandContext): Promise<Run> {
  return withOutputLocked(options, caller, async (context) => {
    const setup = await readGateSetup(context);
    if ("noBase" in setup) return (await import("./candidate-only.ts")).runCandidateOnly(context, setup, setup.noBase);
    if (setup.baseline.fingerprint === setup.candidate.fingerprint) return skip(context, setup);

    const { compareArms } = await import("./compare-arms.ts");
    return compareArms(context, setup).catch((error: unknown) => {
      throw withSecretsExplained(error, setup);
    });
  });
}

async function skip(context: RunContext<GateCommandOptions>, setup: GateSetup): Promise<Run> {
  const run = await beginRun(context, setup.suite, gateHeader(context, setup));
  const remarks = setup.preview
    ? await (await import("./previews-and-control.ts")).runPreviews(context, run, setup)
    : [];
  return run.end({ decision: decisionOf(run, "ok", [unchanged(setup.change.ignored.length), ...remarks]) });
}
