import { parseArgs } from "node:util";
import { InputError } from "../../src/input/errors.ts";
import { suggest } from "../../src/input/names.ts";
import { decaying } from "./decaying.ts";
import { drifting } from "./drifting.ts";
import type { Sample } from "./sample.ts";
import { scale } from "./scale.ts";
import { steady } from "./steady.ts";

const PARTS: Record<string, (sample: Sample) => void | Promise<void>> = { steady, decaying, drifting, scale };

// The constants were tuned on seeds from 7,000,000 up. Pass --seed to tune again, and report with the default.
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { histories: { type: "string", default: "500" }, seed: { type: "string", default: "1" } },
});

for (const name of positionals.length > 0 ? positionals : Object.keys(PARTS)) {
  const part = PARTS[name];
  if (!part) throw new InputError(`No part "${name}". ${suggest(name, Object.keys(PARTS))}`);
  await part({ histories: Number(values.histories), seed: Number(values.seed) });
}
