import { withinAny } from "../../../lib/input/paths.ts";
import type { Explanation } from "../../../results/explanation.ts";
import type { Run } from "../../../results/model.ts";
import { type Redact, redactorOf, secretValues } from "../../../trial/redact.ts";
import type { GateSetup } from "../setup.ts";
import { hunksOf } from "./hunks.ts";
import { seenChanges } from "./seen-changes.ts";
import { testEdits } from "./test-edits.ts";

/** The keys of providers and judges, and whatever else is named like one. */
const CREDENTIAL = /(KEY|TOKEN|SECRET|PASSWORD)$/;

/** Adds what helps a reader to the cause. It needs both commits' files, and never changes the verdict. */
export function explained(run: Run, setup: GateSetup, env: NodeJS.ProcessEnv): Run {
  const { suite, baseline, candidate, headArm, change } = setup;
  const isWithheld = withinAny(headArm.withheld);
  const seen = seenChanges(run, {
    files: change.files.filter((file) => !isWithheld(file)),
    hunksOf: (file) => hunksOf(file, baseline.snapshot, candidate.snapshot),
    instructions: [candidate.treatment.instructions ?? []].flat(),
    redact: redactorOfChange(setup, env),
  });
  const explanation: Explanation = { seen, testEdits: testEdits(run, suite.tasks) };
  return { ...run, ending: { ...run.ending, ...explanation } };
}

/** For the lines of a change, where someone may have pasted a key. */
export function redactorOfChange({ baseline, headSecrets }: GateSetup, env: NodeJS.ProcessEnv): Redact {
  const keys = Object.keys(env).filter((name) => CREDENTIAL.test(name));
  return redactorOf(secretValues(env, [...baseline.treatment.secrets, ...headSecrets, ...keys]));
}
