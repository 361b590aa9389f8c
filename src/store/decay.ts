import type { Counts } from "../decide/model.ts";
import { bare, rateOf } from "../decide/stats/counts.ts";
import { type Residual, type Stretch, findDecline } from "../decide/stats/decline.ts";
import { mean } from "../decide/stats/sums.ts";
import { accepts } from "./baseline.ts";
import type { Decay, StoredRun } from "./format.ts";
import { withKnownModels } from "./known-models.ts";

/** How far back decay is looked for. */
export const DECAY_RUNS = 100;

/** A drop in the pass rate, up to the last of these runs, that no broken or accepted task explains. */
export function decayOf(stored: readonly StoredRun[]): Decay | null {
  const runs = sinceFreshStart(
    withKnownModels(stored)
      .slice(-DECAY_RUNS)
      .filter((run) => !run.late),
  );
  const before = runs.at(-2)?.decay ?? null;
  const decay = declineIn(runs, before !== null);
  if (!decay) return null;
  const fingerprint = runs.at(-1)?.arm.fingerprint ?? null;
  const unchanged = runs.slice(runs.findLastIndex((run) => run.arm.fingerprint !== fingerprint) + 1);
  // A commit that lands while the model is down does not fix it.
  const drift = before?.drift === true || (fingerprint !== null && declineIn(unchanged) !== undefined);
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

function declineIn(runs: readonly StoredRun[], standing = false): Omit<Decay, "drift"> | undefined {
  const scores = scoresOf(runs);
  const decline = findDecline(scores.map(residualOf), { standing });
  if (!decline) return undefined;
  const usual = mean(scores.at(-1)?.map(({ overall }) => rateOf(overall)) ?? []) ?? 0;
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

/** Each task is compared with its own rate, so adding a hard task or dropping an easy one is not decay. */
function scoresOf(runs: readonly StoredRun[]): Score[][] {
  const totals = new Map<string, { fingerprint: string | null; overall: Counts }>();
  return runs.map(({ arm, accepted }) => {
    const scores: Score[] = [];
    for (const { id, fingerprint, planned, broken } of arm.tasks) {
      let total = totals.get(id);
      if (!total || total.fingerprint !== fingerprint || accepts(accepted, id)) {
        totals.set(id, (total = { fingerprint, overall: bare() }));
      }
      if (broken || planned.trials === 0) continue;
      total.overall.passed += planned.passed;
      total.overall.trials += planned.trials;
      scores.push({ planned, overall: total.overall });
    }
    return scores;
  });
}

function residualOf(scores: readonly Score[]): Residual {
  const residual = { excess: 0, variance: 0, trials: 0 };
  for (const { planned, overall } of scores) {
    const rate = rateOf(overall);
    residual.excess += planned.passed - planned.trials * rate;
    residual.variance += (planned.trials * rate * (1 - rate) * overall.trials) / Math.max(1, overall.trials - 1);
    residual.trials += planned.trials;
  }
  return residual;
}
