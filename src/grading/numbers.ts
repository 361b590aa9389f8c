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

/** The numbers that a text states. `1,234` is over a thousand, and `1,5` is one and a half. */
export function numbersIn(text: string): number[] {
  const grouped = text.replaceAll(/(?<=\d)[\u00A0\u2009\u202F](?=\d{3}(?!\d))/g, "");
  return [...asTyped(grouped).matchAll(CANDIDATE)].flatMap(([, sign = "", digits = ""]) => {
    if (WITH_POINT.test(digits)) return Number(sign + digits.replaceAll(/[,']/g, ""));
    if (WITH_COMMA.test(digits)) return Number(sign + digits.replaceAll(".", "").replace(",", "."));
    return digits.includes(",") ? numbersIn(sign + digits.replaceAll(",", " ")) : [];
  });
}

export function isNear(found: number, wanted: number, tolerance: z.output<typeof toleranceSchema> = 0): boolean {
  const allowed = typeof tolerance === "number" ? tolerance : (Math.abs(wanted) * Number.parseFloat(tolerance)) / 100;
  // In binary, 1.1 is a little more than 0.1 from 1.
  const rounding = allowed > 0 ? 4 * Number.EPSILON * (Math.abs(wanted) + allowed) : 0;
  return Math.abs(found - wanted) <= allowed + rounding;
}
