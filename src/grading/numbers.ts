import * as z from "zod";
import { asTyped } from "../lib/text/lookalikes.ts";

export const toleranceSchema = z.union([
  z.number().min(0),
  z.string().regex(/^\d*\.?\d+ ?%$/, "expected a number, or a share such as 2%"),
]);

/** Digits with whatever joins them, so that a date, a time, a version or an id is seen whole and passed over. */
const CANDIDATE = /(?<![\w.]|\w-)(-?)\p{Sc}?(\.?\d+(?:(?:[.,:/'-]|e[+-]?)\d+)*)/giu;
const WITH_POINT = /^(\d*|[1-9]\d{0,2}([,']\d{3})+|\d\d?(,\d\d)+,\d{3})(\.\d+)?(e[+-]?\d+)?$/i;
const WITH_COMMA = /^(\d+|[1-9]\d{0,2}(\.\d{3})+)(,\d+)?$/;
const SPACED = /(?<![\w.,:/-]|\d )-?\p{Sc}?[1-9]\d{0,2}(?: \d{3}){1,6}(?:[.,]\d+)?(?!\d)/gu;
const RANGE_END = /^(?!0\d)\d{1,3}(,\d{3})*(\.\d+)?$|^[1-9]\d*$/;

/** The numbers that a text states. `1,234` is over a thousand, and `1,5` is one and a half. */
export function numbersIn(text: string): number[] {
  const grouped = text.replaceAll(/(?<=\d)[\u00A0\u2009\u202F](?=\d{3}(?!\d))/g, "");
  const typed = asTyped(grouped);
  // A plain space may group thousands or separate two numbers, so both readings count, unless decimals settle it.
  const settled = typed.replaceAll(SPACED, (found) => (/,\d\d?$/.test(found) ? found.replaceAll(" ", "") : found));
  const joined = (settled.match(SPACED) ?? []).map((found) => found.replaceAll(" ", ""));
  return [settled, ...joined].flatMap(numbersAsWritten);
}

function numbersAsWritten(text: string): number[] {
  return [...text.matchAll(CANDIDATE)].flatMap(([, sign = "", digits = ""]) => {
    if (WITH_POINT.test(digits)) return Number(sign + digits.replaceAll(/[,']/g, ""));
    if (WITH_COMMA.test(digits)) return Number(sign + digits.replaceAll(".", "").replace(",", "."));
    const [from = NaN, to = NaN, ...more] = digits
      .split("-")
      .map((end) => (RANGE_END.test(end) ? numbersAsWritten(end)[0] : NaN));
    // A range rises, which `2025-11` does not, and has two ends, which a date does not.
    if (more.length === 0 && Number(sign + from) < to) return [Number(sign + from), to];
    return digits.includes(",") ? numbersAsWritten(sign + digits.replaceAll(",", " ")) : [];
  });
}

export function isNear(found: number, wanted: number, tolerance: z.output<typeof toleranceSchema> = 0): boolean {
  const allowed = typeof tolerance === "number" ? tolerance : (Math.abs(wanted) * Number.parseFloat(tolerance)) / 100;
  // In binary, 1.1 is a little more than 0.1 from 1.
  const rounding = allowed > 0 ? 4 * Number.EPSILON * (Math.abs(wanted) + allowed) : 0;
  return Math.abs(found - wanted) <= allowed + rounding;
}
