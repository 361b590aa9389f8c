import type { Decision, Reason } from "./model.ts";
import { unaccepted, verdictOf } from "./verdict.ts";

/** What is under test. It is the same while either part is: others' merges change only the fingerprint. */
export interface Candidate {
  fingerprint: string | null;
  /** The change's own last commit. */
  commit: string;
}

/** Something that blocks, in a form that the next run can recognise. */
export interface BlockingFinding {
  kind: string;
  task?: string;
  subject?: string;
  /** Where set, accepting it applies to this candidate only. */
  only?: Candidate;
}

/** The accept label, while it is on. */
export interface Label {
  /** Names the moment it was set, so that setting it again is told from leaving it on. Null where unknown. */
  setting: number | null;
  by: string;
}

/** What one scorecard leaves for the next run to know. It holds no times, so no two clocks need agree. */
export interface AcceptState {
  /** The label's state when the scorecard was posted. */
  label: Label | null;
  shown: BlockingFinding[];
  /** What that label covered. */
  accepted: BlockingFinding[];
}

export const EMPTY_ACCEPT_STATE: AcceptState = { label: null, shown: [], accepted: [] };

/** A run that errors or the budget cut short has tested too little to be accepted. A broken base can be, and so can trials that disagree. */
export function isAcceptable(reason: Reason): boolean {
  return (
    reason.verdict === "regression" ||
    (reason.verdict === "inconclusive" && ["base", "contradiction"].includes(reason.kind))
  );
}

/** What `--accept` takes besides a task's id: everything, or the findings of one kind that name no task. */
export const ACCEPT_KEYWORDS = ["all", "base", "suite", "floor", "efficiency", "errors", "build"];

/** What `--accept` needs for all that blocks. None where something that blocks cannot be accepted. */
export function namesToAccept(reasons: readonly Reason[]): string[] {
  const blocking = unaccepted(reasons, "regression", "inconclusive");
  if (!blocking.every(isAcceptable)) return [];
  return [...new Set(blocking.map(({ task, kind }) => task ?? (ACCEPT_KEYWORDS.includes(kind) ? kind : "all")))];
}

/** The decision with the findings that these task ids and keywords name marked as accepted. */
export function acceptNamed(decision: Decision, names: readonly string[], by: string): Decision {
  // A task that happens to be called `all` or `build` means that task alone.
  const keywords = names.filter((name) => !decision.tasks.some(({ id }) => id === name));
  const isNamed = ({ task, kind }: Reason): boolean =>
    keywords.includes("all") || (task === undefined ? keywords.includes(kind) : names.includes(task));
  const reasons = decision.reasons.map((reason) =>
    isAcceptable(reason) && isNamed(reason) ? { ...reason, acceptedBy: by } : reason,
  );
  return { ...decision, reasons, verdict: verdictOf(reasons) };
}

/** The decision with the reasons that the label covers marked, and the verdict that the others call for. */
export function accept(decision: Decision, state: AcceptState, label: Label | null, candidate: Candidate): Decision {
  const covered = new Set(coveredBy(label, state).filter(holdsFor(candidate)).map(keyOf));
  const reasons = decision.reasons.map(({ acceptedBy: _earlier, ...reason }) =>
    label && isAcceptable(reason) && covered.has(keyOf(reason)) ? { ...reason, acceptedBy: label.by } : reason,
  );
  return { ...decision, reasons, verdict: verdictOf(reasons) };
}

/** The state to leave with the scorecard of this decision. */
export function nextAcceptState(
  decision: Decision,
  state: AcceptState,
  label: Label | null,
  candidate: Candidate,
): AcceptState {
  return { label, shown: findingsOf(decision, candidate), accepted: coveredBy(label, state) };
}

/** A label set since the last scorecard covers what that showed. One left on covers what it did before. */
export function coveredBy(label: Label | null, state: AcceptState): BlockingFinding[] {
  if (!label) return [];
  const [before, now] = [state.label?.setting ?? null, label.setting];
  const setSince = !state.label || (before !== null && now !== null && before !== now);
  return setSince ? state.shown : state.accepted;
}

export function holdsFor(candidate: Candidate): (finding: BlockingFinding) => boolean {
  return ({ only }) =>
    !only ||
    only.commit === candidate.commit ||
    (only.fingerprint !== null && only.fingerprint === candidate.fingerprint);
}

function findingsOf({ reasons, tasks }: Decision, only: Candidate): BlockingFinding[] {
  // What names no task could hide any later harm, so it lapses with the candidate.
  const findings = reasons
    .filter(isAcceptable)
    .map(({ kind, task, subject }): BlockingFinding =>
      task === undefined ? { kind, subject, only } : { kind, task, subject },
    );
  if (!findings.some(({ kind }) => kind === "suite")) return findings;
  // A broad drop's suspects are part of it, and the merge queue's fresh trials may prove any of them.
  const suspects = tasks.filter(({ status }) => status === "suspect");
  return [...findings, ...suspects.map(({ id }) => ({ kind: "task", task: id, only }))];
}

function keyOf({ kind, task, subject }: BlockingFinding): string {
  return JSON.stringify([kind, task, subject]);
}
