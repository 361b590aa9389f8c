import { once, recordOf } from "../../lib/collections.ts";
import { sum } from "../stats/sums.ts";
import { type Dependencies, areTied } from "./dependencies.ts";
import type { Grouped } from "./groups.ts";
import type { Subset } from "./model.ts";

/** What may have happened, before any trial. */
const PRIOR = { none: 0.25, one: 0.65, both: 0.07, either: 0.03 };
/** The task's pass rate without the cause, and the share of it that is left with the cause. */
const BASE_RATES = [
  { rate: 0.98, prior: 0.3 },
  { rate: 0.88, prior: 0.27 },
  { rate: 0.7, prior: 0.2 },
  { rate: 0.5, prior: 0.13 },
  { rate: 0.25, prior: 0.1 },
];
const FALLS = [
  { left: 0.03, prior: 0.5 },
  { left: 0.25, prior: 0.22 },
  { left: 0.5, prior: 0.22 },
  { left: 0.7, prior: 0.06 },
];
const RATES = BASE_RATES.flatMap(({ rate, prior }) =>
  FALLS.map((fall) => ({ good: rate, bad: rate * fall.left, prior: prior * fall.prior })),
);
/** Without a regression, the task may also fail everywhere. It then has nothing to lose. */
const RATES_OF_NONE = [
  ...RATES.map((each) => ({ ...each, prior: 0.85 * each.prior })),
  { good: 0.01, bad: 0.01, prior: 0.15 },
];
const SIDES = ["good", "bad"] as const;
/** Some of a change can fail every trial only because it lacks the rest, as a call does without its function. */
const INCOMPLETE = 0.1;
/** The chance that replay clears a subset which has the cause, because no recording took the path to it. */
const MISSED_BY_REPLAY = 0.03;

/** `a` and `b` are groups, the same for `one`. */
export interface Hypothesis {
  kind: keyof typeof PRIOR;
  a: number;
  b: number;
  probability: number;
  /** The expected pass rates without the cause and with it. */
  good: number;
  bad: number;
}

export interface Posterior {
  /** `none` comes first. */
  hypotheses: Hypothesis[];
  groups: readonly Subset[];
  /** The measure that fell most clearly. The rates are of this one. */
  measure: number;
}

/**
 * Each measure gives its own odds against `none`, and these are averaged, half of the weight going to passing. So a
 * task that never passed, or that still does, is followed by the check that it lost.
 */
export function posteriorOf(groups: readonly Subset[], observations: Grouped[], dependencies: Dependencies): Posterior {
  const priors = priorsOf(groups, dependencies).map((each) => {
    const cleared = observations.filter(({ state, has }) => state === "unseen" && hasCause(each, has));
    return { ...each, probability: each.probability * MISSED_BY_REPLAY ** cleared.length };
  });
  const tried = observations.filter(({ trials }) => trials.length > 0);
  const measures = tried[0]?.trials[0]?.length ?? 1;
  const byMeasure = Array.from({ length: measures }, (_, measure) => {
    const weighed = weigh(priors, groups, tried, measure);
    const scale = (measure === 0 ? Math.max(1, measures - 1) : 1) / weighed[0]!.probability;
    for (const each of weighed) each.probability *= scale;
    return weighed;
  });
  const totals = byMeasure.map((weighed) => sum(weighed.map(({ probability }) => probability)));
  const [measure, total] = [totals.indexOf(Math.max(...totals)), sum(totals)];
  const hypotheses = byMeasure[measure]!.map((each, index) => ({
    ...each,
    probability: sum(byMeasure.map((weighed) => weighed[index]!.probability)) / total,
  }));
  return { hypotheses, groups, measure };
}

export function hasCause({ kind, a, b }: Prior, has: readonly boolean[]): boolean {
  return kind === "either" ? has[a]! || has[b]! : kind !== "none" && has[a]! && has[b]!;
}

/**
 * The chance that a subset can pass at all, before its trials. A hypothesis says that the change works without its
 * cause, so it has no such excuse for a subset that lacks nothing else.
 */
export function chanceComplete(has: readonly boolean[], groups: readonly Subset[]): (hypothesis: Prior) => number {
  const lacking = [...has.keys()].filter((group) => !has[group]);
  if (lacking.length === 0 || lacking.length === has.length) return () => 1;
  const lacksOnly = ({ kind, a, b }: Prior): boolean =>
    kind !== "none" && lacking.every((group) => (group === a || group === b) && groups[group]!.length === 1);
  return (hypothesis) => (lacksOnly(hypothesis) ? 1 : 1 - INCOMPLETE);
}

/** For each group, the probability that it holds the cause or a part of it. */
export function suspicionOf({ hypotheses, groups }: Posterior): number[] {
  const suspicion = groups.map(() => 0);
  for (const { a, b, probability } of hypotheses.slice(1)) {
    suspicion[a]! += probability;
    if (b !== a) suspicion[b]! += probability;
  }
  return suspicion;
}

type Prior = Omit<Hypothesis, "good" | "bad">;

/** Every part is as likely as any other. Two parts of one group act as one, until a subset separates them. */
function priorsOf(groups: readonly Subset[], dependencies: Dependencies): Prior[] {
  const sizes = groups.map(({ length }) => length);
  const parts = sum(sizes);
  const pairs = Math.max(1, pairsAmong(parts));
  const causes = sizes.flatMap((size, a): Prior[] => [
    {
      kind: "one",
      a,
      b: a,
      probability: (PRIOR.one * size) / parts + ((PRIOR.both + PRIOR.either) * pairsAmong(size)) / pairs,
    },
    ...sizes.slice(0, a).flatMap((other, b) =>
      // Where one part needs the other, every subset that builds makes the two look like one of them.
      size * other === 1 && areTied(dependencies, a, b)
        ? []
        : (["both", "either"] as const).map((kind) => ({
            kind,
            a,
            b,
            probability: (PRIOR[kind] * size * other) / pairs,
          })),
    ),
  ]);
  return [{ kind: "none", a: 0, b: 0, probability: PRIOR.none }, ...causes];
}

function pairsAmong(count: number): number {
  return (count * (count - 1)) / 2;
}

function weigh(priors: Prior[], groups: readonly Subset[], tried: Grouped[], measure: number): Hypothesis[] {
  const likelihoods = tried.map(({ has, trials }) => {
    const passed = trials.filter((marks) => marks[measure]).length;
    const completeUnder = chanceComplete(has, groups);
    const tables = new Map<number, Record<"good" | "bad", number[]>>();
    return (hypothesis: Prior): number[] => {
      const complete = completeUnder(hypothesis);
      const at = (rate: number): number =>
        complete * rate ** passed * (1 - rate) ** (trials.length - passed) + (passed === 0 ? 1 - complete : 0);
      const { good, bad } = once(tables, complete, () =>
        recordOf(SIDES, (side) => RATES_OF_NONE.map((rates) => at(rates[side]))),
      );
      return hasCause(hypothesis, has) ? bad : good;
    };
  });
  return priors.map((each) => {
    const factors = likelihoods.map((under) => under(each));
    let [total, good, bad] = [Number.MIN_VALUE, 0, 0];
    const possible = each.kind === "none" ? RATES_OF_NONE : RATES;
    for (let index = 0; index < possible.length; index++) {
      const rates = possible[index]!;
      let weight = rates.prior;
      for (const factor of factors) weight *= factor[index]!;
      total += weight;
      good += weight * rates.good;
      bad += weight * rates.bad;
    }
    return { ...each, probability: each.probability * total, good: good / total, bad: bad / total };
  });
}
