import { METRIC_TABLE } from "../../../decide/metrics.ts";
import { plural, whole } from "../../../lib/text/format.ts";
import { isImported, isPaired, labelOf, leadArm } from "../arms.ts";
import { SHOWN_METRICS } from "../metrics.ts";
import type { ScorecardData } from "../model.ts";
import { replayedCount } from "./replay.ts";

/** What the score does not cover. */
export function caveatsOf(card: ScorecardData): string[] {
  const lead = leadArm(card);
  if (!lead?.figures.passRate) return [];
  const replayed = replayedCount(card);
  const unknown = SHOWN_METRICS.filter((metric) => card.arms.every(({ figures }) => !figures[metric]));
  const partial = card.arms.filter(({ tasks }) => tasks > 0 && tasks < card.tasks.length - replayed);
  const stored = card.arms.filter(({ from }) => from !== "run").map(({ name }) => labelOf(card, name));

  return [
    `The score is of ${plural(lead.tasks, "task")} under these conditions. It says nothing of other tasks, agents or models.`,
    replayed > 0 && `Figures leave out the ${plural(replayed, "task")} that replay cleared. A replay is not a trial.`,
    lead.figures.passRate.n === lead.tasks && "With one trial a task, a single task's result is weak evidence.",
    card.kind === "gate" &&
      "Pass rates count only trials that were planned before any outcome was seen, so they leave out second looks.",
    stored.length > 0 && `Figures for ${stored.join(" and ")} come from stored trials, run at another time.`,
    isPaired(card) &&
      !card.conditions.confirm &&
      "The arms were not run side by side, so a drift in the model cannot be told from a regression.",
    partial.length > 0 &&
      `Not every arm has all ${whole(card.tasks.length)} tasks. Differences are over the tasks that both arms have.`,
    card.arms.some(({ figures }) => (figures.errorRate?.value ?? 0) > 0) &&
      "Attempts that ended in an error are neither passes nor fails.",
    unknown.length > 0 && `Not reported: ${unknown.map((metric) => METRIC_TABLE[metric].title).join(", ")}.`,
    card.conditions.judge !== null && "A model graded some checks, and it can be wrong.",
    !isImported(card) && !card.tasks.some(({ rough }) => rough) && "No task ran with typos or failing commands.",
  ].filter((caveat) => caveat !== false);
}
