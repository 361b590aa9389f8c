import type { ArmCard, Cell, ArmComparison, ScorecardData, TaskRow } from "./model.ts";

const GATE_LABELS = new Map([
  ["baseline", "base"],
  ["candidate", "this change"],
]);

/** It has the arms `baseline` and `candidate`. */
export function isPaired({ kind }: Pick<ScorecardData, "kind">): boolean {
  return kind === "gate" || kind === "compare";
}

/** Its trials were read from files, and ran at some other time. */
export function isImported({ kind }: Pick<ScorecardData, "kind">): boolean {
  return kind === "table" || kind === "compare";
}

/** Too many to give each comparison its own sentence. */
export function hasManyArms({ arms }: ScorecardData): boolean {
  return arms.length > 3;
}

/** The arm that the scorecard is about: the candidate, the recorded treatment, or else the best one. */
export function leadArm(card: ScorecardData): ArmCard | undefined {
  if (isPaired(card)) return armNamed(card, "candidate");
  return card.kind === "record" ? card.arms[0] : ranked(card.arms)[0];
}

/** Where the lead arm's cell is in a task's row. */
export function leadIndex(card: ScorecardData): number {
  const lead = leadArm(card);
  return lead ? card.arms.indexOf(lead) : -1;
}

export function armsInOrder(card: ScorecardData): ArmCard[] {
  return isPaired(card) ? card.arms : ranked(card.arms);
}

/** A gate's control decides nothing, so it has no column among the tasks. */
export function hasColumn(card: ScorecardData, { name }: ArmCard): boolean {
  return !isPaired(card) || name !== "control";
}

/** By pass rate, and among equals the cheapest first. */
export function ranked(arms: ArmCard[]): ArmCard[] {
  const rate = ({ figures }: ArmCard): number => figures.passRate?.value ?? -1;
  const cost = ({ figures }: ArmCard): number => figures.costUsd?.value ?? Number.MAX_VALUE;
  return arms.toSorted((a, b) => (sameRate(rate(a), rate(b)) ? cost(a) - cost(b) : rate(b) - rate(a)));
}

/** Their pass rates are then not of the same tasks, and a ranking needs their task counts. */
export function haveDifferentTasks(card: ScorecardData): boolean {
  const scored = card.arms.flatMap(({ tasks }, index) => (tasks > 0 ? index : []));
  return !isPaired(card) && card.tasks.some(({ cells }) => new Set(scored.map((at) => !cells[at]?.sample)).size > 1);
}

/** Sums in another order differ in their last digits. */
export function sameRate(a: number, b: number): boolean {
  return Math.abs(a - b) < 1e-9;
}

/** A new task has no baseline, so a pass says nothing of it. */
export function comparedTasks({ tasks }: ScorecardData): TaskRow[] {
  return tasks.filter(({ status }) => status !== "new");
}

export function armNamed(card: ScorecardData, name: string): ArmCard | undefined {
  return card.arms.find((arm) => arm.name === name);
}

export function cellIn(card: ScorecardData, task: TaskRow, arm: string | undefined): Cell | undefined {
  return task.cells[card.arms.findIndex(({ name }) => name === arm)];
}

export function comparisonOf(card: ScorecardData, arm: string, against?: string): ArmComparison | undefined {
  return card.comparisons.find((each) => each.arm === arm && (against === undefined || each.against === against));
}

/** What people read for an arm's name. */
export function labelOf(card: ScorecardData, name: string): string {
  if (!isPaired(card)) return name;
  const treatment = armNamed(card, name)?.treatment ?? name;
  const label = (card.kind === "gate" && GATE_LABELS.get(name)) || name;
  const alike = name !== "control" && armNamed(card, "baseline")?.treatment === armNamed(card, "candidate")?.treatment;
  return alike || treatment === name ? label : `${label} (${treatment})`;
}
