import { Argument, Command } from "commander";
import { wholeNumber } from "../../src/cli/flags.ts";
import { ceiling, outages } from "./ceiling.ts";
import { forecasts } from "./forecasts.ts";
import type { Settings } from "./measure.ts";
import { resampled } from "./resampled.ts";
import { rules } from "./rules.ts";
import { targets } from "./targets.ts";
import { type World, flaky, mature, realWorld } from "./worlds.ts";

type Section = (worlds: Record<string, World>, settings: Settings) => Promise<void>;

const SECTIONS: Record<string, Section> = {
  targets: (_worlds, settings) => targets(settings),
  rules,
  outages,
  ceiling,
  forecasts,
  resampled: (_worlds, settings) => resampled(settings),
};

const program = new Command("bench:calibration")
  .description("Measures the verdict on simulated pull requests. Exits 1 where a figure misses its target.")
  .addArgument(new Argument("[sections...]", "which tables to print (default: all)").choices(Object.keys(SECTIONS)))
  .option("--runs <n>", "pull requests per cell", wholeNumber, 2000)
  .option("--seed <text>", "tune on any seed but the default, which the docs report", "report")
  .option(
    "--only <text>",
    "only the rows of `targets` and `resampled`, or the tables of `rules`, that contain this text",
  )
  .parse();

// A retry waits by how long its attempt took. With a clock, a pause of the machine would reorder the seeded draws.
performance.now = () => 0;

const real = await realWorld();
if (!real) console.log("The public results are absent, so the real world is skipped.");
console.log("Brackets hold 95% intervals.");
for (const name of program.args.length > 0 ? program.args : Object.keys(SECTIONS)) {
  await SECTIONS[name]?.({ mature, flaky, ...(real && { real }) }, program.opts<Settings>());
}
