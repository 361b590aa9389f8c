import { groupBy } from "../lib/collections.ts";
import { outcomesOf } from "./attempts.ts";
import { RULE } from "./constants.ts";
import type { Attempt } from "./model.ts";

/**
 * Tasks that the candidate never passed and on which the base never reached its checks, each with what stopped it.
 * That does not show that the base fails them too. Arms that both crash from the start have drifted, and are left out.
 */
export function unfinishedOnBase(log: readonly Attempt[]): Map<string, string> {
  const found = new Map<string, string>();
  for (const [task, trials] of groupBy(outcomesOf(log), (trial) => trial.task)) {
    const base = trials.filter(({ arm }) => arm === "baseline");
    const own = trials.filter(({ arm }) => arm === "candidate");
    if (base.length < RULE.task.baseDown || !base.every(isCutShort)) continue;
    if (own.length === 0 || own.some(({ outcome }) => outcome === "pass")) continue;
    const hungInPairs = base.some(({ phase }) => phase === "confirm") && base.every(isTimeout);
    if (hungInPairs || !own.every(isCutShort)) found.set(task, base.map(({ cause }) => cause!).sort()[0]!);
  }
  return found;
}

function isCutShort({ outcome, cause }: Attempt): boolean {
  return outcome === "fail" && Boolean(cause);
}

function isTimeout({ cause = "" }: Attempt): boolean {
  return /\btimed out\b/.test(cause);
}
