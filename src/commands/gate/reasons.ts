import { countsByTask } from "../../decide/attempts.ts";
import type { Decision, Reason, Status } from "../../decide/model.ts";
import { bare } from "../../decide/stats/counts.ts";
import { byImportance, verdictOf } from "../../decide/verdict.ts";
import type { Header } from "../../results/model.ts";
import type { BrokenArm } from "../../trial/model.ts";
import type { OpenRun } from "../shared/open-run.ts";

/** A decision that the planner had no part in: every task gets the same status. */
export function decisionOf(run: OpenRun, status: Status, reasons: Reason[]): Decision {
  const counts = countsByTask(run.entries(), "candidate");
  const tasks = run.header.tasks.map(({ id, stored }) => ({
    id,
    status,
    guarded: false,
    stored: stored ? bare(stored) : null,
    baseline: bare(),
    candidate: bare(counts.get(id)),
  }));
  return { verdict: verdictOf(reasons), reasons, tasks, rounds: counts.size > 0 ? 1 : 0 };
}

export function withReasons(decision: Decision, more: Reason[]): Decision {
  const reasons = byImportance([...decision.reasons, ...more]);
  return { ...decision, reasons, verdict: verdictOf(reasons) };
}

export function buildReason({ problem, output, stage }: BrokenArm, verdict: Reason["verdict"]): Reason {
  return { kind: "build", verdict, subject: stage, text: problem, output };
}

export function brokenBase(problem: string, output?: string): Reason {
  return { kind: "base", verdict: "inconclusive", text: `There is no baseline to compare with. ${problem}`, output };
}

/** With `confirm: false` the base never runs, so without stored trials no outcome could decide anything. */
export function nothingStored({ policy, tasks }: Header): Reason | undefined {
  if (policy.confirm || tasks.some(({ stored }) => stored?.trials)) return undefined;
  return brokenBase("Nothing is stored, and `confirm: false` never runs the base. Run `record` on it.");
}

export const NEW_SUITE: Reason = {
  kind: "new-suite",
  verdict: "skipped",
  text: "The suite is new, so there is nothing to compare it with. It gates from the next change on.",
};

export function unchanged(ignored: number): Reason {
  const why =
    ignored === 0 ? "" : `: ${ignored === 1 ? "the one changed file is" : `all ${ignored} changed files are`} ignored`;
  return { kind: "unchanged", verdict: "skipped", text: `The baseline and the candidate are the same${why}.` };
}
