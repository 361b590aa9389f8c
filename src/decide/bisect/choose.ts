import { type Dependencies, chanceToBuild } from "./dependencies.ts";
import type { Grouped } from "./groups.ts";
import type { Subset } from "./model.ts";
import { type Hypothesis, type Posterior, chanceComplete, hasCause } from "./posterior.ts";

/** In bits. A trial that tells less is not worth paying for. */
const LEAST_INFORMATION = 0.001;
const NEGLIGIBLE = 1e-5;
/** A new subset costs a build, and a scattered one is less likely to work, so it must be this much better. */
const BETTER = 1.05;

interface Choice {
  has: boolean[];
  value: number;
}

/** The groups whose next trial tells most about the cause, among those likely to build. Undefined where none would. */
export function mostInformative(
  { hypotheses, groups, measure }: Posterior,
  observations: Grouped[],
  dependencies: Dependencies,
): boolean[] | undefined {
  const likely = hypotheses.filter(({ probability }) => probability > NEGLIGIBLE);
  const valued = (has: boolean[]): Choice => {
    const known = observations.find((each) => each.has.every((included, group) => included === has[group]));
    const builds = known ? Number(known.state === "built") : chanceToBuild(dependencies, has) / BETTER;
    const results = known?.trials.map((marks) => marks[measure]!) ?? [];
    const bits = builds > 0 ? information(likely, groups, has, results) : 0;
    return { has, value: bits < LEAST_INFORMATION ? 0 : bits * builds };
  };
  const improved = (from: Choice): Choice => {
    const next = best(from.has.map((included, group) => valued(from.has.with(group, !included))));
    return next.value > from.value * BETTER ? improved(next) : from;
  };

  const ranges = groups.flatMap((_, at) => [
    groups.map((_, group) => group <= at),
    groups.map((_, group) => group > at),
  ]);
  const built = observations.filter(({ state }) => state !== "broken").map(({ has }) => valued(has));
  // Where builds have failed, the way forward may be one step from any subset that did build.
  const starts = [best(ranges.map(valued)), best(built), ...(dependencies.length > 0 ? built : built.slice(0, 2))];
  const choice = best(starts.map(improved));
  return choice.value > 0 ? choice.has : undefined;
}

function best(choices: Choice[]): Choice {
  return choices.reduce((most, choice) => (choice.value > most.value ? choice : most));
}

/** The mutual information of the hypothesis and this subset's next result, after its `results` so far. */
function information(hypotheses: Hypothesis[], groups: readonly Subset[], has: boolean[], results: boolean[]): number {
  const completeUnder = results.includes(true) ? () => 1 : chanceComplete(has, groups);
  let [total, passes, noise] = [0, 0, 0];
  for (const each of hypotheses) {
    const rate = hasCause(each, has) ? each.bad : each.good;
    const complete = completeUnder(each);
    const byLuck = complete === 1 || results.length === 0 ? complete : complete * (1 - rate) ** results.length;
    const chance = (rate * byLuck) / (byLuck + 1 - complete);
    total += each.probability;
    passes += each.probability * chance;
    noise += each.probability * entropy(chance);
  }
  return entropy(passes / total) - noise / total;
}

function entropy(chance: number): number {
  return chance > 0 && chance < 1 ? -chance * Math.log2(chance) - (1 - chance) * Math.log2(1 - chance) : 0;
}
