import { recordPlanner } from "../../src/decide/plans/record.ts";
import { runInRounds } from "../../src/decide/simulate/simulator.ts";
import { seededRandom } from "../../src/decide/stats/random.ts";
import { seedOf } from "../../src/lib/input/hash.ts";
import { type Figure, average, checked, printHead, printRow, shown } from "../figures.ts";
import { withBreaches, withFigures, withScore } from "./agents.ts";
import { type Cell, type Seen, type Settings, measure } from "./measure.ts";
import { blocked, named, red, rounds, trialsPerTask } from "./readings.ts";
import { CHANGES, type World, drawPullRequest, flaky, hard, mature } from "./worlds.ts";

/** A bound for the mature world and one for the flaky. */
type Target = ["≤" | "≥", number, number];
type Row = [title: string, read: (seen: Seen[]) => Figure, target: Target];

const WORLDS = [
  ["mature", mature],
  ["flaky", flaky],
] as const;
const UPKEEP = "trials per task for `record` after a harmless merge";
const HALVES = { adjust: () => ({ policy: { drop: 0.5 } }) };
const CHEAPEST = { adjust: () => ({ policy: { drop: 0.95 } }) };
const COST_LIMIT = { maxIncrease: { costUsd: "25%" } };

const CELLS: [cell: Partial<Cell> & Pick<Cell, "change">, ...rows: Row[]][] = [
  [{ change: CHANGES.typical }, ["typical drop caught, %", blocked, ["≥", 91, 89]]],
  [{ change: CHANGES.halved }, ["halved task caught, %", blocked, ["≥", 80, 77]]],
  [
    { change: CHANGES.broken },
    ["broken task caught, %", blocked, ["≥", 99, 98]],
    ["and named, % of those", named, ["≥", 99, 99]],
  ],
  [
    { change: CHANGES.broad },
    ["broad drop caught, %", blocked, ["≥", 95, 92]],
    ["trials per task on a broad drop", trialsPerTask, ["≤", 12, 13]],
  ],
  [
    { change: CHANGES.harmless },
    ["harmless change ends red, %", red, ["≤", 0.6, 1]],
    ["trials per task on a harmless change", trialsPerTask, ["≤", 4.2, 4.8]],
    ["rounds on a harmless change", rounds, ["≤", 4.5, 6]],
  ],
  [{ change: CHANGES.drift }, ["drift ends red, %", red, ["≤", 1.5, 1.5]]],
  [
    { change: CHANGES.harmless, adjust: withScore(0.8, 0.4) },
    ["score drops from 0.8 to 0.4, caught, %", blocked, ["≥", 90, 90]],
  ],
  [
    { change: CHANGES.harmless, size: 10, adjust: withBreaches(10, 0.02, 0.02) },
    ["both sides fail a critical check in 2% of trials, ten tasks: red, %", red, ["≤", 10, 10]],
  ],
  [
    { change: CHANGES.harmless, adjust: withBreaches(1, 0.1, 0.5) },
    ["failures of a critical check rise from 10% to 50%, caught, %", blocked, ["≥", 80, 80]],
  ],
  [{ change: CHANGES.broken, size: 100 }, ["broken task caught among 100, %", blocked, ["≥", 92, 92]]],
  [{ change: CHANGES["drift and broken"] }, ["broken task caught during drift, %", blocked, ["≥", 83, 83]]],
  [{ change: CHANGES["three broken"] }, ["all of three broken tasks named, % of blocks", named, ["≥", 90, 86]]],
  [{ change: CHANGES.broad, size: 10 }, ["broad drop caught with 10 tasks, %", blocked, ["≥", 87, 65]]],
  [{ change: { all: 0 }, world: hard }, ["hard suite drops to 0, caught, % (its own world)", blocked, ["≥", 90, 90]]],
  [{ change: CHANGES.broken, ...CHEAPEST }, ["broken task caught with `drop: 0.95`, %", blocked, ["≥", 94, 94]]],
  [{ change: CHANGES.harmless, ...CHEAPEST }, ["trials per task with `drop: 0.95`", trialsPerTask, ["≤", 1.9, 3]]],
  [{ change: CHANGES.halved, ...HALVES }, ["halved task caught with `drop: 0.5`, %", blocked, ["≥", 85, 82]]],
  [{ change: CHANGES.harmless, ...HALVES }, ["trials per task with `drop: 0.5`", trialsPerTask, ["≤", 6.9, 8.3]]],
  [
    { change: CHANGES.harmless, adjust: withFigures({ policy: COST_LIMIT, rise: 1.6 }) },
    ["cost up 60% against a 25% limit, caught, %", blocked, ["≥", 90, 90]],
  ],
  [
    { change: CHANGES.harmless, adjust: withFigures({ policy: COST_LIMIT, rise: 1.6, storedAs: null }) },
    ["the same with no stored cost, %", blocked, ["≥", 90, 90]],
  ],
  [
    { change: CHANGES.harmless, adjust: withFigures({ policy: COST_LIMIT }) },
    ["unchanged cost blocked, %", blocked, ["≤", 1, 1]],
  ],
];

export async function targets(settings: Settings): Promise<void> {
  printHead(`Targets: 20 tasks, ${settings.runs} runs per cell`, ["", "mature", "flaky", "target"]);
  const isChosen = (title: string): boolean => title.includes(settings.only ?? "");
  for (const [cell, ...rows] of CELLS) {
    if (!rows.some(([title]) => isChosen(title))) continue;
    const seen: Seen[][] = [];
    for (const [name, world] of WORLDS) {
      seen.push(await measure({ name: `${name} ${rows[0]?.[0]}`, world, size: 20, ...cell }, settings));
    }
    for (const [title, read, target] of rows) printTarget(title, seen.map(read), target);
  }
  if (!isChosen(UPKEEP)) return;
  const upkeep = WORLDS.map(([name, world]) => recordTrials(name, world, settings));
  printTarget(UPKEEP, upkeep, ["≤", 2, 2]);
}

function printTarget(title: string, figures: Figure[], [sign, ...bounds]: Target): void {
  const cells = figures.map((figure, world) => {
    const bound = bounds[world] ?? Number.NaN;
    return checked(shown(figure), sign === "≤" ? figure.value <= bound : figure.value >= bound);
  });
  printRow([title, ...cells, `${sign} ${[...new Set(bounds)].join(" / ")}`]);
}

function recordTrials(name: string, world: World, { runs, seed }: Settings): Figure {
  const random = seededRandom(seedOf(seed, name, "record"));
  const perTask = Array.from({ length: runs }, () => {
    const pull = drawPullRequest(world, 20, CHANGES.harmless, random);
    const { rounds } = runInRounds(recordPlanner({ tasks: pull.tasks, arm: "baseline" }), (task, arm) => ({
      outcome: random() < pull.rateOf(task, arm) ? "pass" : "fail",
    }));
    return rounds.flat().length / pull.tasks.length;
  });
  return average(perTask);
}
