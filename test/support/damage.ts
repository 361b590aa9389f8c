import fc from "fast-check";
import { expect } from "vitest";
import { InputError } from "../../src/lib/input/errors.ts";

/** Set FUZZ_SEED and FUZZ_RUNS to search further than the tests do. */
export const RUNS = { seed: Number(process.env.FUZZ_SEED ?? 5), numRuns: Number(process.env.FUZZ_RUNS ?? 120) };
const ODD = [
  undefined,
  null,
  true,
  -1,
  0.5,
  1e308,
  "",
  "__proto__",
  "constructor",
  [],
  [null],
  {},
  { __proto__: null, a: {} },
];

/** Every field and item of the data, as its holder and key. */
export const placesIn = (node): [object, string][] =>
  typeof node === "object" && node ? Object.keys(node).flatMap((key) => [[node, key], ...placesIn(node[key])]) : [];

/** Puts odd values at a few places anywhere in the data. */
export function mutated(make: () => object) {
  return fc.array(fc.tuple(fc.nat(), fc.constantFrom(...ODD)), { minLength: 1, maxLength: 3 }).map((edits) => {
    const data = JSON.parse(JSON.stringify(make()));
    const all = placesIn(data);
    for (const [at, value] of edits) Reflect.set(...all[at % all.length], value);
    return data;
  });
}

/** Changes a few bytes, and may cut off the last. */
export const damaged = (bytes: Buffer) =>
  fc
    .tuple(fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 4 }), fc.boolean())
    .map(([edits, cut]) => {
      const copy = Buffer.from(bytes);
      for (const [at, value] of edits) copy[at % copy.length] = value;
      return cut ? copy.subarray(0, copy.length - (edits[0][0] % 3)) : copy;
    });

export const mutatedJson = (make: () => object) => mutated(make).map((data) => JSON.stringify(data));

export const mutatedLines = (make: () => object[]) =>
  mutated(make).map((data) => data.map((row) => JSON.stringify(row)).join("\n"));

/**
 * Each input is either read, or refused with a message that names its file. Both must happen, or the damage is too
 * mild or too wild to show anything.
 */
export async function readsOrRefuses<Input>(inputs: fc.Arbitrary<Input>, read: (input: Input) => unknown) {
  const seen = new Set();
  const property = fc.asyncProperty(inputs, async (input) => {
    try {
      await read(input);
      seen.add("read");
    } catch (error) {
      if (!(error instanceof InputError && error.place)) throw error;
      seen.add("refused");
    }
  });
  await fc.assert(property, RUNS);
  expect(seen).toEqual(new Set(["read", "refused"]));
}
