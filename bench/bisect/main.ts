// How often `bisect` names the right hunk, and in how many live trials. The trials are simulated.
import { Command } from "commander";
import { wholeNumber } from "../../src/cli/flags.ts";
import { average, checked, printHead, printRow, share, shown } from "../figures.ts";
import { type Simulated, type World, simulate } from "./worlds.ts";

const { runs, seed, only } = new Command("bench:bisect")
  .option("--runs <n>", "searches for each row, and five times as many where it has a target", wholeNumber, 100)
  .option("--seed <n>", "the first seed. The search was tuned on those under 10,000", wholeNumber, 1_000_000)
  .option("--only <text>", "only the rows that have this text", "")
  .parse()
  .opts<{ runs: number; seed: number; only: string }>();

const MOST_WRONG = 3;

const ROWS: { name: string; world: World; target?: { right: number; trials: number } }[] = [
  { name: "one bad hunk", world: {}, target: { right: 90, trials: 20 } },
  { name: "replay, and the model sees 3 hunks", world: { seen: 3 } },
  { name: "one among 300", world: { hunks: 300 } },
  { name: "a halved task", world: { rates: [0.95, 0.475] } },
  { name: "a flaky task, 0.7 to 0.05", world: { rates: [0.7, 0.05] } },
  { name: "two that are only bad together", world: { causes: 2 } },
  { name: "two that are each bad", world: { causes: 2, either: true } },
  { name: "three that are only bad together", world: { causes: 3 } },
  { name: "4 hunks do not build alone", world: { needs: 4 } },
  { name: "2 hunks crash alone", world: { needs: 2, unmet: "fails every trial" } },
  { name: "no regression, at 0.95", world: { causes: 0 } },
  { name: "no regression, and the base fails too", world: { causes: 0, rates: [0.02, 0.02] } },
  { name: "no regression, at 0.5", world: { causes: 0, rates: [0.5, 0.5] } },
  { name: "no regression, at 0.5, in one hunk", world: { causes: 0, rates: [0.5, 0.5], hunks: 1 } },
  { name: "no regression, and 2 hunks crash alone", world: { causes: 0, needs: 2, unmet: "fails every trial" } },
];

printHead(`16 hunks and a fall from 0.95 to 0.05 unless stated, with 95% intervals`, [
  "change",
  "searches",
  "right, %",
  "a wrong hunk, %",
  "no answer, %",
  "live trials",
  "builds",
]);
for (const { name, world, target } of ROWS.filter((row) => row.name.includes(only))) {
  const results: Simulated[] = [];
  for (let run = 0; run < (target ? 5 * runs : runs); run++) results.push(await simulate(world, seed + run));
  const right = share(results.map((each) => each.right));
  const wrong = share(results.map((each) => each.wrong));
  const trials = average(results.map((each) => each.trials));
  printRow([
    name,
    results.length,
    checked(shown(right), right.value >= (target?.right ?? 0)),
    checked(shown(wrong), wrong.value <= MOST_WRONG),
    share(results.map(({ finding }) => finding.result === "open")).value.toFixed(1),
    checked(shown(trials), trials.value <= (target?.trials ?? Infinity)),
    average(results.map((each) => each.builds)).value.toFixed(1),
  ]);
}
