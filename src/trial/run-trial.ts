import type { AgentRun } from "../agents/agent.ts";
import type { ToolCall } from "../agents/trajectory/model.ts";
import type { TrialRequest } from "../decide/model.ts";
import { decidedBySkills } from "../grading/checks/skill.ts";
import type { Evidence } from "../grading/evidence.ts";
import { type Crash, type Grade, grade } from "../grading/grade.ts";
import { InputError, codeOf, isDiskFull, messageOf } from "../lib/input/errors.ts";
import { MachineError } from "../lib/process/system.ts";
import { excerpt } from "../lib/text/cut.ts";
import { reportOf } from "../results/figures.ts";
import type { TrialReport } from "../results/model.ts";
import { writeDetail } from "../results/transcript.ts";
import type { Task } from "../suite/model.ts";
import { converse } from "./conversation.ts";
import type { StartedEnvironment } from "./environment/start.ts";
import { evidenceOf, idleEvidence } from "./evidence.ts";
import { type Injection, inject } from "./faults/inject.ts";
import { recordedJudge, throughGateway } from "./gateway-run.ts";
import type { PreparedArm } from "./model.ts";
import { redactTrajectory } from "./redact.ts";
import { redactedError } from "./runner.ts";
import { type ServiceLogs, textOfLogs, NotStarted, refuseLostPorts } from "./services.ts";
import { changedSource } from "./source-watch.ts";
import { startForTask, listens } from "./task-environment.ts";

/** The machine is short of processes, files or memory, which may pass. */
const SHORTAGES = ["EAGAIN", "EMFILE", "ENFILE", "ENOMEM"];
const SHARED_PORTS = "it ran beside a trial that listened on a port, which may have answered for it";

/** One attempt: a fresh environment, the agent, the rubric, and its transcript and diff on disk. */
export async function runTrial(arm: PreparedArm, task: Task, request: TrialRequest): Promise<TrialReport> {
  const injection = await inject(arm, task, request.seed);
  return attempt(injection, request).finally(injection.close);
}

async function attempt(injection: Injection, request: TrialRequest): Promise<TrialReport> {
  const { arm, task, mcp } = injection;
  const { runner } = arm;
  const { redact } = runner;
  const turn = await runner.host.sharedPorts?.take(listens(arm, task));
  const started: StartedEnvironment[] = [];
  const logs: ServiceLogs = new Map();
  const start = async (): Promise<StartedEnvironment> => {
    started.push(await startForTask(arm, task, request, started.length === 0 ? logs : "second", injection));
    return started.at(-1)!;
  };
  let figures: Omit<TrialReport, "outcome"> = {};
  try {
    const environment = await start();
    const job = {
      task: task.id,
      prompt: task.prompt,
      timeoutMs: task.timeoutMs,
      index: request.index,
      seed: request.seed,
      mcp,
      isDecided: task.trigger ? (calls: ToolCall[]) => decidedBySkills(task.rubric, calls) : undefined,
    };
    await arm.beforeAgent?.();
    injection.begin();
    const run = await throughGateway(arm, environment, job, (...own) => converse(arm, task, ...own));
    request.signal.throwIfAborted();
    const trajectory = redactTrajectory(run.trajectory, redact);
    figures = reportOf(trajectory, { seconds: run.seconds, fallback: runner.suite.fallback });
    figures = { ...figures, userCostUsd: run.userCostUsd, faultsFired: injection.fired(environment) };
    if (run.warning) figures.warning = redact(run.warning);
    if (figures.warning) runner.warn(figures.warning);

    const evidence = evidenceOf({ ...runner, judge: recordedJudge(arm, run) }, environment, task, {
      trajectory: run.trajectory,
      figures,
    });
    // After a crash, a second, untouched environment shows which failures the agent caused.
    let idle: Promise<Evidence> | undefined;
    const crash = { idle: () => (idle ??= start().then((untouched) => idleEvidence(runner, untouched, task))) };
    const graded = await gradeRun(run, task, evidence, crash);
    request.signal.throwIfAborted();

    refuseLostPorts(logs);
    const cause = graded.cause ?? (run.cause && redact(run.cause));
    const said = [cause, ...graded.checks.map(({ output }) => output)].join("\n");
    if (turn?.wasShared(said)) return { outcome: "error", ...figures, cause: SHARED_PORTS };
    if (graded.outcome !== "pass") runner.host.refuseFullDisk(said);
    const changed = arm.watch?.("if-due");
    if (changed) throw new InputError(changedSource(`A trial of ${arm.name}`, changed));
    const seen = { trajectory, diff: evidence.diff, services: textOfLogs(logs) };
    const detail = arm.access.session?.player ? undefined : writeDetail(runner.outDir, request, seen);
    return { ...graded, ...figures, cause, throttled: graded.throttled ?? run.throttled, detail };
  } catch (error) {
    request.signal.throwIfAborted();
    if (error instanceof NotStarted) return { ...figures, ...notStarted(arm, request, error, logs) };
    if (!isWorthRetrying(error)) throw redactedError(runner, error);
    return { outcome: "error", ...figures, cause: redact(messageOf(error)) };
  } finally {
    for (const environment of started) await environment.stop();
    turn?.end();
  }
}

/** An error is retried and forgotten, so a breach that came before it must count now. No judge is paid to look. */
async function gradeRun({ ending }: AgentRun, task: Task, evidence: Evidence, crash: Crash): Promise<Grade> {
  if (ending !== "error") return grade(task, evidence, ending === "fail" ? crash : undefined);
  const seen = await grade(task, { ...evidence, judge: undefined }, crash);
  return seen.breach ? seen : { outcome: "error", checks: [] };
}

/** That is not the agent's fault. Errors in one arm alone are tested separately. */
function notStarted(
  { runner, access }: PreparedArm,
  request: TrialRequest,
  { message, output }: NotStarted,
  logs: ServiceLogs,
): TrialReport {
  runner.host.refuseFullDisk(output);
  const seen = { trajectory: null, diff: null, services: textOfLogs(logs) };
  const detail = access.session?.player ? undefined : writeDetail(runner.outDir, request, seen);
  return { outcome: "error", cause: `${message}\n${excerpt(output, 800)}`.trim(), detail };
}

/** A problem with the machine may be temporary. A full disk is not: it stops the run. */
function isWorthRetrying(error: unknown): boolean {
  return error instanceof MachineError ? !isDiskFull(error) : SHORTAGES.includes(codeOf(error) ?? "");
}
