import { ACCEPT_KEYWORDS, acceptNamed } from "../../decide/accept.ts";
import { InputError } from "../../lib/input/errors.ts";
import { suggest } from "../../lib/input/names.ts";
import type { Run } from "../../results/model.ts";
import { agentVersionsOf } from "../../store/agent-versions.ts";
import { GATE_SPAN } from "../../store/baseline.ts";
import { readRuns } from "../../store/folder.ts";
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
    const { accept = [] } = options;
    refuseUnknown(accept, [...setup.headSuite.tasks, ...("suite" in setup ? setup.suite.tasks : [])]);
    const run = await runGateFor("noBase" in setup ? context : withStoredVersions(context, setup), setup);
    const { decision } = run.ending;
    return { ...run, ending: { ...run.ending, decision: decision && acceptNamed(decision, accept, "--accept") } };
  });
}

async function runGateFor(
  context: RunContext<GateCommandOptions>,
  setup: Awaited<ReturnType<typeof readGateSetup>>,
): Promise<Run> {
  if ("noBase" in setup) return (await import("./candidate-only.ts")).runCandidateOnly(context, setup, setup.noBase);
  const isSame = setup.baseline.fingerprint === setup.candidate.fingerprint && setup.inNewLibrary.length === 0;
  if (isSame) return skip(context, setup);

  const { compareArms } = await import("./compare-arms.ts");
  const run = await compareArms(context, setup).catch((error: unknown) => {
    throw withSecretsExplained(error, setup);
  });
  if (run.trials.length === 0 || run.ending.decision === null) return run;
  return (await import("./explain/index.ts")).explained(run, setup, context.env);
}

export function withStoredVersions(
  context: RunContext<GateCommandOptions>,
  { suite, branch }: GateSetup,
): typeof context {
  const { options } = context;
  const { runs } = readRuns({ ...options, dir: options.store, suite: suite.name, branch, last: GATE_SPAN.runs });
  return { ...context, storedVersions: agentVersionsOf(runs) };
}

function refuseUnknown(accept: readonly string[], tasks: readonly { id: string }[]): void {
  const names = [...new Set([...ACCEPT_KEYWORDS, ...tasks.map(({ id }) => id)])];
  const unknown = accept.find((name) => !names.includes(name));
  if (unknown !== undefined)
    throw new InputError(`there is no task "${unknown}" to accept. ${suggest(unknown, names)}`);
}

async function skip(context: RunContext<GateCommandOptions>, setup: GateSetup): Promise<Run> {
  const run = await beginRun(context, setup.suite, gateHeader(context, setup));
  const remarks = setup.preview
    ? await (await import("./previews-and-control.ts")).runPreviews(context, run, setup)
    : [];
  return run.end({ decision: decisionOf(run, "ok", [unchanged(setup.change.ignored.length), ...remarks]) });
}
