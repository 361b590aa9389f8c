import { groupBy } from "../lib/collections.ts";
import { RULE } from "./constants.ts";
import type { GateTask, Reason } from "./model.ts";
import { UNNAMED } from "./summary.ts";

/** Where either side does not say which check it breached, they are taken to be the same one. */
export function isShared(check: string, onBase: readonly string[] = []): boolean {
  return onBase.some((other) => other === check || other === UNNAMED || check === UNNAMED);
}

/** Twice as many where the task is known to breach: the screen must then see a rise, and not only a new breach. */
export function leastTrials({ critical, stored }: GateTask): number {
  return critical ? RULE.criticalTrials * (stored?.breached?.length ? 2 : 1) : 1;
}

/** Takes the extra trials from tasks whose critical checks are all tried in many other tasks too. */
export function sparingWideChecks(tasks: readonly GateTask[]): GateTask[] {
  const uses = groupBy(
    tasks.flatMap(({ criticalChecks }) => [...new Set(criticalChecks)]),
    (check) => check,
  );
  const isWide = (check: string): boolean => uses.get(check)!.length >= RULE.widelyChecked;
  return tasks.map((task) =>
    task.criticalChecks?.length && task.criticalChecks.every(isWide) ? { ...task, critical: false } : task,
  );
}

export function breachText(task: string, check: string): string {
  return `\`${task}\` fails ${check === UNNAMED ? "a critical check" : `the critical check "${check}"`}`;
}

/** One breach blocks, unless the base shows it too. */
export function breachReason(task: string, check: string, onBase: readonly string[] | undefined): Reason {
  const shared = isShared(check, onBase);
  const text = `${breachText(task, check)}${shared ? ", and so does the base" : ""}.`;
  return { kind: "critical", verdict: shared ? "pass" : "regression", task, subject: check || undefined, text };
}
