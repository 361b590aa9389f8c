import type { Shard } from "../decide/plans/shard.ts";
import { InputError } from "../lib/input/errors.ts";

/** Reads `2/8`. */
export function parseShard(text: string): Shard {
  const [, index = 0, count = 0] = /^\s*(\d{1,4})\s*\/\s*(\d{1,4})\s*$/.exec(text)?.map(Number) ?? [];
  if (index >= 1 && index <= count) return { index, count };
  throw new InputError(`"${text}" is not a shard. Write it as 2/8, the second of eight; the first is 1.`);
}
