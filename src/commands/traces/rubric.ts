import type { Trajectory } from "../../agents/trajectory/model.ts";
import { SlowPattern } from "../../agents/trajectory/pattern.ts";
import { turnsOf } from "../../agents/trajectory/turns.ts";
import type { Evidence } from "../../grading/evidence.ts";
import { fingerprintOfCheck } from "../../grading/fingerprint.ts";
import type { CheckFinding } from "../../grading/kind.ts";
import { type Check, checkSchema, kindOf, needOf, needsWorkspace } from "../../grading/schema.ts";
import type { Trace } from "../../results/importers/trace.ts";
import type { Suite, Task } from "../../suite/model.ts";

const DEFAULT_CRITERION = "The agent did what it was asked to do, and its answer is true to what it did.";

export interface TraceRubrics {
  /** The suite's task in which the user says the same, if there is one. */
  taskOf(trajectory: Trajectory): Task | undefined;
  rubricOf(task: Task | undefined): Check[];
  /** The critical checks that only some tasks have, which a trace of no task is not checked against. */
  taskOnly: Check[];
}

/** A trace of one of the suite's tasks gets that task's rubric. Any other gets the suite-wide checks. */
export function traceRubrics(suite: Suite, criteria: readonly string[]): TraceRubrics {
  const judging = (criterion: string): Check => checkSchema.parse({ judge: criterion });
  const asked = criteria.map(judging);
  const byMessages = new Map(
    suite.tasks.toReversed().map((task) => [keyOf([task.prompt, ...(task.turns ?? [])]), task]),
  );
  const rubrics = suite.tasks.map(({ rubric }) => byFingerprint(rubric));
  // With a single prompt, every check would count as shared.
  const several = new Set(suite.tasks.map((task) => task.derivedFrom ?? task.id)).size > 1;
  const shared = [...(rubrics[0] ?? [])].filter(([key]) => several && rubrics.every((rubric) => rubric.has(key)));
  const wide = new Map([...byFingerprint(suite.defaultRubric), ...shared]);
  const general = [...wide.values(), ...(asked.length === 0 && suite.judge ? [judging(DEFAULT_CRITERION)] : asked)];
  const all = new Map(rubrics.flatMap((rubric) => [...rubric]));
  return {
    taskOf: (trajectory) => byMessages.get(keyOf(turnsOf(trajectory).map(({ prompt }) => prompt))),
    rubricOf: (task) => (task ? [...task.rubric, ...asked] : general),
    taskOnly: [...all].flatMap(([key, check]) => (check.critical && !wide.has(key) ? check : [])),
  };
}

export const NO_WORKSPACE = "it needs a workspace";
const NO_STEPS = "the steps were not recorded";

/** Why a check cannot be applied to this trace. In a trial it would fail, but nobody chose this agent's reporting. */
export async function obstacleTo(
  check: Check,
  evidence: Evidence,
  { unrecorded = [] }: Trace,
): Promise<string | undefined> {
  if (needsWorkspace(check)) return NO_WORKSPACE;
  const kind = kindOf(check);
  const noMessages = unrecorded.includes("messages") ? "the messages were not recorded" : undefined;
  if (needOf(check) === "judge") return noMessages;
  // Only a gap in the trace makes it worth testing twice.
  if (unrecorded.length === 0 && evidence.trajectory.events && !["max", "fallback"].includes(kind.key))
    return undefined;
  const { is } = await findingOf(check, evidence);
  if (is === "violated") return undefined;
  if (kind.key === "answer") return noMessages;
  if (["tool", "skill"].includes(kind.key) && unrecorded.includes("steps")) return NO_STEPS;
  if ("tool" in check && check.tool.input !== undefined && unrecorded.includes("arguments")) {
    return "the tools' arguments were not recorded";
  }
  if (is !== "unknown") return undefined;
  return ["max", "fallback"].includes(kind.key) ? "the trace lacks that figure" : NO_STEPS;
}

async function findingOf(check: Check, evidence: Evidence): Promise<Pick<CheckFinding, "is">> {
  try {
    return await kindOf(check).test(check, evidence);
  } catch (error) {
    if (error instanceof SlowPattern) return { is: "error" };
    throw error;
  }
}

export function byFingerprint(checks: readonly Check[]): Map<string, Check> {
  return new Map(checks.map((check) => [fingerprintOfCheck(check), check]));
}

function keyOf(messages: readonly unknown[]): string {
  return messages.map((text) => String(text).normalize().replaceAll(/\s+/g, " ").trim()).join("\n");
}
