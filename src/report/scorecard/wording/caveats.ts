import { METRIC_TABLE } from "../../../decide/metrics.ts";
import { plural, whole } from "../../../lib/text/format.ts";
import { cellIn, isImported, isPaired, labelOf, leadArm } from "../arms.ts";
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
    `These results cover ${plural(lead.tasks, "task")} under these conditions. They do not apply to other tasks, agents or models.`,
    replayed > 0 &&
      `Figures leave out the ${plural(replayed, "task")} that replayed unchanged. A replay does not count as a trial.`,
    lead.figures.passRate.n === lead.tasks &&
      card.tasks.every((task) => (cellIn(card, task, lead.name)?.trials ?? 0) <= 1) &&
      "With one trial per task, a single task's result is weak evidence.",
    card.kind === "gate" &&
      "Pass rates leave out the follow-up trials that were run because of a failure, since those would bias them.",
    stored.length > 0 && `Figures for ${stored.join(" and ")} come from stored trials, run at another time.`,
    isPaired(card) &&
      !card.conditions.confirm &&
      "The baseline and the candidate ran at different times, so a change in the model would look like a regression.",
    partial.length > 0 &&
      `Not every system ran all ${whole(card.tasks.length)} tasks. Each comparison uses only the tasks that both sides ran.`,
    card.arms.some(({ figures }) => (figures.errorRate?.value ?? 0) > 0) &&
      "Attempts that ended in an error are neither passes nor fails.",
    unknown.length > 0 && `Not reported: ${unknown.map((metric) => METRIC_TABLE[metric].title).join(", ")}.`,
    card.conditions.judge !== null && "A model graded some checks, and it can be wrong.",
    !isImported(card) && !card.tasks.some(({ rough }) => rough) && "No task ran with injected typos or faults.",
  ].filter((caveat) => caveat !== false);
}
