import { RULE } from "../../decide/constants.ts";
import type { Decision, GateTask, Reason } from "../../decide/model.ts";
import { shareOf } from "../../decide/plans/shard.ts";
import { listTasks } from "../../decide/reasons/text.ts";
import { judgeSecrets } from "../../grading/judge/index.ts";
import { plural } from "../../lib/text/format.ts";
import type { Header, TaskInfo } from "../../results/model.ts";
import type { TaskReplay } from "../../results/replay.ts";
import { unsetIn } from "../../suite/secrets.ts";
import { keysOfGateway } from "../../trial/model-access.ts";
import { decisionOf } from "../gate/reasons.ts";
import type { GateSetup } from "../gate/setup.ts";
import type { OpenRun } from "../shared/open-run.ts";
import type { PreparedArms } from "../shared/prepare-arms.ts";
import type { RunContext } from "../shared/run-context.ts";
import { Replayer, cacheOf, isReplayable, whyReplayIsOff } from "./replayer.ts";
import { screenTask } from "./screen.ts";
import { withSlowestReply } from "./slowest.ts";

/** The keys that a gate can start without, because there are recordings to replay. */
export function keysSparedByReplay(context: RunContext, { suite, baseline, candidate }: GateSetup): string[] {
  const cache = cacheOf(context, suite, baseline.treatment.name);
  const isRecorded = suite.tasks.some(
    (task) => isReplayable(suite, candidate.treatment, task) && (cache.has("base", task) || cache.has("change", task)),
  );
  if (!isRecorded) return [];
  const arms = [baseline, candidate].map(({ treatment }) => ({
    treatment,
    keys: keysOfGateway(treatment, suite.tasks),
  }));
  const keys = [...arms.flatMap((arm) => arm.keys), ...(suite.judge ? judgeSecrets(suite.judge) : [])];
  return keys.filter((key) => arms.every((arm) => arm.keys.includes(key) || !arm.treatment.secrets.includes(key)));
}

export interface GateReplay {
  /** For the planner, with what replay found. */
  tasks: GateTask[];
  /** Set where tasks need live trials and there is no key. */
  withoutKey?: Decision;
  /** Saves the candidate's recordings for later pushes, for the tasks that passed. */
  keep: (decision: Decision) => Promise<void>;
}

/** The step before the planner. It only clears tasks and names suspects, so a block still needs fresh live pairs. */
export async function replayGate(
  context: RunContext,
  { suite, inNewLibrary }: GateSetup,
  run: OpenRun,
  { ready, runner }: PreparedArms,
  shards: Header[] = [],
): Promise<GateReplay> {
  const { header } = run;
  const arms = { baseline: ready.get("baseline")!, candidate: ready.get("candidate")! };
  const replayer = new Replayer(context, suite, arms.baseline.treatment.name);
  const off = whyReplayIsOff(suite, arms.candidate.treatment);
  const known = new Map(
    [header, ...shards].flatMap(({ tasks }) =>
      tasks.flatMap(({ id, replay }) => (replay ? [[id, replay] as const] : [])),
    ),
  );
  const own = new Set((header.shard ? shareOf(header.tasks, header.shard) : header.tasks).map(({ id }) => id));
  const begun = new Set(run.entries().flatMap((entry) => ("task" in entry ? entry.task : [])));
  const tasks = suite.tasks.filter((task) => own.has(task.id) && isReplayable(suite, arms.candidate.treatment, task));
  const open = tasks.filter(({ id }) => !known.has(id) && !begun.has(id));

  if (open.some((task) => replayer.cache.has("base", task) || replayer.cache.has("change", task))) {
    context.reporter.status(`Replaying the recordings of ${plural(open.length, "task")}`);
  }
  const screened = await replayer.eachTask(open, (task) => screenTask(replayer, arms, task).then(unlessTooFew));
  for (const [id, replay] of await withSlowestReply(replayer, arms.candidate, open, screened)) known.set(id, replay);
  if (known.size > 0 || off) run.noteReplays(known, off);
  replayer.record(arms.candidate);

  const unset = unsetIn(runner.env, runner.secrets);
  const needed = header.tasks.filter(
    ({ id, replay }) => own.has(id) && (replay?.result !== "cleared" || inNewLibrary.includes(id)),
  );
  return {
    tasks: header.tasks.map(forPlanner),
    withoutKey: unset.length > 0 && needed.length > 0 ? withoutKey(run, needed, unset) : undefined,
    keep: (decision) =>
      replayer.save(async () => {
        const fine = new Set(passingTasks(decision));
        for (const task of tasks) {
          const recordings = await replayer.fresh(task);
          if (recordings.length === 0) continue;
          const set = { recordings, varying: [], baseline: arms.baseline.fingerprint };
          if (fine.has(task.id)) await replayer.cache.write("change", task, set);
          else replayer.cache.remove("change", task);
        }
        replayer.cache.prune("change", suite.tasks);
      }),
  };
}

/** An interrupted record loses recordings, and what is left may miss the path that most of its trials took. */
function unlessTooFew(replay: TaskReplay): TaskReplay {
  const isTooFew =
    replay.result === "cleared" && !replay.earlierPush && (replay.outcomes?.length ?? 0) < RULE.criticalTrials;
  return isTooFew ? { result: "too-few", replays: replay.replays, outcomes: replay.outcomes } : replay;
}

function forPlanner(task: TaskInfo): GateTask {
  const { replay } = task;
  if (replay?.result === "broke") return { ...task, suspect: true };
  return replay?.result === "cleared" ? { ...task, replayed: replay.outcomes } : task;
}

/** A reason that names no task applies to all of them. */
function passingTasks({ reasons, tasks }: Decision): string[] {
  const objections = reasons.filter(({ verdict }) => verdict !== "pass");
  return tasks
    .filter(
      ({ id, status }) =>
        ["ok", "improved", "unguarded"].includes(status) && objections.every(({ task = id }) => task !== id),
    )
    .map(({ id }) => id);
}

function withoutKey(run: OpenRun, needed: TaskInfo[], unset: string[]): Decision {
  const [verb, are] = [needed.length === 1 ? "needs" : "need", unset.length === 1 ? "is" : "are"];
  const cleared = new Set(run.header.tasks.filter((task) => !needed.includes(task)).map(({ id }) => id));
  const broke = needed.flatMap(({ id, replay }) => (replay?.result === "broke" ? `${id}: ${replay.cause}` : []));
  const reason: Reason = {
    kind: "secrets",
    verdict: "inconclusive",
    subject: unset.join(", "),
    output: broke.length > 0 ? `In a replay:\n${broke.join("\n")}` : undefined,
    text: `${listTasks(needed)} ${verb} a live run, and ${unset.join(", ")} ${are} not set. ${cleared.size} of ${plural(run.header.tasks.length, "task")} replayed unchanged.`,
  };
  const decision = decisionOf(run, "undecided", [reason]);
  const tasks = decision.tasks.map((task) =>
    cleared.has(task.id) ? { ...task, status: "ok" as const, replayed: true } : task,
  );
  return { ...decision, tasks };
}
