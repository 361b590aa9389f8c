import { randomUUID } from "node:crypto";
import type { Agent, AgentJob, Conversation } from "../agents/agent.ts";
import { timeoutMessage } from "../agents/failure-messages.ts";
import type { Trajectory } from "../agents/trajectory/model.ts";
import { joinTurns } from "../agents/trajectory/turns.ts";
import { sumIfKnown } from "../decide/stats/sums.ts";
import { partOf } from "../gateway/replay/shown.ts";
import type { Environment } from "../lib/process/environment.ts";
import type { UserSpec } from "../suite/conversation-schema.ts";
import type { Task } from "../suite/model.ts";
import { Diverged, type TimedRun, type TrialJob } from "./gateway-run.ts";
import type { PreparedArm } from "./model.ts";
import type { UserReply } from "./simulated-user.ts";

const USER = "(user)";

/** Runs the agent for each of the user's messages, until a turn does not finish. All its turns share one timeout. */
export async function converse(
  arm: PreparedArm,
  task: Task,
  environment: Environment,
  job: TrialJob,
): Promise<TimedRun> {
  const { session } = arm.access;
  const { turns: scripted = [], user } = task;
  const conversation: Conversation = { id: randomUUID(), earlier: [], hasTurns: scripted.length > 0 || !!user };
  session?.names.add(conversation.id, "benchgate-session");
  const runs: TimedRun[] = [];
  const userCosts: (number | null)[] = [];
  const gatewaySteps: number[] = [];
  let [prompt, seconds, isLast] = [job.prompt, 0, false];
  let userError: Partial<TimedRun> | undefined;

  for (;;) {
    const timeoutMs = Math.max(1, Math.round(job.timeoutMs - seconds * 1000));
    const run = await runTurn(arm.agent, environment, { ...job, prompt, timeoutMs, conversation });
    runs.push({ ...run, cause: run.cause?.replace(timeoutMessage(timeoutMs), timeoutMessage(job.timeoutMs)) });
    seconds += run.seconds;
    if (run.ending !== "finished" || isLast || !conversation.hasTurns) break;
    conversation.earlier.push(
      { role: "user", content: prompt },
      { role: "assistant", content: run.trajectory.answer.trimEnd() },
    );

    let next = scripted[runs.length - 1];
    if (next === undefined && user && runs.length < user.maxTurns) {
      const reply = await nextFromUser(arm, user, conversation, environment.signal);
      userCosts.push(reply.costUsd);
      if ("problem" in reply) userError = { ending: "error", cause: reply.problem, throttled: reply.throttled };
      else [next, isLast] = [reply.message, reply.done];
    }
    if (!next) break;
    gatewaySteps.push(session?.traffic.events.length ?? 0);
    prompt = next;
  }

  const last = runs.at(-1)!;
  if (!conversation.hasTurns) return last;
  return {
    ...last,
    cause: last.cause && `in turn ${runs.length}, ${last.cause}`,
    throttled: runs.some(({ throttled }) => throttled),
    warning: (runs.find(({ stepsUnreadable }) => stepsUnreadable) ?? runs.find(({ warning }) => warning))?.warning,
    trajectory: joined(runs),
    seconds: Math.round(seconds * 1000) / 1000,
    gatewaySteps,
    ...(user && { userCostUsd: sumIfKnown(userCosts) }),
    ...userError,
  };
}

/** An agent that reports its steps may leave them out of a turn that had none, which must not hide the others. */
function joined(runs: TimedRun[]): Trajectory {
  const hasSteps = runs.some(({ trajectory }) => trajectory.events);
  const [first, ...rest] = runs.map(({ trajectory, stepsUnreadable }) =>
    hasSteps && !stepsUnreadable ? { ...trajectory, events: trajectory.events ?? [] } : trajectory,
  );
  return joinTurns([first!, ...rest]);
}

/** A replay reuses the user's reply where the conversation is the same. */
async function nextFromUser(
  { runner, access: { session } }: PreparedArm,
  user: UserSpec,
  { earlier }: Conversation,
  signal: AbortSignal,
): Promise<UserReply> {
  const ask = async (): Promise<UserReply> =>
    (await import("./simulated-user.ts")).askUser(runner, user, earlier, signal);
  if (!session) return ask();
  const shown = earlier.map((message) => partOf("message", message));
  const reply = await session.remember(USER, shown, ask);
  if (!reply) throw new Diverged();
  return reply;
}

/** The time is that of the agent's own programs where it has any, without the work of setting them up. */
async function runTurn(agent: Agent, environment: Environment, job: AgentJob): Promise<TimedRun> {
  let inPrograms: number | undefined;
  const exec: Environment["exec"] = async (command, options) => {
    const finished = await environment.exec(command, options);
    inPrograms = (inPrograms ?? 0) + finished.seconds;
    return finished;
  };
  const startedAt = performance.now();
  const run = await agent.run({ ...environment, exec }, job);
  return { ...run, seconds: inPrograms ?? Math.round(performance.now() - startedAt) / 1000 };
}
