import type { Counts } from "../decide/model.ts";
import { type Residual, type Stretch, findDecline } from "../stats/decline.ts";
import { mean, sum } from "../stats/intervals.ts";
import { accepts } from "./baseline.ts";
import type { Decay, StoredRun } from "./format.ts";

/** How far back decay is looked for. */
export const DECAY_RUNS = 100;

/** A fall in the pass rate, up to the last of these runs, that no broken or accepted task explains. */
export function decayOf(stored: readonly StoredRun[]): Decay | null {
  const runs = sinceFreshStart(stored.slice(-DECAY_RUNS).filter((run) => !run.late));
  const decay = declineIn(runs);
  if (!decay) return null;
  const fingerprint = runs.at(-1)?.arm.fingerprint ?? null;
  const unchanged = runs.slice(runs.findLastIndex((run) => run.arm.fingerprint !== fingerprint) + 1);
  // A commit that lands while the model is down does not mend it.
  const drift = runs.at(-2)?.decay?.drift === true || (fingerprint !== null && declineIn(unchanged) !== undefined);
  return { ...decay, drift };
}

/** Choosing another model or treatment, or accepting everything, sets a new level. */
function sinceFreshStart(runs: readonly StoredRun[]): StoredRun[] {
  const start = runs.findLastIndex(({ arm, accepted }, index) => {
    const before = runs[index - 1]?.arm ?? arm;
    const chosen = arm.model !== before.model && arm.fingerprint !== before.fingerprint;
    return chosen || arm.treatment !== before.treatment || accepted?.all === true;
  });
  return runs.slice(Math.max(0, start));
}

function declineIn(runs: readonly StoredRun[]): Omit<Decay, "drift"> | undefined {
  const scores = scoresOf(runs);
  const decline = findDecline(scores.map(residualOf));
  if (!decline) return undefined;
  const usual = mean(scores.at(-1)?.map(({ overall }) => overall.passed / overall.trials) ?? []) ?? 0;
  const describe = ({ from, to, level }: Stretch): Decay["best"] => ({
    first: runs[from]?.id ?? "",
    last: runs[to - 1]?.id ?? "",
    runs: to - from,
    passRate: Math.min(1, Math.max(0, usual + level)),
  });
  return { best: describe(decline.best), recent: describe(decline.recent) };
}

interface Score {
  planned: Counts;
  /** The same task over all the runs. */
  overall: Counts;
}

/** Each task is held against its own rate, so adding a hard task or dropping an easy one is no decay. */
function scoresOf(runs: readonly StoredRun[]): Score[][] {
  const totals = new Map<string, { fingerprint: string | null; overall: Counts }>();
  return runs.map(({ arm, accepted }) =>
    arm.tasks.flatMap(({ id, fingerprint, planned, broken }) => {
      if (totals.get(id)?.fingerprint !== fingerprint || accepts(accepted, id)) {
        totals.set(id, { fingerprint, overall: { passed: 0, trials: 0 } });
      }
      const overall = totals.get(id)?.overall;
      if (!overall || broken || planned.trials === 0) return [];
      overall.passed += planned.passed;
      overall.trials += planned.trials;
      return { planned, overall };
    }),
  );
}

function residualOf(scores: readonly Score[]): Residual {
  const total = (term: (planned: Counts, rate: number, trials: number) => number): number =>
    sum(scores.map(({ planned, overall }) => term(planned, overall.passed / overall.trials, overall.trials)));
  return {
    excess: total(({ passed, trials }, rate) => passed - trials * rate),
    variance: total(({ trials }, rate, all) => (trials * rate * (1 - rate) * all) / Math.max(1, all - 1)),
    trials: total(({ trials }) => trials),
  };
}
