import { once } from "../lib/collections.ts";
import { pickFields, unlessDefault, whole } from "../lib/input/fields.ts";
import { fingerprintOf } from "../lib/input/hash.ts";
import type { Check } from "./schema.ts";

type TestsOf<Key extends string> = Extract<Check, Record<Key, unknown>>[Key];

const textFields = {
  equals: whole,
  contains: true,
  lacks: true,
  matches: true,
  notMatches: true,
  number: true,
  tolerance: true,
} as const;

/** What a check adds to its task's fingerprint. The keys of all kinds are in this one list. */
export const checkFields = pickFields<Check>({
  name: true,
  critical: true,
  weight: unlessDefault(1),
  run: true,
  timeout: true,
  file: true,
  ...textFields,
  absent: true,
  unchanged: true,
  created: true,
  answer: pickFields<TestsOf<"answer">>({ ...textFields, schema: whole }),
  tool: pickFields<TestsOf<"tool">>({ called: true, never: true, order: true, input: whole, min: true, max: true }),
  skill: whole,
  max: whole,
  fallback: true,
  judge: true,
});

const fingerprints = new WeakMap<Check, string>();

/** Of what the check tests, so renaming it changes nothing. */
export function fingerprintOfCheck(check: Check): string {
  return once(fingerprints, check, () =>
    fingerprintOf({ ...checkFields(check), name: undefined, critical: undefined, weight: undefined }).slice(0, 8),
  );
}
