import type { Metric, Status, Verdict } from "../../decide/model.ts";
import { change, compact, decimal, dollars, duration, percent, points } from "../../lib/text/format.ts";
import type { Tone } from "./document.ts";
import type { MetricShift } from "./model.ts";

interface Wording {
  title: string;
  format: (value: number | null | undefined) => string;
}

/** In the order that tables show them. */
export const METRIC_WORDS: Record<Metric, Wording> = {
  tokens: { title: "tokens", format: compact },
  costUsd: { title: "cost a task", format: dollars },
  seconds: { title: "time", format: duration },
  steps: { title: "steps", format: decimal },
  friction: { title: "friction", format: decimal },
  fallback: { title: "fallback", format: percent },
};

export const SHOWN_METRICS = Object.keys(METRIC_WORDS) as Metric[];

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
  if (!shift || (metric !== "fallback" && (shift.from === 0 || metric === "friction"))) return "";
  const text = metric === "fallback" ? points(shift.to - shift.from) : change(shift.to / shift.from);
  return text.startsWith("±") ? "" : text;
}
