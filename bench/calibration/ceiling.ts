import type { GateTask, PolicyInput } from "../../src/index.ts";
import { checked, printHead, printRow, shown } from "../figures.ts";
import { withFigures, withOutage } from "./agents.ts";
import { type Cell, type Settings, measure } from "./measure.ts";
import { blocked, red, trialsPerTask } from "./readings.ts";
import { CHANGES, type World } from "./worlds.ts";

const ALPHA_PERCENT = 5;
/** Limits of nothing put a harmless change right on the line, which is the hardest case. */
const EVERYTHING: PolicyInput = {
  floors: [{ passRate: 0.6 }, { passRate: 0.85 }, { tag: "even", passRate: 0.75 }],
  maxIncrease: { costUsd: 0, tokens: 0, seconds: 0, steps: 0, friction: 0, fallback: 0 },
};

type Case = [title: string, cell: Pick<Cell, "change" | "adjust">];

const allOn =
  (storedAs: number, passed?: (was: number) => number): Cell["adjust"] =>
  (pull, random) => {
    const tasks = pull.tasks.map(({ id, stored }): GateTask => ({
      id,
      tags: Number(id) % 2 === 0 ? ["even"] : [],
      stored: stored && { ...stored, passed: passed?.(stored.passed) ?? stored.passed },
    }));
    return withFigures({ policy: EVERYTHING, storedAs })({ ...pull, tasks }, random);
  };

const LIMITS: Case[] = [
  ["harmless", { change: CHANGES.harmless, adjust: allOn(1) }],
  ["drift", { change: CHANGES.drift, adjust: allOn(1) }],
  ["stored as all passes, at half the cost", { change: CHANGES.harmless, adjust: allOn(0.5, () => 10) }],
  [
    "stored with passes and fails swapped, at twice the cost",
    { change: CHANGES.harmless, adjust: allOn(2, (was) => 10 - was) },
  ],
];

const OUTAGES: Case[] = [
  ["8 attempts err", { change: CHANGES.harmless, adjust: withOutage("error", 8) }],
  ["40 attempts err", { change: CHANGES.harmless, adjust: withOutage("error", 40) }],
  ["8 trials fail", { change: CHANGES.harmless, adjust: withOutage("fail", 8) }],
  ["40 trials fail", { change: CHANGES.harmless, adjust: withOutage("fail", 40) }],
];

export function ceiling(worlds: Record<string, World>, settings: Settings): Promise<void> {
  return falseBlocks("False blocks with three floors and every efficiency limit at 0%", LIMITS, worlds, settings);
}

export function outages(worlds: Record<string, World>, settings: Settings): Promise<void> {
  return falseBlocks("One outage during a harmless change", OUTAGES, worlds, settings);
}

async function falseBlocks(
  title: string,
  cases: Case[],
  worlds: Record<string, World>,
  settings: Settings,
): Promise<void> {
  printHead(`${title}: 20 tasks, ${settings.runs} runs per cell`, [
    "case",
    "world",
    "blocked, %",
    "red, %",
    "trials per task",
  ]);
  for (const [label, cell] of cases) {
    for (const [name, world] of Object.entries(worlds)) {
      const seen = await measure({ name: `${name} ${label}`, world, size: 20, ...cell }, settings);
      const blocks = checked(shown(blocked(seen)), blocked(seen).value <= ALPHA_PERCENT);
      printRow([label, name, blocks, shown(red(seen)), shown(trialsPerTask(seen))]);
    }
  }
}
