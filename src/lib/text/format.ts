// How figures are written, in every output. The browser bundles use this too, so it imports nothing of Node's.
import prettyMs from "pretty-ms";

type Figure = number | null | undefined;

export const UNKNOWN = "–";

/** `0.856` as `86%`. Only none is 0% and only all is 100%. */
export function percent(share: Figure, decimals = 0): string {
  if (!isKnown(share)) return UNKNOWN;
  const step = 10 ** -decimals;
  const rounded = (share * 100).toFixed(decimals);
  if (share > 1e-9 && Number(rounded) === 0) return `<${step.toFixed(decimals)}%`;
  if (share < 1 - 1e-9 && Number(rounded) === 100) return `>${(100 - step).toFixed(decimals)}%`;
  return `${rounded}%`;
}

/** `0.42` as `0.420`, the way that pass^k is published. */
export function chance(share: Figure): string {
  return isKnown(share) ? share.toFixed(3) : UNKNOWN;
}

/** A difference of two shares in points: `-0.02` as `−2`. */
export function points(difference: Figure): string {
  return isKnown(difference) ? signed(Math.round(difference * 100)) : UNKNOWN;
}

/** A ratio as a change: `1.06` as `+6%`. */
export function change(ratio: Figure): string {
  return isKnown(ratio) ? `${points(ratio - 1)}%` : UNKNOWN;
}

export function dollars(amount: Figure): string {
  if (!isKnown(amount)) return UNKNOWN;
  if (amount >= 100) return `$${whole(amount)}`;
  if (amount >= 0.0995 || amount === 0) return `$${amount.toFixed(2)}`;
  return amount < 0.00001 ? "<$0.00001" : `$${amount.toPrecision(2)}`;
}

/** Tokens and other large counts: `950`, `1.2k`, `31k`, `2.4M`. */
export function compact(count: Figure): string {
  if (!isKnown(count)) return UNKNOWN;
  if (count < 999.5) return count < 10 ? decimal(count) : whole(count);
  const [scaled, unit] = count < 999_500 ? [count / 1e3, "k"] : [count / 1e6, "M"];
  return `${scaled < 10 ? decimal(scaled) : whole(scaled)}${unit}`;
}

/** A small mean, such as steps a trial: `0.6`, `12`. */
export function decimal(value: Figure): string {
  if (!isKnown(value)) return UNKNOWN;
  return String(Number(Math.abs(value) < 0.1 ? value.toPrecision(1) : value.toFixed(1)));
}

export function duration(seconds: Figure): string {
  if (!isKnown(seconds) || !isKnown(seconds * 1000)) return UNKNOWN;
  if (seconds > 0 && seconds < 0.001) return "<1ms";
  if (seconds === 0) return "0s";
  // The library cuts off what it does not show, so round to the last unit shown.
  const step = seconds < 1 ? 1 : seconds < 10 ? 100 : seconds < 3600 ? 1000 : seconds < 86_400 ? 60_000 : 3_600_000;
  return prettyMs(Math.round((seconds * 1000) / step) * step, { secondsDecimalDigits: 1, unitCount: 2 });
}

/** `1234` as `1,234`. Not `toLocaleString`, whose first call costs more than drawing a scorecard. */
export function whole(value: Figure): string {
  return isKnown(value) ? value.toFixed(0).replace(/\B(?=(\d{3})+$)/g, ",") : UNKNOWN;
}

/** `3/5`. No trials is unknown, not `0/0`. */
export function fraction(counts: { passed: number; trials: number } | null | undefined): string {
  return counts && counts.trials > 0 ? `${counts.passed}/${counts.trials}` : UNKNOWN;
}

/** `1 task`, `12 tasks`. */
export function plural(count: number, one: string, many = `${one}s`): string {
  return `${whole(count)} ${count === 1 ? one : many}`;
}

/** An interval's ends: `72% to 95%`. */
export function range(interval: { low: Figure; high: Figure }, format: (value: Figure) => string): string {
  return isKnown(interval.low) && isKnown(interval.high)
    ? `${format(interval.low)} to ${format(interval.high)}`
    : UNKNOWN;
}

export function shortCommit(commit: string): string {
  return commit.slice(0, 7);
}

function signed(value: number): string {
  return `${value === 0 ? "±" : value > 0 ? "+" : "−"}${whole(Math.abs(value))}`;
}

function isKnown(value: Figure): value is number {
  return typeof value === "number" && Number.isFinite(value);
}
