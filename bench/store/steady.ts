import { mean } from "../../src/decide/stats/sums.ts";
import { average, checked, printHead, printRow, share, shown } from "../figures.ts";
import type { SimulatedBranch, SimulatedTask } from "./branch.ts";
import { type Sample, TASKS, WORLDS, histories, times } from "./sample.ts";

const MERGES = 100;

/** A hundred harmless merges, and then one that breaks a task. */
export function steady(sample: Sample): void {
  const seen = Object.entries(WORLDS).map(([name, world]) => histories(sample, `steady ${name}`, world, runHistory));
  const row = (title: string, cell: (results: HistoryResult[]) => string): void => printRow([title, ...seen.map(cell)]);
  printHead(`${MERGES} harmless merges, then a broken task`, ["", ...Object.keys(WORLDS)]);
  row("trials per task for a harmless merge (target ≤ 2)", (results) => {
    const figure = average(results.map(({ trials }) => trials));
    return checked(shown(figure), figure.value <= 2);
  });
  row("false breaks in 1,000 records", (results) => shown(average(results.map(({ breaks }) => 1000 * breaks))));
  row("records that exit 1, in 1,000", (results) => shown(average(results.map(({ red }) => 1000 * red))));
  row("stored rate less true rate, in points", (results) => shown(average(results.map(({ bias }) => 100 * bias))));
  row("histories with a false decay warning, % (target < 5)", (results) => {
    const figure = share(results.map(({ decay }) => decay));
    return checked(shown(figure), figure.value < 5);
  });
  row("broken task named by the first record, %", (results) =>
    shown(share(results.map(({ named }) => named[0] === true))),
  );
  row("by the third, %", (results) => shown(share(results.map(({ named }) => named[2] === true))));
}

interface HistoryResult {
  trials: number;
  breaks: number;
  red: number;
  bias: number;
  decay: boolean;
  named: boolean[];
}

function runHistory(branch: SimulatedBranch, tasks: SimulatedTask[]): HistoryResult {
  const records = times(MERGES, () => branch.record(tasks));
  const perRecord = (count: (record: (typeof records)[number]) => number | boolean): number =>
    mean(records.map((record) => Number(count(record)))) ?? 0;
  const { baseline } = branch;
  const errors = tasks.flatMap(({ id, rate }) => {
    const stored = baseline.counts("current", { id, fingerprint: id });
    return stored ? stored.passed / stored.trials - rate : [];
  });
  const victim = tasks.find(({ rate }) => rate >= 0.8)?.id ?? "";
  const broken = tasks.map((task) => (task.id === victim ? { ...task, rate: 0.05 } : task));
  return {
    trials: perRecord(({ run }) => run.spent.trials / TASKS),
    breaks: perRecord(({ run }) => run.arm.tasks.some((task) => task.broken?.foundBy === run.id)),
    red: perRecord(({ decision }) => decision.verdict !== "pass"),
    bias: mean(errors) ?? 0,
    decay: records.some(({ run }) => run.decay !== null),
    named: times(3, () =>
      branch.record(broken).decision.reasons.some(({ kind, task }) => kind === "task" && task === victim),
    ),
  };
}
