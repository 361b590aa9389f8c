import type { Evidence } from "../../grading/evidence.ts";
import { fingerprintOfCheck } from "../../grading/fingerprint.ts";
import { type Check, checkSchema, kindOf, needsWorkspace } from "../../grading/schema.ts";
import type { Suite, Task } from "../../suite/model.ts";

const DEFAULT_CRITERION = "The agent did what it was asked to do, and its answer is true to what it did.";

export interface TraceRubrics {
  /** The suite's task with this prompt, if there is one. */
  taskOf(prompt: string): Task | undefined;
  rubricOf(task: Task | undefined): Check[];
}

/** A trace of one of the suite's tasks gets that task's rubric. Any other gets the rules that all tasks share. */
export function traceRubrics(suite: Suite, criteria: readonly string[]): TraceRubrics {
  const judging = (criterion: string): Check => checkSchema.parse({ judge: criterion });
  const asked = criteria.map(judging);
  const byPrompt = new Map(suite.tasks.toReversed().map((task) => [loosened(task.prompt), task]));
  // With a single prompt, every check would count as shared.
  const [first, ...others] =
    new Set(suite.tasks.map((task) => task.derivedFrom ?? task.id)).size > 1 ? suite.tasks : [];
  const shared = (first?.rubric ?? []).filter(
    (check) =>
      !needsWorkspace(check) &&
      others.every(({ rubric }) => rubric.some((other) => fingerprintOfCheck(other) === fingerprintOfCheck(check))),
  );
  const general = [...shared, ...(asked.length === 0 && suite.judge ? [judging(DEFAULT_CRITERION)] : asked)];
  return {
    taskOf: (prompt) => byPrompt.get(loosened(prompt)),
    rubricOf: (task) => (task ? [...task.rubric, ...asked] : general),
  };
}

/** Leaves out a check on a figure that this trace does not tell. In a trial it would fail, but nobody chose this agent's reporting. */
export async function applicable(rubric: readonly Check[], evidence: Evidence): Promise<Check[]> {
  const kept: Check[] = [];
  for (const check of rubric) {
    const kind = kindOf(check);
    const untold = ["max", "fallback"].includes(kind.key) && (await kind.test(check, evidence)).is === "unknown";
    if (!untold) kept.push(check);
  }
  return kept;
}

function loosened(prompt: string): string {
  return prompt.normalize().replaceAll(/\s+/g, " ").trim();
}
