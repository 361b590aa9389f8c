import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { type Random, shuffled } from "../../src/decide/stats/random.ts";
import type { GateTask } from "../../src/index.ts";
import { once } from "../../src/lib/collections.ts";
import { readTable } from "../../src/lib/input/table/read.ts";

/** Draws one task's true pass rate. */
export type World = (random: Random) => number;

const between = (random: Random, low: number, high: number): number => low + (high - low) * random();

export const mature: World = (random) => {
  const kind = random();
  return kind < 0.7 ? between(random, 0.95, 1) : kind < 0.9 ? between(random, 0.6, 0.95) : between(random, 0, 0.6);
};

/** Beta(0.9, 0.6), by Jöhnk's method. */
export const flaky: World = (random) => {
  const [x, y] = [random() ** (1 / 0.9), random() ** (1 / 0.6)];
  return x + y <= 1 && x + y > 0 ? x / (x + y) : flaky(random);
};

export const hard: World = (random) => between(random, 0.3, 0.5);

export const DATA = resolve(import.meta.dirname, "../../../shared/data/trials");
const REPEATED = ["axi_github.csv", "tau_airline.csv"];

/** The rates seen in public results of real agents, which are kept beside the repository. Undefined without them. */
export async function realWorld(): Promise<World | undefined> {
  if (!existsSync(DATA)) return undefined;
  const outcomes = new Map<string, boolean[]>();
  for (const file of REPEATED) {
    const { rows } = await readTable(join(DATA, file), { required: ["system", "task", "passed", "error"] });
    for (const { cells } of rows.filter((row) => row.cells["error"] !== "true")) {
      const key = `${cells["system"]} ${cells["task"]}`;
      once(outcomes, key, () => []).push(cells["passed"] === "true");
    }
  }
  const rates = [...outcomes.values()].map((passes) => passes.filter(Boolean).length / passes.length);
  return (random) => rates[Math.floor(random() * rates.length)] ?? 0;
}

export interface Change {
  /** What is left of every rate in both arms, since the baseline was stored. */
  drift?: number;
  /** How many tasks with a rate of 0.8 or more it hits, and their rate in the candidate. */
  victims?: { count: number; rate: (was: number, luck: number) => number };
  /** What is left of every rate in the candidate. */
  all?: number;
}

const TYPICAL = [0.05, 0.3, 0.5];
const BROKEN = (): number => 0.05;

export const CHANGES = {
  harmless: {},
  drift: { drift: 0.75 },
  broken: { victims: { count: 1, rate: BROKEN } },
  "three broken": { victims: { count: 3, rate: BROKEN } },
  "drift and broken": { drift: 0.75, victims: { count: 1, rate: BROKEN } },
  typical: { victims: { count: 1, rate: (was, luck) => was * TYPICAL[Math.floor(luck * TYPICAL.length)]! } },
  third: { victims: { count: 1, rate: (was) => was * 0.3 } },
  halved: { victims: { count: 1, rate: (was) => was / 2 } },
  broad: { all: 0.75 },
} satisfies Record<string, Change>;

export interface Suite {
  tasks: GateTask[];
  rates: number[];
}

export interface PullRequest {
  tasks: GateTask[];
  victims: string[];
  rateOf(task: string, arm: string): number;
}

const STORED_TRIALS = 10;
const RELIABLE = 0.8;

/** A task's id is its place in the suite. */
export function drawSuite(world: World, size: number, random: Random, reliable = 0): Suite {
  const rates = Array.from({ length: size }, () => world(random));
  if (rates.filter((rate) => rate >= RELIABLE).length < reliable) return drawSuite(world, size, random, reliable);
  const tasks = rates.map((rate, place) => ({
    id: String(place),
    stored: { passed: passesOf(rate, STORED_TRIALS, random), trials: STORED_TRIALS },
  }));
  return { tasks, rates };
}

export function drawPullRequest(world: World, size: number, change: Change, random: Random): PullRequest {
  const suite = drawSuite(world, size, random, change.victims?.count);
  const reliable = suite.tasks.filter((_, place) => (suite.rates[place] ?? 0) >= RELIABLE);
  return applyChange(suite, change, shuffled(reliable, random), random());
}

/** The victims are the first of `exposed`. `luck`, from 0 to 1, picks among falls of several sizes. */
export function applyChange(
  { tasks, rates }: Suite,
  change: Change,
  exposed: readonly GateTask[],
  luck = 0,
): PullRequest {
  const victims = exposed.slice(0, change.victims?.count ?? 0).map(({ id }) => id);
  const rateOf = (task: string, arm: string): number => {
    const base = (rates[Number(task)] ?? 0) * (change.drift ?? 1);
    if (arm === "baseline") return base;
    return change.victims && victims.includes(task) ? change.victims.rate(base, luck) : base * (change.all ?? 1);
  };
  return { tasks, victims, rateOf };
}

export function passesOf(rate: number, trials: number, random: Random): number {
  return Array.from({ length: trials }, () => random() < rate).filter(Boolean).length;
}
