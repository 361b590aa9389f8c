// What stops only the base must not lock out its own repair, so it is a finding that can be accepted and not an error.
import { isDeepStrictEqual } from "node:util";
import type { Reason } from "../../decide/model.ts";
import { InputError } from "../../lib/input/errors.ts";
import type { Run } from "../../results/model.ts";
import { MissingSecrets, secretsOf } from "../../suite/secrets.ts";
import { headerOf } from "../shared/header.ts";
import { beginRun } from "../shared/open-run.ts";
import type { GateCommandOptions } from "../shared/options.ts";
import { armOfError } from "../shared/prepare-arms.ts";
import type { RunContext } from "../shared/run-context.ts";
import { runCandidateOnly } from "./candidate-only.ts";
import { brokenBase, decisionOf } from "./reasons.ts";
import type { GateSetup } from "./setup.ts";

/** The error may come from something that the change replaces: the base's arm, a secret of its own, or its judge. */
export function mayStopOnlyBase(error: unknown, setup: GateSetup): error is InputError {
  if (error instanceof MissingSecrets) {
    const needed = secretsOf(setup.headSuite, [{ ...setup.candidate.treatment, secrets: setup.headSecrets }]);
    return !error.names.some((name) => needed.includes(name));
  }
  return error instanceof InputError && (armOfError(error) === "baseline" || replacesJudge(setup));
}

export function replacesJudge({ suite, headSuite }: GateSetup): boolean {
  return !isDeepStrictEqual(suite.judge, headSuite.judge);
}

/** Runs the head by its own suite. If the same trouble stops that too, it is thrown after all. */
export async function runWithoutBase(
  context: RunContext<GateCommandOptions>,
  setup: GateSetup,
  error: InputError,
): Promise<Run> {
  const { headArm, headSuite: suite, headSecrets, refusedSecrets, flags, change } = setup;
  const why = brokenBaseFrom(error);
  // The log that is there may be this very run's, under the header of a comparison.
  const restarted = {
    ...context,
    options: { ...context.options, resume: context.options.resume && ("if-same" as const) },
  };
  const secrets = headArm.treatment.secrets.filter((name) => headSecrets.includes(name));
  const alone = { ...setup, headArm: { ...headArm, treatment: { ...headArm.treatment, secrets } } };
  if (refusedSecrets.length === 0) return runCandidateOnly(restarted, alone, why);

  const header = headerOf(context, { kind: "gate", suite, arms: [headArm], flags });
  const run = await beginRun(restarted, suite, { ...header, change, shard: context.options.shard });
  const text = `${why.text} The change did not run either: it gets ${refusedSecrets.join(", ")} only once it is merged.`;
  return run.end({ decision: decisionOf(run, "undecided", [{ ...why, text }]) });
}

export function brokenBaseFrom({ message }: InputError): Reason {
  const [cause = "", ...output] = message.split("\n");
  return brokenBase(`The base cannot run: ${cause}`, output.join("\n") || undefined);
}
