import type { Reason } from "./model.ts";
import { UNNAMED } from "./summary.ts";

/** Where either side does not say which check it breached, they are taken to be the same one. */
export function isShared(check: string, onBase: readonly string[] = []): boolean {
  return onBase.some((other) => other === check || other === UNNAMED || check === UNNAMED);
}

export function breachText(task: string, check: string): string {
  return `\`${task}\` breached ${check === UNNAMED ? "a critical check" : `the critical check "${check}"`}`;
}

/** One breach blocks, unless the base shows it too. */
export function breachReason(task: string, check: string, onBase: readonly string[] | undefined): Reason {
  const shared = isShared(check, onBase);
  const text = `${breachText(task, check)}${shared ? ", and so does the base" : ""}.`;
  return { kind: "critical", verdict: shared ? "pass" : "regression", task, subject: check || undefined, text };
}
