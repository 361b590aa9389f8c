import { known } from "../../lib/collections.ts";

export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

/** Null where any part is unknown. */
export function sumIfKnown(values: readonly (number | null)[]): number | null {
  return values.includes(null) ? null : sum(known(values));
}

/** Null only where every part is unknown. */
export function sumOfKnown(values: readonly (number | null | undefined)[]): number | null {
  return values.some((value) => value != null) ? sum(known(values)) : null;
}

export function mean(values: readonly number[]): number | null {
  return values.length === 0 ? null : sum(values) / values.length;
}

/** Between neighbours it interpolates, as NumPy and spreadsheets do. */
export function quantile(values: readonly number[], share: number): number | null {
  const sorted = values.toSorted((a, b) => a - b);
  const place = (values.length - 1) * share;
  const [below, above] = [sorted[Math.floor(place)], sorted[Math.ceil(place)]];
  return below === undefined || above === undefined ? null : below + (above - below) * (place % 1);
}

/** To six digits, which is all that a stored or exported figure needs. */
export function rounded(value: number): number {
  return Number(value.toPrecision(6));
}
