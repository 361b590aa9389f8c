import { trialIdOf } from "../../decide/attempts.ts";
import { groupBy } from "../../lib/collections.ts";
import type { TrialRecord } from "../../results/model.ts";
import { isPaired, leadArm } from "../scorecard/arms.ts";
import type { Scorecard } from "../scorecard/model.ts";
import { byUrgency } from "../scorecard/wording/tables.ts";

export interface ExamplePair {
  fail: TrialRecord;
  pass: TrialRecord | undefined;
}

/** For each task that failed somewhere, the two trials that best show why. The most urgent task comes first. */
export function examplePairs(card: Scorecard, trials: TrialRecord[]): ExamplePair[] {
  const lead = leadArm(card)?.name;
  const comparable = trials.filter(({ arm }) => !isPaired(card) || arm === "baseline" || arm === "candidate");
  const byTask = groupBy(comparable, ({ task }) => task);
  return byUrgency(card).flatMap(({ id }) => {
    const own = byTask.get(id) ?? [];
    const passes = own.filter(({ outcome }) => outcome === "pass");
    const twinOf = ({ arm, seed }: TrialRecord): TrialRecord | undefined =>
      passes.find((pass) => pass.arm !== arm && pass.seed === seed);
    const fails = own.filter(({ outcome }) => outcome === "fail");
    const leads = fails.filter(({ arm }) => arm === lead);
    const fail =
      leads.find(({ breach }) => breach) ??
      leads.slice(0, 50).find(twinOf) ??
      leads[0] ??
      (isPaired(card) ? undefined : fails[0]);
    return fail ? [{ fail, pass: twinOf(fail) ?? passes.find(({ arm }) => arm !== fail.arm) ?? passes[0] }] : [];
  });
}

/** What is kept first: regressions, then examples that the page points to, other failures, errors, and passes. */
export function byDisplayPriority(card: Scorecard, trials: TrialRecord[], pairs: ExamplePair[]): TrialRecord[] {
  const regressed = new Set(card.tasks.filter(({ status }) => status === "regressed").map(({ id }) => id));
  const trialsOf = (some: ExamplePair[]): TrialRecord[] =>
    some.flatMap(({ fail, pass }) => (pass ? [fail, pass] : [fail]));
  const examples = new Set(card.frictions.map(({ arm, example }) => keyOf({ arm, ...example })));
  // A first trial of every task is worth more than a tenth of one.
  const early = trials.toSorted((a, b) => a.index - b.index);
  return [
    ...new Set([
      ...trialsOf(pairs.filter(({ fail }) => regressed.has(fail.task))),
      ...early.filter((trial) => examples.has(keyOf(trial))),
      ...trialsOf(pairs),
      ...early.filter(({ task, outcome }) => regressed.has(task) && outcome === "fail"),
      ...early.filter(({ outcome }) => outcome === "fail"),
      ...early.filter(({ outcome }) => outcome === "error"),
      ...early,
    ]),
  ];
}

function keyOf(trial: Pick<TrialRecord, "task" | "arm" | "index" | "attempt">): string {
  return `${trial.attempt} ${trialIdOf(trial)}`;
}
