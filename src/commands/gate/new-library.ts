import { covers } from "../../decide/floors.ts";
// The base's library decides, so that a change cannot weaken its tasks. But a change to it can break them too.
import type { Attempt, Decision, LogEntry, Reason, TrialRequest } from "../../decide/model.ts";
import type { Policy } from "../../decide/policy.ts";
import { listTasks } from "../../decide/reasons/text.ts";
import type { TrialReport } from "../../results/model.ts";
import { runGate } from "../../scheduler/run-gate.ts";
import type { Suite } from "../../suite/model.ts";
import type { OpenRun } from "../shared/open-run.ts";
import { type PreparedArms, prepareOrReuse } from "../shared/prepare-arms.ts";
import type { RunContext } from "../shared/run-context.ts";
import { buildReason, withReasons } from "./reasons.ts";
import type { GateSetup } from "./setup.ts";

/** Two comparisons share the ceiling on false blocks. */
export function policyOfEach(policy: Policy, { inNewLibrary }: GateSetup): Policy {
  return inNewLibrary.length > 0 ? { ...policy, alpha: policy.alpha / 2 } : policy;
}

/**
 * Compares the base with the candidate in its own library and `files`. Where the change edits a task in another way
 * too, that edit may be why it fails, so it must also fail without it.
 */
export async function withNewLibrary(
  context: RunContext,
  run: OpenRun,
  setup: GateSetup,
  built: PreparedArms,
  old: Decision,
): Promise<Decision> {
  const { inNewLibrary, preview, unedited } = setup;
  if (inNewLibrary.length === 0 || run.header.shard) return old;
  const compare = (suite: Suite, ids: string[], loggedAs: string): Promise<Decision> =>
    compareIn({ context, run, setup, built, old }, suite, new Set(ids), loggedAs);
  const previewed = new Set(preview?.tasks.map(({ id }) => id));
  const first = await compare(
    preview ?? unedited,
    inNewLibrary.filter((id) => previewed.has(id)),
    "preview",
  );

  const objections = first.reasons.filter(({ verdict }) => verdict !== "pass");
  const edited = new Set(setup.alsoEdited);
  const isBroad = edited.size > 0 && objections.some(({ task, kind }) => task === undefined && kind !== "build");
  const named = new Set(objections.map(({ task }) => task));
  // A task whose new judge is not trusted yet has no preview.
  const again = new Set(
    inNewLibrary.filter((id) => isBroad || !previewed.has(id) || (edited.has(id) && named.has(id))),
  );
  const second = await compare(unedited, [...again], "preview-unedited");
  const standing = objections.filter(({ task }) => (task === undefined ? !isBroad : !again.has(task)));
  const fresh = {
    ...first,
    tasks: [...first.tasks.filter(({ id }) => !again.has(id)), ...second.tasks],
    reasons: [...standing, ...second.reasons],
    rounds: first.rounds + second.rounds,
  };
  const isNewLibrary = setup.suite.library?.fingerprint !== unedited.library?.fingerprint;
  return joined(old, fresh, isNewLibrary ? "library" : "`files`");
}

interface Comparison {
  context: RunContext;
  run: OpenRun;
  setup: GateSetup;
  built: PreparedArms;
  old: Decision;
}

/** The log calls its arms `loggedAs` and `loggedAs-baseline`. */
async function compareIn(
  { context, run, setup, built, old }: Comparison,
  suite: Suite,
  ids: Set<string>,
  loggedAs: string,
): Promise<Decision> {
  const nothing: Decision = { verdict: "pass", reasons: [], tasks: [], rounds: 0 };
  if (ids.size === 0) return nothing;
  const prepared = await prepareOrReuse(context, suite, setup.headArm, built);
  const broken = prepared.broken.get("candidate");
  if (broken) return withReasons(nothing, [buildReason(broken, broken.temporary ? "inconclusive" : "regression")]);

  const names: Record<string, string> = { baseline: `${loggedAs}-baseline`, candidate: loggedAs };
  const ran = new Map(old.tasks.map(({ id, baseline }) => [id, baseline]));
  const tasks = run.header.tasks
    .filter(({ id }) => ids.has(id))
    .map((task) => ({ ...task, stored: task.stored ?? ran.get(task.id) }));
  const { floors, ...policy } = policyOfEach(run.header.policy, setup);
  const runner = run.on(prepared);
  const logged = <Key extends { arm: string }>(key: Key): Key => ({ ...key, arm: names[key.arm]! });
  return runGate<TrialReport>({
    ...runner,
    tasks,
    policy: {
      ...policy,
      floors: floors.filter((floor) => tasks.some((task) => covers(floor, task))),
      budget: run.budget(),
    },
    log: runner.log?.map((entry) => asPlanned(entry, names)),
    onTrial: (attempt: Attempt<TrialReport>) => runner.onTrial?.(logged(attempt)),
    runTrial: (request: TrialRequest) =>
      request.arm === "baseline" ? built.runTrial(logged(request), "baseline") : prepared.runTrial(logged(request)),
  });
}

/** The other trials stay, under names that the planner does not know, so that the budget counts them. */
function asPlanned(entry: LogEntry<TrialReport>, names: Record<string, string>): LogEntry<TrialReport> {
  if (!("arm" in entry)) return entry;
  const arm = Object.keys(names).find((name) => names[name] === entry.arm);
  return { ...entry, arm: arm ?? `first-${entry.arm}` };
}

function joined(old: Decision, fresh: Decision, what: string): Decision {
  const inNewForm = new Map(fresh.tasks.map((task) => [task.id, task]));
  const migrated = old.tasks.filter(({ id, status }) => status === "regressed" && inNewForm.get(id)?.status === "ok");
  const keyOf = ({ kind, verdict, task, subject }: Reason): string => JSON.stringify([kind, verdict, task, subject]);
  const said = new Set(old.reasons.map(keyOf));
  const added = fresh.reasons
    .filter((reason) => reason.verdict !== "pass" && !said.has(keyOf(reason)))
    .map((reason) => ({
      ...reason,
      kind: reason.kind === "task" ? "library" : reason.kind,
      text:
        reason.kind === "build"
          ? reason.text
          : `With this change's ${what}, ${reason.text.replace(/^./, (first) => first.toLowerCase()).replace(" with this change,", ",")}`,
    }));
  if (migrated.length > 0) {
    const text = `With this change, ${listTasks(migrated)} failed in the base's ${what} and passed in the new ${what === "library" ? "one" : "ones"}. If the code and the ${what} are meant to change together, as in a migration, accept it with the label or \`--accept\`.`;
    added.push({ kind: "migration", verdict: "pass", text });
  }
  const tasks = old.tasks.map((task) => {
    const other = inNewForm.get(task.id);
    const isWorse = other?.status === "regressed" || other?.status === "undecided";
    return isWorse && task.status !== "regressed" ? { ...other, stored: task.stored } : task;
  });
  return withReasons({ ...old, tasks, rounds: old.rounds + fresh.rounds }, added);
}
