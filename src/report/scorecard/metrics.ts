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

/** The most pressing first. */
export const STATUS_WORDS: Record<Status, { tone: Tone; meaning: string }> = {
  regressed: { tone: "bad", meaning: "proven worse than the base" },
  suspect: { tone: "warn", meaning: "looked worse, not proven" },
  undecided: { tone: "warn", meaning: "errors or the budget left it open" },
  drifted: { tone: "warn", meaning: "worse in both arms, so not this change's doing" },
  improved: { tone: "good", meaning: "weak on the base, and now passes" },
  new: { tone: "neutral", meaning: "has no baseline yet" },
  unguarded: { tone: "neutral", meaning: "too unreliable on the base to block alone" },
  ok: { tone: "good", meaning: "no sign of a regression" },
};

/** `+6%`, or for a rate `+4` points. Empty where nothing moved, or a ratio would mislead. */
export function shiftText(metric: Metric, shift: MetricShift | null | undefined): string {
  const { scale, nearZero } = METRIC_TABLE[metric];
  if (!shift || (scale !== "rate" && (shift.from === 0 || nearZero))) return "";
  const text = scale === "rate" ? points(shift.to - shift.from) : change(shift.to / shift.from);
  return text.startsWith("±") ? "" : text;
}
