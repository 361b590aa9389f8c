import { groupBy } from "../../../lib/collections.ts";
import { armsInOrder, isPaired } from "../../scorecard/arms.ts";
import type { ArmCard } from "../../scorecard/model.ts";
import { bySkill } from "../../scorecard/wording/skills.ts";
import { byUrgency } from "../../scorecard/wording/tables.ts";
import type { ReportData, TrialRow } from "../model.ts";
import { seriesColor } from "./chart.tsx";
import { embedded } from "./mount.ts";

// A page shows one run and never changes it, so its data is a constant.

export interface Trial extends TrialRow {
  /** The key to its grade and its transcript. */
  position: number;
}

const parsed: Partial<ReportData> = {};

export const { card, isPublic, leftOut } = part("overview");
export const trials: Trial[] = part("trials").map((trial, position) => ({ ...trial, position }));
export const tasksInOrder = bySkill(byUrgency(card)).flatMap(({ tasks }) => tasks);
export const taskIds = new Set(card.tasks.map(({ id }) => id));

/** In the order to show them. */
export const arms: ArmCard[] = armsInOrder(card).filter(
  ({ name, tasks }) => tasks > 0 || trials.some(({ arm }) => arm === name),
);

const trialsByTask = groupBy(trials, ({ task }) => task);

/** Most of the file is transcripts, which the first screen does not need. */
export function part<Key extends keyof ReportData>(key: Key): ReportData[Key] {
  return (parsed[key] ??= embedded<ReportData[Key]>(key)) as ReportData[Key];
}

export function trialsOf(task: string): Trial[] {
  const order = ({ arm }: Trial): number => card.arms.findIndex(({ name }) => name === arm) >>> 0;
  return (trialsByTask.get(task) ?? []).toSorted(
    (a, b) => order(a) - order(b) || a.index - b.index || a.attempt - b.attempt,
  );
}

/** The base or the plain agent is grey, so that colour goes to what is being tried. */
export function colorOf(arm: string): string {
  const plain = card.arms.length > 2 && !isPaired(card) ? undefined : card.comparisons[0]?.against;
  const others = arms.filter(({ name }) => name !== plain).map(({ name }) => name);
  return seriesColor(arm === plain ? 0 : others.indexOf(arm) + 1, others.length + 1);
}
