import { Argument, Command } from "commander";
import { wholeNumber } from "../../src/cli/flags.ts";
import { decaying } from "./decaying.ts";
import { drifting } from "./drifting.ts";
import type { Sample } from "./sample.ts";
import { scale } from "./scale.ts";
import { steady } from "./steady.ts";

const PARTS: Record<string, (sample: Sample) => void | Promise<void>> = { steady, decaying, drifting, scale };

const program = new Command("bench:upkeep")
  .description("Measures the store on simulated histories. Exits 1 where a figure misses its target.")
  .addArgument(new Argument("[parts...]", "which tables to print (default: all)").choices(Object.keys(PARTS)))
  .option("--histories <n>", "histories a cell", wholeNumber, 500)
  .option("--seed <n>", "the constants were tuned on seeds from 7000000 up; report with the default", wholeNumber, 1)
  .parse();

for (const name of program.args.length > 0 ? program.args : Object.keys(PARTS)) {
  await PARTS[name]?.(program.opts<Sample>());
}
