import type { Agent, AgentRun } from "../agents/agent.ts";
import type { TrialRequest } from "../decide/model.ts";
import type { Evidence } from "../grading/evidence.ts";
import { type Crash, type Grade, grade } from "../grading/grade.ts";
import { InputError, codeOf, isDiskFull, messageOf } from "../lib/input/errors.ts";
import { MachineError } from "../lib/process/system.ts";
import { type ReportFigures, reportOf } from "../results/figures.ts";
import type { TrialReport } from "../results/model.ts";
import { writeDetail } from "../results/transcript.ts";
import type { Task } from "../suite/model.ts";
import { type BuiltArm, changedSource } from "./build.ts";
import { refuseFullDisk } from "./disk.ts";
import { redactTrajectory } from "./redact.ts";
import type { Rig } from "./rig.ts";
import { type Scene, idleEvidence, openScene } from "./scene.ts";

/** The machine is short of processes, files or memory, which may pass. */
const SHORTAGES = ["EAGAIN", "EMFILE", "ENFILE", "ENOMEM"];

export interface LoadedArm extends BuiltArm {
  agent: Agent;
}

/** One attempt: a fresh workspace, the agent, the rubric, and its transcript and diff on disk. */
export async function runTrial(rig: Rig, arm: LoadedArm, task: Task, request: TrialRequest): Promise<TrialReport> {
  const scenes: Scene[] = [];
  const open = async (): Promise<Scene> => scenes[scenes.push(await openScene(rig, arm, task, request)) - 1]!;
  let figures: ReportFigures = {};
  try {
    const scene = await open();
    const { run, seconds } = await runAgent(arm.agent, scene, task, request);
    request.signal.throwIfAborted();
    const trajectory = redactTrajectory(run.trajectory, rig.redact);
    figures = reportOf(trajectory, { seconds, fallback: rig.suite.fallback });
    if (run.warning) figures.warning = rig.redact(run.warning);

    const evidence = scene.evidence(run.trajectory, figures);
    let idle: Promise<Evidence> | undefined;
    const crash = { idle: () => (idle ??= open().then((untouched) => idleEvidence(untouched, task))) };
    const graded = await gradeRun(run, task, evidence, crash);
    request.signal.throwIfAborted();

    const cause = graded.cause ?? (run.cause && rig.redact(run.cause));
    if (graded.outcome !== "pass") {
      refuseFullDisk(rig.scratchDir, [cause, ...graded.checks.map(({ output }) => output)].join("\n"));
    }
    const changed = arm.watch?.("if-due");
    if (changed !== undefined) throw new InputError(changedSource(`A trial of ${arm.name}`, changed));
    const detail = writeDetail(rig.outDir, request, { trajectory, diff: evidence.diff });
    return { ...graded, ...figures, cause, throttled: graded.throttled ?? run.throttled, detail };
  } catch (error) {
    request.signal.throwIfAborted();
    if (!isPassing(error)) throw error;
    return { outcome: "error", ...figures, cause: rig.redact(messageOf(error)) };
  } finally {
    for (const { workspace } of scenes) await workspace.close();
  }
}

/** An error is retried and forgotten, so a breach that came before it must count now. No judge is paid to look. */
async function gradeRun({ ending }: AgentRun, { rubric }: Task, evidence: Evidence, crash: Crash): Promise<Grade> {
  if (ending !== "error") return grade(rubric, evidence, ending === "fail" ? crash : undefined);
  const seen = await grade(rubric, { ...evidence, judge: undefined }, crash);
  return seen.breach ? seen : { outcome: "error", checks: [] };
}

/** The time is that of the agent's own programs where it has any, without the work of setting them up. */
async function runAgent(
  agent: Agent,
  scene: Scene,
  { id, prompt, timeoutMs }: Task,
  { index, seed }: TrialRequest,
): Promise<{ run: AgentRun; seconds: number }> {
  const site = scene.agentSite(agent.readable);
  let inShell: number | undefined;
  const shell: typeof site.shell = async (command, options) => {
    const finished = await site.shell(command, options);
    inShell = (inShell ?? 0) + finished.seconds;
    return finished;
  };
  const startedAt = performance.now();
  const run = await agent.run(
    { ...site, shell },
    { task: id, prompt, index, seed, timeoutMs, reportPath: scene.reportPath },
  );
  return { run, seconds: inShell ?? Math.round(performance.now() - startedAt) / 1000 };
}

/** Trouble of the machine's that is worth a retry. A full disk is not: it stops the run. */
function isPassing(error: unknown): boolean {
  return error instanceof MachineError ? !isDiskFull(error) : SHORTAGES.includes(codeOf(error) ?? "");
}
