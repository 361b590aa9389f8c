import { seededRandom } from "../../src/decide/stats/random.ts";
import { seedOf } from "../../src/lib/input/hash.ts";
import { type World, drawSuite, flaky, mature } from "../calibration/worlds.ts";
import { SimulatedBranch, type SimulatedTask } from "./branch.ts";

export interface Sample {
  histories: number;
  seed: number;
}

export const WORLDS = { mature, flaky };
export const TASKS = 20;

/** Simulates many histories of one world. Each starts from a fresh suite that has been recorded once. */
export function histories<Seen>(
  sample: Sample,
  cell: string,
  world: World,
  live: (branch: SimulatedBranch, tasks: SimulatedTask[]) => Seen,
): Seen[] {
  return Array.from({ length: sample.histories }, (_, index) => {
    const random = seededRandom(seedOf(cell, sample.seed, index));
    const tasks = drawSuite(world, TASKS, random, 1).rates.map((rate, place) => ({ id: String(place), rate }));
    const branch = new SimulatedBranch(random);
    branch.record(tasks);
    return live(branch, tasks);
  });
}

export function scaled(tasks: readonly SimulatedTask[], factor: number): SimulatedTask[] {
  return tasks.map((task) => ({ ...task, rate: task.rate * factor }));
}

export function times<Item>(count: number, each: (step: number) => Item): Item[] {
  return Array.from({ length: count }, (_, index) => each(index + 1));
}
