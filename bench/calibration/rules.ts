import { type TwoArms, bare, rateOf } from "../../src/decide/stats/counts.ts";
import { fisher } from "../../src/decide/stats/exact.ts";
import { meanInterval } from "../../src/decide/stats/intervals.ts";
import { seededRandom } from "../../src/decide/stats/random.ts";
import { mean } from "../../src/decide/stats/sums.ts";
import { seedOf } from "../../src/lib/input/hash.ts";
import { type Figure, printHead, printRow, share, shown } from "../figures.ts";
import { type Cell, type Settings, measure } from "./measure.ts";
import { blocked, trialsPerTask } from "./readings.ts";
import { CHANGES, type World, drawPullRequest, passesOf } from "./worlds.ts";

/** Each task's stored trials beside a fixed number of the candidate's. */
type Table = TwoArms[];

const ROUNDING = 1e-9;
const fallsOf = (tasks: Table): number[] =>
  tasks.map(({ baseline, candidate }) => rateOf(baseline) - rateOf(candidate));

/** What other gates do. */
const FIXED_RULES: [name: string, trials: number, blocks: (tasks: Table) => boolean][] = [
  ["any failed trial", 1, (tasks) => tasks.some(({ candidate }) => candidate.passed === 0)],
  ["a 10/10 task fails", 1, (tasks) => fallsOf(tasks).includes(1)],
  ["the mean drops 5 points", 3, (tasks) => (mean(fallsOf(tasks)) ?? 0) >= 0.05 - ROUNDING],
  ["a task drops 40 points", 5, (tasks) => fallsOf(tasks).some((fall) => fall >= 0.4 - ROUNDING)],
  ["paired t-test over tasks", 5, (tasks) => (meanInterval(fallsOf(tasks), 0.9)?.low ?? 0) > 0],
  ["Fisher per task, Bonferroni", 5, (tasks) => tasks.some((task) => fisher(task) <= 0.05 / tasks.length)],
];

const SIZES = [5, 10, 20, 100];

/** Every world and change, at each size, through the gate and through the fixed rules. */
export async function rules(worlds: Record<string, World>, settings: Settings): Promise<void> {
  for (const size of SIZES) {
    const title = `Percent blocked: ${size} tasks, ${settings.runs} runs per cell`;
    if (!title.includes(settings.only ?? "")) continue;
    printHead(title, ["world", "rule", "trials per task, harmless", ...Object.keys(CHANGES)]);
    for (const [name, world] of Object.entries(worlds)) {
      const cells = Object.entries(CHANGES).map(([kind, change]) => ({ name: `${name} ${kind}`, world, size, change }));
      for (const [rule, trials, blocks] of FIXED_RULES) {
        printRow([name, rule, trials, ...cells.map((cell) => shown(fixedRule(cell, trials, blocks, settings)))]);
      }
      const seen = [];
      for (const cell of cells) seen.push(await measure(cell, settings));
      printRow([name, "**benchgate**", shown(trialsPerTask(seen[0] ?? [])), ...seen.map(blocked).map(shown)]);
    }
  }
}

function fixedRule(cell: Cell, trials: number, blocks: (tasks: Table) => boolean, { runs, seed }: Settings): Figure {
  const random = seededRandom(seedOf(seed, cell.name, cell.size));
  const verdicts = Array.from({ length: runs }, () => {
    const pull = drawPullRequest(cell.world, cell.size, cell.change, random);
    return blocks(
      pull.tasks.map(({ id, stored }) => ({
        baseline: bare(stored),
        candidate: { passed: passesOf(pull.rateOf(id, "candidate"), trials, random), trials },
      })),
    );
  });
  return share(verdicts);
}
