import type { AgentJob, AgentRun } from "../agents/agent.ts";
import type { Trajectory } from "../agents/trajectory/model.ts";
import { turnsOf } from "../agents/trajectory/turns.ts";
import { localCommits } from "../gateway/replay/commits.ts";
import { partOf } from "../gateway/replay/shown.ts";
import { AGENT } from "../gateway/routes.ts";
import type { Session } from "../gateway/session.ts";
import type { Judge } from "../grading/judge/index.ts";
import { InputError } from "../lib/input/errors.ts";
import type { Command, Environment } from "../lib/process/environment.ts";
import { shellOf } from "../lib/process/shell.ts";
import type { PreparedArm } from "./model.ts";
import { stopAtTrigger } from "./trigger-stop.ts";

export const JUDGE = "(judge)";

/** How long requests may stay in flight after the agent has finished. */
const GRACE_MS = 30_000;
/** A model may think in silence. So a timeout is blamed on the provider only after silence for this share of it, or this long. */
const STALL = { share: 1 / 3, ms: 120_000 };
/** An agent that gives up by a timeout of its own has waited at least this long. */
const SHORTEST_WAIT_MS = 1000;
const NOTHING = { inputTokens: 0, cachedTokens: 0, outputTokens: 0, costUsd: 0, uncachedCostUsd: 0 };

export type TrialJob = Omit<AgentJob, "conversation">;

export type TimedRun = AgentRun & {
  seconds: number;
  /** The agent reported its own steps, which may include work that the model never saw. */
  reportsSteps?: boolean;
  /** The steps that the gateway had seen when each later turn began. */
  gatewaySteps?: number[];
  userCostUsd?: number | null;
};

/** A replay met a request that its recording lacks. Nothing is left to grade. */
export class Diverged extends Error {
  override name = "Diverged";
}

/** Runs the agent, and corrects its outcome, tokens and steps with what the gateway saw. */
export async function throughGateway(
  arm: PreparedArm,
  environment: Environment,
  job: TrialJob,
  run: (environment: Environment, job: TrialJob) => Promise<TimedRun>,
): Promise<TimedRun> {
  const { session, variables, baseUrl } = arm.access;
  if (!session) return run(environment, { ...job, env: variables });
  const signal = AbortSignal.any([environment.signal, session.signal]);
  const exec: Environment["exec"] = (command, options) =>
    environment.exec(session.options.replay?.shiftPids ? withShiftedPids(command) : command, {
      ...options,
      signal: AbortSignal.any([signal, options?.signal ?? signal]),
    });
  const isCli = "model" in arm.treatment.agent;
  const isDecided = isCli ? job.isDecided && stopAtTrigger(session, job.isDecided) : undefined;
  session.noteCommits(localCommits(environment));

  const ran = await run({ ...environment, exec, signal }, { ...job, env: variables, baseUrl, isDecided }).catch(
    (error: unknown): TimedRun => {
      if (!session.stopped) throw error;
      return { ending: "error", seconds: 0, trajectory: emptyTrajectory(arm, job) };
    },
  );
  await session.settle(ran.ending === "finished" ? GRACE_MS : 0);
  const { decided } = session;
  // It was stopped on purpose, so a subagent may have made more or fewer requests than in the recording.
  if (decided) session.player?.ignoreRest();
  else if (session.player?.difference) throw new Diverged();
  if (typeof session.stopped === "object") throw session.stopped.error;

  const seconds = ran.seconds + (session.player?.savedMs ?? 0) / 1000;
  return {
    ...ran,
    ...(!decided && endingOf(arm, session, ran, job)),
    seconds,
    throttled: ran.throttled || session.traffic.throttled,
    reportsSteps: ran.trajectory.events !== null && !isCli,
    trajectory: withTraffic(ran, session),
  };
}

/** Each sandbox counts process ids from 1, so they often agree by chance, and a replay would not learn that they vary. */
function withShiftedPids(command: Command): Command {
  const script = 'n=0; while [ $((n += 1)) -le 40 ]; do (:); done; exec "$@"';
  return ["sh", "-c", script, "sh", ...(typeof command === "string" ? shellOf(command) : command)];
}

function endingOf(
  { treatment }: PreparedArm,
  { stopped, traffic, options }: Session,
  { ending, seconds }: TimedRun,
  { timeoutMs }: TrialJob,
): Pick<AgentRun, "ending" | "cause"> | undefined {
  if (stopped === "budget") return { ending: "error", cause: "the budget ran out during the trial" };
  const timedOut = ending !== "finished" && seconds * 1000 >= 0.98 * timeoutMs;
  const stall = timedOut ? Math.min(STALL.ms, STALL.share * timeoutMs) : SHORTEST_WAIT_MS;
  // An agent that finished may have dropped a request that it no longer needed, unless it never had a reply.
  const trouble = traffic.trouble(ending === "finished" && traffic.model !== null ? STALL.ms : stall);
  if (trouble?.kind === "lasting") {
    const route = options.routes.find(({ keys }) => !keys.some((key) => key in options.keys));
    const unlisted = route ? ` The secrets of the treatment "${treatment.name}" do not list ${route.keys[0]}.` : "";
    throw new InputError(`the provider of ${trouble.model} says: ${trouble.message}\n${trouble.advice}${unlisted}`);
  }
  const how = timedOut ? "was still failing when time ran out" : "failed";
  return trouble && { ending: "error", cause: `the provider ${how}: ${trouble.message}` };
}

function withTraffic({ trajectory, gatewaySteps }: TimedRun, { traffic, options }: Session): Trajectory {
  const own = trajectory.usage;
  const isIdle = traffic.model === null && own.costUsd === null && own.inputTokens === null;
  const seen = traffic.usage ?? (isIdle && options.routes.some(({ user }) => user === AGENT) ? NOTHING : own);
  const { costUsd, uncachedCostUsd } = seen.costUsd === null ? own : seen;
  return {
    ...trajectory,
    model: trajectory.model ?? traffic.model,
    events: trajectory.events ?? traffic.events,
    ...(!trajectory.events &&
      trajectory.turns && { turns: trajectory.turns.map((turn, at) => ({ ...turn, firstEvent: gatewaySteps![at]! })) }),
    usage: { ...(seen.inputTokens === null ? own : seen), costUsd, uncachedCostUsd },
  };
}

function emptyTrajectory({ agent }: PreparedArm, { prompt }: TrialJob): Trajectory {
  const { name, version, model } = agent;
  return { agent: { name, version }, model, prompt, events: null, answer: "", usage: NOTHING, fallback: null };
}

/** The judge, whose verdicts are recorded with their evidence. A replay reuses them where that is the same. */
export function recordedJudge({ runner, access: { session } }: PreparedArm, run: TimedRun): Judge | undefined {
  const { judge, suite } = runner;
  if (!session || !suite.judge || !(judge ?? session.player)) return judge;
  return async (question) => {
    const { criteria, diff, trajectory } = question;
    const { answer, events } = trajectory;
    const evidence = [
      criteria,
      turnsOf(trajectory).map((turn) => [turn.prompt, turn.answer]),
      answer,
      diff,
      run.reportsSteps && events,
    ];
    const shown = evidence.map((part) => partOf("judge", part ?? null));
    const judgement = await session.remember(JUDGE, shown, () => judge!(question));
    if (!judgement) throw new Diverged();
    return judgement;
  };
}
