import parseDuration from "parse-duration";
import * as z from "zod";

const LONGEST_MS = 7 * 24 * 3600 * 1000;

/** `90s`, `5m` or `1h30m`, read as milliseconds. A bare number is refused: it could be seconds or minutes. */
export const durationSchema = z
  .string()
  .regex(
    /^(\d+(\.\d+)? ?(ms|s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?) ?)+$/i,
    "expected a time such as 90s or 5m",
  )
  .transform((text) => parseDuration(text) ?? 0)
  .refine((ms) => ms > 0 && ms <= LONGEST_MS, "expected a time above zero and up to 7 days");

/** `25%` or `0.25`, both read as 0.25. */
export const shareSchema = z.union([
  z.number().min(0),
  z
    .string()
    .regex(/^\d+(\.\d+)? ?%$/, "expected a share such as 25% or 0.25")
    .transform((text) => Number.parseFloat(text) / 100),
]);
