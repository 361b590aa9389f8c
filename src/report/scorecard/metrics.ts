import { METRIC_TABLE, metricsStartingWith } from "../../decide/metrics.ts";
import type { Metric, Status, Verdict } from "../../decide/model.ts";
import { change, points } from "../../lib/text/format.ts";
import type { Tone } from "./document.ts";
import type { MetricShift } from "./model.ts";

/** In the order that tables show them. */
export const SHOWN_METRICS = metricsStartingWith("tokens");

export const VERDICT_TONES: Record<Verdict, Tone> = {
  pass: "good",
  skipped: "neutral",
  regression: "bad",
  inconclusive: "warn",
};

/** The most urgent first. */
export const STATUS_WORDS: Record<Status, { tone: Tone; meaning: string }> = {
  regressed: { tone: "bad", meaning: "proven worse than the base" },
  suspect: { tone: "warn", meaning: "looked worse, but that was not proven" },
  undecided: { tone: "warn", meaning: "no result, because of errors or the budget" },
  drifted: { tone: "warn", meaning: "worse on the base too, so not caused by this change" },
  improved: { tone: "good", meaning: "often failed on the base, and now passes" },
  new: { tone: "neutral", meaning: "has no baseline yet" },
  unguarded: { tone: "neutral", meaning: "fails too often on the base for a break to be detected" },
  ok: { tone: "good", meaning: "no sign of a regression" },
};

/** `+6%`, or for a rate `+4` points. Empty where nothing moved, or a ratio would mislead. */
export function shiftText(metric: Metric, shift: MetricShift | null | undefined): string {
  const { scale, nearZero } = METRIC_TABLE[metric];
  if (!shift || (scale !== "rate" && (shift.from === 0 || nearZero))) return "";
  const text = scale === "rate" ? points(shift.to - shift.from) : change(shift.to / shift.from);
  return text.startsWith("±") ? "" : text;
}
