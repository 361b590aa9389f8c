import XMLBuilder from "fast-xml-builder";
import type { Reason } from "../../decide/model.ts";
import { sum } from "../../decide/stats/sums.ts";
import { unaccepted } from "../../decide/verdict.ts";
import { known, groupBy } from "../../lib/collections.ts";
import { oneLine, printable } from "../../lib/text/escape.ts";
import { fraction } from "../../lib/text/format.ts";
import { cellIn, labelOf, leadArm } from "./arms.ts";
import { plainText } from "./document.ts";
import { STATUS_WORDS } from "./metrics.ts";
import type { ArmCard, Cell, Scorecard, TaskRow } from "./model.ts";
import { failureWords } from "./wording/tables.ts";

interface Case {
  name: string;
  file?: string | null;
  seconds?: number | null;
  problem?: { element: "failure" | "error" | "skipped"; type?: string; message: string; output?: string };
  out?: string;
}

/** With a verdict, only what blocks is a failure. Without one, each arm is a suite and any failed trial is. */
export function renderJunit(card: Scorecard): string {
  const suites =
    card.verdict === null
      ? card.arms.map((arm) => suiteOf(`${card.suite.name}.${arm.name}`, scoredCases(card, arm)))
      : [suiteOf(card.suite.name, decidedCases(card))];
  const total = (key: "@tests" | "@failures" | "@errors"): number => sum(suites.map((suite) => Number(suite[key])));
  const builder = new XMLBuilder({
    ignoreAttributes: false,
    attributeNamePrefix: "@",
    format: true,
    suppressEmptyNode: true,
    suppressBooleanAttributes: false,
  });
  return builder.build({
    "?xml": { "@version": "1.0", "@encoding": "UTF-8" },
    testsuites: {
      "@name": "benchgate",
      "@tests": total("@tests"),
      "@failures": total("@failures"),
      "@errors": total("@errors"),
      "@time": card.spent.seconds?.toFixed(3),
      testsuite: suites,
    },
  });
}

function decidedCases(card: Scorecard): Case[] {
  const deciding = unaccepted(card.reasons, "regression", "inconclusive", "skipped");
  const byTask = groupBy(deciding, ({ task }) => task);
  const lead = leadArm(card)?.name;
  const tasks = card.tasks.map((task) => {
    const cell = cellIn(card, task, lead);
    const counts = card.arms.map(({ name }) => `${labelOf(card, name)} ${fraction(cellIn(card, task, name))}`);
    const status = task.status && `${task.status} (${STATUS_WORDS[task.status].meaning})`;
    const out = known([status, `stored ${fraction(task.stored)}`, ...counts]).join(", ");
    return { ...caseOf(task, cell), problem: decidedProblem(card, task, cell, byTask.get(task.id) ?? []), out };
  });
  const ids = new Set(card.tasks.map(({ id }) => id));
  const others = deciding
    .filter(({ task }) => task === undefined || !ids.has(task))
    .map((reason) => ({ name: `[${known([reason.kind, reason.subject]).join(" ")}]`, problem: problemOf(reason) }));
  return [...others, ...tasks];
}

function decidedProblem(card: Scorecard, task: TaskRow, cell: Cell | undefined, reasons: Reason[]): Case["problem"] {
  const reason = reasons.find(({ verdict }) => verdict === "regression") ?? reasons[0];
  if (reason) return { ...problemOf(reason), output: reason.output ?? outputOf(cell) };
  if (task.status === "undecided" && card.verdict === "inconclusive") {
    return { element: "error", type: "undecided", message: STATUS_WORDS.undecided.meaning, output: outputOf(cell) };
  }
  if (task.replayed) return undefined;
  if (!cell?.trials) return { element: "skipped", message: "no trial ended in a pass or a fail" };
  // It does not block, but to list it as passing would be untrue.
  const isOpen = task.status === "regressed" || task.status === "undecided";
  return cell.passed === 0 || isOpen ? { element: "skipped", message: `${task.status}: does not block` } : undefined;
}

function problemOf({ verdict, kind, text, output }: Reason): NonNullable<Case["problem"]> {
  const element = verdict === "regression" ? "failure" : verdict === "inconclusive" ? "error" : "skipped";
  return { element, type: element === "skipped" ? undefined : kind, message: text, output };
}

function scoredCases(card: Scorecard, arm: ArmCard): Case[] {
  const floors = card.certificates
    .filter((certificate) => certificate.arm === arm.name)
    .map(({ floor, met }): Case => {
      return { name: `[floor ${floor}]`, problem: met ? undefined : { element: "failure", message: "not certified" } };
    });
  const tasks = card.tasks.map((task) => {
    const cell = cellIn(card, task, arm.name);
    return { ...caseOf(task, cell), problem: scoredProblem(cell), out: `passed ${fraction(cell)}` };
  });
  return [...floors, ...tasks];
}

function scoredProblem(cell: Cell | undefined): Case["problem"] {
  if (!cell || cell.trials + cell.errors === 0) return { element: "skipped", message: "not run" };
  if (cell.trials === 0)
    return { element: "error", message: "every attempt ended in an error", output: outputOf(cell) };
  if (cell.passed === cell.trials) return undefined;
  const why = cell.failure ? `: ${plainText(failureWords(cell.failure))}` : "";
  return { element: "failure", message: `passed ${fraction(cell)}${why}`, output: outputOf(cell) };
}

function caseOf({ id, file }: TaskRow, cell: Cell | undefined): Case {
  return { name: id, file, seconds: cell?.sample?.seconds };
}

function outputOf(cell: Cell | undefined): string | undefined {
  return cell?.failure ? known([cell.failure.check, cell.failure.output]).join("\n") : undefined;
}

function suiteOf(name: string, cases: Case[]): Record<string, unknown> {
  const count = (element: string): number => cases.filter(({ problem }) => problem?.element === element).length;
  return {
    "@name": oneLine(name),
    "@tests": cases.length,
    "@failures": count("failure"),
    "@errors": count("error"),
    "@skipped": count("skipped"),
    testcase: cases.map(({ name: id, file, seconds, problem, out }) => ({
      "@name": oneLine(id),
      "@classname": oneLine(name),
      "@file": file ? oneLine(file) : undefined,
      "@time": seconds?.toFixed(3),
      ...(problem && {
        [problem.element]: {
          "@type": problem.type && oneLine(problem.type),
          "@message": oneLine(problem.message),
          "#text": printable(problem.output ?? ""),
        },
      }),
      "system-out": out && oneLine(out),
    })),
  };
}
