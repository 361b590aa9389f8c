import { outcomesOf } from "../decide/attempts.ts";
import { breachText } from "../decide/critical-checks.ts";
import { canBlockAlone, isGuarded } from "../decide/guarded.ts";
import type { Counts, Decision, Reason, Status, Stored, TaskDecision } from "../decide/model.ts";
import { fell } from "../decide/plans/record.ts";
import { causeOf, listTasks, passCount } from "../decide/reasons/text.ts";
import { bare } from "../decide/stats/counts.ts";
import { verdictOf } from "../decide/verdict.ts";
import { type Recording, seenOf } from "./advance.ts";
import { describeBreak, describeDecay } from "./alerts.ts";
import { accepts } from "./baseline.ts";
import type { StoredRun, StoredTask } from "./format.ts";
import type { Position } from "./position.ts";

export interface RecordVerdict {
  decision: Decision;
  /** Set for an outage and for a collapse, either of which would leave the gate with no usable baseline. */
  excluded: StoredRun["excluded"];
}

interface Row {
  task: StoredTask;
  was: Stored | undefined;
  status: Status;
}

const NOTHING_GUARDED = "No task passes reliably, so the gate cannot detect a break in any of them.";
const BUDGETS = { costUsd: "dollars", trials: "trials", time: "time" } as const;

/** What a recorded run has to say, and whether it belongs in the baseline. */
export function findingsOf(run: StoredRun, { past }: Position, recording: Recording): RecordVerdict {
  const notRun = new Set(recording.undone);
  const rows = run.arm.tasks.map((task): Row => {
    const was = past.of(run.arm.treatment, task);
    return { task, was, status: statusOf(run, task, was, notRun.has(task.id)) };
  });
  const stored = new Map(recording.header.tasks.map((task) => [task.id, task.stored]));
  const tasks = rows.map((row, at) => ({
    ...decisionOf(row, stored.get(row.task.id)),
    ...(recording.header.tasks[at]?.replay?.result === "cleared" && { replayed: true }),
  }));
  const down = outage(rows, recording);
  const fallen = rows.filter(({ task, status }) => task.broken?.foundBy === run.id || status === "suspect");
  const refusal = down ?? collapse(fallen.length, rows);
  const excluded: StoredRun["excluded"] = down
    ? { why: "outage", tasks: [] }
    : refusal && { why: "collapse", tasks: fallen.map(({ task }) => task.id) };
  const reasons = [
    ...(refusal ? [refusal] : []),
    ...rows.flatMap((row) => breakReason(run, row, refusal === undefined)),
    ...(refusal || run.late || tasks.some(({ guarded }) => guarded) ? [] : [remark("unguarded", NOTHING_GUARDED)]),
    ...(refusal || notRun.size === 0 ? [] : [unfinished([...notRun], recording)]),
    ...run.arm.tasks.flatMap((task) => breachRemarks(task, run.branch)),
    ...driftReasons(run),
    ...(run.decay ? [remark("decay", describeDecay(run.decay, run.branch))] : []),
    ...(run.late
      ? [
          remark(
            "late",
            "A newer commit is already stored, so this run is added to the history but not to the baseline.",
          ),
        ]
      : []),
    ...(refusal || run.late ? [] : rows.flatMap((row) => changeRemark(run, row, past.broken.has(row.task.id)))),
  ];
  const rounds = rows.reduce((most, { task }) => Math.max(most, roundsOf(run, task)), 1);
  return { excluded, decision: { verdict: verdictOf(reasons), reasons, tasks, rounds } };
}

function statusOf(run: StoredRun, task: StoredTask, was: Stored | undefined, isUnfinished: boolean): Status {
  if (task.broken) return "regressed";
  if (isUnfinished) return "undecided";
  if (!was) return "new";
  const changed = task.since === run.id && !accepts(run.accepted, task.id);
  if (changed && !fell(was, seenOf(task)) && isGuarded(task.kept)) return "improved";
  if (changed && isGuarded(was) && !isGuarded(task.kept)) return "suspect";
  return canBlockAlone(task.since === run.id ? keptOf(task) : was) ? "ok" : "unguarded";
}

function keptOf({ kept, means }: StoredTask): Stored {
  return { ...kept, score: means.score };
}

/** Extra trials run one at a time, but for those that refill a changed task's window. */
function roundsOf(run: StoredRun, { extra, kept, since }: StoredTask): number {
  return 1 + extra.trials - (since === run.id ? kept.trials - 1 : 0);
}

function decisionOf({ task, was, status }: Row, stored: Counts | undefined): TaskDecision {
  return {
    id: task.id,
    status,
    guarded: canBlockAlone(!was || status === "improved" ? keptOf(task) : was),
    stored: task.broken?.was ?? (stored ? bare(stored) : null),
    baseline: bare(),
    candidate: seenOf(task),
  };
}

function outage(rows: readonly Row[], recording: Recording): Reason | undefined {
  const cleared = new Set(
    recording.header.tasks.filter(({ replay }) => replay?.result === "cleared").map(({ id }) => id),
  );
  const live = rows.filter(({ task }) => !cleared.has(task.id));
  if (live.length === 0) return undefined;
  const silent = live.filter(({ task }) => task.planned.trials === 0).map(({ task }) => task.id);
  if (silent.length * 2 >= live.length) {
    const reason = unfinished(silent, recording);
    return { ...reason, text: `The baseline was not updated. ${reason.text}` };
  }
  const trials = outcomesOf(recording.trials).filter(({ arm }) => arm === recording.arm);
  const crashed = trials.every(({ outcome, cause, checks }) => outcome === "fail" && cause && checks !== undefined);
  if (!crashed || recording.accepted?.all || rows.some(({ was }) => isGuarded(was))) return undefined;
  const text = `The baseline was not updated: the agent failed every trial before any check${causeOf(trials[0]?.cause)}.`;
  return { kind: "errors", verdict: "inconclusive", text };
}

function unfinished(tasks: readonly string[], { trials, arm, stop }: Recording): Reason {
  const which = listTasks(tasks.map((id) => ({ id })));
  if (stop) {
    const text = `The budget of ${BUDGETS[stop]} ran out with ${which} unfinished. Raise gate.budget and add --resume.`;
    return { kind: "budget", verdict: "inconclusive", text };
  }
  const cause = trials.findLast((trial) => trial.arm === arm && trial.outcome === "error")?.cause;
  return {
    kind: "errors",
    verdict: "inconclusive",
    text: `Errors left ${which} unfinished${causeOf(cause)}.`,
  };
}

function collapse(fallen: number, rows: readonly Row[]): Reason | undefined {
  const guarded = rows.filter(({ was }) => isGuarded(was)).length;
  const most = fallen * 2 > rows.length || fallen === guarded;
  if (fallen < 2 || !most) return undefined;
  const text = `${fallen} of ${rows.length} tasks broke at once, so the baseline was not updated. If that is intended, record again with \`--accept-all\`.`;
  return { kind: "suite", verdict: "regression", text };
}

function breakReason(run: StoredRun, { task }: Row, stored: boolean): Reason[] {
  if (!task.broken) return [];
  const { was, foundBy } = task.broken;
  const text =
    foundBy === run.id
      ? `${listTasks([task])} has broken on ${run.branch}: it passed ${passCount(seenOf(task))}, against ${passCount(was)} before.`
      : describeBreak(task.id, task.broken, run.branch);
  const advice = stored ? " If that is intended, record with `--accept`." : "";
  return [{ kind: "task", verdict: "regression", task: task.id, text: text + advice }];
}

function breachRemarks({ id, breached }: StoredTask, branch: string): Reason[] {
  return breached.map((check) => ({
    ...remark("critical", `${breachText(id, check)} on ${branch}.`, id),
    subject: check || undefined,
  }));
}

/** They decide nothing. The Action keeps an issue open for as long as a run has any. */
function driftReasons({ arm, decay, branch }: StoredRun): Reason[] {
  return [
    ...arm.tasks.flatMap(({ id, broken }) =>
      broken?.drift ? remark("drift", describeBreak(id, broken, branch), id) : [],
    ),
    ...(decay?.drift ? [remark("drift", describeDecay(decay, branch))] : []),
  ];
}

function changeRemark(run: StoredRun, { task, status }: Row, wasBroken: boolean): Reason[] {
  const { id, kept } = task;
  const now = `it now passes ${passCount(kept)}`;
  if (run.accepted?.tasks.includes(id)) return [remark("accepted", `${listTasks([task])} was accepted: ${now}.`, id)];
  if (wasBroken && !task.broken && !run.accepted?.all)
    return [remark("mended", `${listTasks([task])} is fixed: ${now}.`, id)];
  return status === "suspect"
    ? [remark("unguarded", `${listTasks([task])} fails too often for the gate to detect a break any more: ${now}.`, id)]
    : [];
}

function remark(kind: string, text: string, task?: string): Reason {
  return { kind, verdict: "pass", text, ...(task === undefined ? {} : { task }) };
}
