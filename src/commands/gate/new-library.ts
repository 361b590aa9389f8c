import { covers } from "../../decide/floors.ts";
// The base's library decides, so that a change cannot weaken its tasks. But a change to it can break them too.
import type { Attempt, Decision, LogEntry, Reason, TrialRequest } from "../../decide/model.ts";
import type { Policy } from "../../decide/policy.ts";
import { listTasks } from "../../decide/reasons/text.ts";
import type { TrialReport } from "../../results/model.ts";
import { runGate } from "../../scheduler/run-gate.ts";
import type { OpenRun } from "../shared/open-run.ts";
import { type PreparedArms, prepareOrReuse } from "../shared/prepare-arms.ts";
import type { RunContext } from "../shared/run-context.ts";
import { buildReason, withReasons } from "./reasons.ts";
import type { GateSetup } from "./setup.ts";

/** What the log calls the arms of this second comparison. */
const LOGGED_AS: Record<string, string> = { baseline: "preview-baseline", candidate: "preview" };
const IN_NEW_FORM = "With this change's library";

/** Two comparisons share the ceiling on false blocks. */
export function policyOfEach(policy: Policy, { inNewLibrary }: GateSetup): Policy {
  return inNewLibrary.length > 0 ? { ...policy, alpha: policy.alpha / 2 } : policy;
}

/** Compares the base with the candidate in its own library, on the tasks that differ in nothing else. */
export async function withNewLibrary(
  context: RunContext,
  run: OpenRun,
  setup: GateSetup,
  built: PreparedArms,
  old: Decision,
): Promise<Decision> {
  if (setup.inNewLibrary.length === 0 || !setup.preview || run.header.shard) return old;
  const prepared = await prepareOrReuse(context, setup.preview, setup.headArm, built);
  const broken = prepared.broken.get("candidate");
  if (broken) return withReasons(old, [buildReason(broken, broken.temporary ? "inconclusive" : "regression")]);

  const ids = new Set(setup.inNewLibrary);
  const ran = new Map(old.tasks.map(({ id, baseline }) => [id, baseline]));
  const tasks = run.header.tasks
    .filter(({ id }) => ids.has(id))
    .map((task) => ({ ...task, stored: task.stored ?? ran.get(task.id) }));
  const { floors, ...policy } = policyOfEach(run.header.policy, setup);
  const runner = run.on(prepared);
  const logged = <Key extends { arm: string }>(key: Key): Key => ({ ...key, arm: LOGGED_AS[key.arm]! });
  const fresh = await runGate<TrialReport>({
    ...runner,
    tasks,
    policy: {
      ...policy,
      floors: floors.filter((floor) => tasks.some((task) => covers(floor, task))),
      budget: run.budget(),
    },
    log: runner.log?.map(asPlanned),
    onTrial: (attempt: Attempt<TrialReport>) => runner.onTrial?.(logged(attempt)),
    runTrial: (request: TrialRequest) =>
      request.arm === "baseline" ? built.runTrial(logged(request), "baseline") : prepared.runTrial(logged(request)),
  });
  return joined(old, fresh);
}

/** The other trials stay, under names that the planner does not know, so that the budget counts them. */
function asPlanned(entry: LogEntry<TrialReport>): LogEntry<TrialReport> {
  if (!("arm" in entry)) return entry;
  const arm = Object.keys(LOGGED_AS).find((name) => LOGGED_AS[name] === entry.arm);
  return { ...entry, arm: arm ?? `first-${entry.arm}` };
}

function joined(old: Decision, fresh: Decision): Decision {
  const inNewForm = new Map(fresh.tasks.map((task) => [task.id, task]));
  const migrated = old.tasks.filter(({ id, status }) => status === "regressed" && inNewForm.get(id)?.status === "ok");
  const keyOf = ({ kind, verdict, task, subject }: Reason): string => JSON.stringify([kind, verdict, task, subject]);
  const said = new Set(old.reasons.map(keyOf));
  const added = fresh.reasons
    .filter((reason) => reason.verdict !== "pass" && !said.has(keyOf(reason)))
    .map((reason) => ({
      ...reason,
      kind: reason.kind === "task" ? "library" : reason.kind,
      text: `${IN_NEW_FORM}, ${reason.text.replace(/^./, (first) => first.toLowerCase()).replace(" with this change,", ",")}`,
    }));
  if (migrated.length > 0) {
    const text = `With this change, ${listTasks(migrated)} failed in the base's library and passed in the new one. If the code and the library are meant to change together, as in a migration, accept it with the label or \`--accept\`.`;
    added.push({ kind: "migration", verdict: "pass", text });
  }
  const tasks = old.tasks.map((task) => {
    const other = inNewForm.get(task.id);
    const isWorse = other?.status === "regressed" || other?.status === "undecided";
    return isWorse && task.status !== "regressed" ? { ...other, stored: task.stored } : task;
  });
  return withReasons({ ...old, tasks, rounds: old.rounds + fresh.rounds }, added);
}
