import { OLDEST_DAYS } from "../../../gateway/replay/limits.ts";
import { groupBy } from "../../../lib/collections.ts";
import { oneLine } from "../../../lib/text/escape.ts";
import { dollars, plural, whole } from "../../../lib/text/format.ts";
import { type Line, code, line, names } from "../document.ts";
import type { ReplayRow, ScorecardData } from "../model.ts";

const MOST_NAMED = 10;

/** Completes "It ran live because …". */
const WHY_LIVE: Record<Exclude<ReplayRow["result"], "cleared">, string> = {
  diverged: "the model sees this change",
  broke: "a check failed in the replay, although the model's input was the same",
  other: "the replay's result differed from the recording's",
  varies: "the model's input varies between two runs of the same code",
  outdated: "the recordings were made on an older commit than the base",
  upkeep: "the stored baseline needed fresh trials",
  missing: "the base has no recording",
  damaged: "the recordings are damaged",
  old: `the recordings are over ${OLDEST_DAYS} days old`,
  "too-few": "there are too few recordings",
  "too-large": "a trial was too large to record",
};

export function replayedCount({ tasks }: ScorecardData): number {
  return tasks.filter(({ replayed }) => replayed).length;
}

/** "10 tasks replayed unchanged, saving $2.10, and 2 ran live", where any were. */
export function replayWords(card: ScorecardData): string | undefined {
  const replayed = replayedCount(card);
  if (replayed === 0) return undefined;
  const live = card.tasks.filter(
    (task) => !task.replayed && task.cells.some(({ trials, errors }) => trials + errors > 0),
  );
  const saved = card.spent.savedUsd ? ` (at least ${dollars(card.spent.savedUsd)} saved)` : "";
  return `${plural(replayed, "task")} replayed unchanged${saved}${live.length > 0 ? `, ${whole(live.length)} ran live` : ""}`;
}

/** Why each task that did not replay unchanged needed live trials. */
export function whyLiveWords({ tasks }: ScorecardData): Line[] {
  const live = tasks.flatMap(({ id, replay }) =>
    replay && replay.result !== "cleared" ? { id, ...replay, result: replay.result } : [],
  );
  return [...groupBy(live, ({ result }) => result)].map(([result, group]) => {
    const { difference, cause } = group.find((each) => each.difference ?? each.cause) ?? {};
    const text = oneLine(difference?.after || difference?.before || "", 100);
    const example =
      result === "varies" && text ? line`, such as ${code(text)}` : cause ? [` (${oneLine(cause, 140)})`] : [];
    return line`${names(
      group.map(({ id }) => id),
      MOST_NAMED,
    )}: ${WHY_LIVE[result]}${example}`;
  });
}
