import { mkdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import type { Agent } from "../agents/agent.ts";
import type { TrialRequest } from "../decide/model.ts";
import { type Grade, grade } from "../grading/grade.ts";
import { type Judge, createJudge, judgeSecrets } from "../grading/judge/index.ts";
import { refuseBadRubrics } from "../grading/ready.ts";
import { once } from "../lib/collections.ts";
import { InputError } from "../lib/input/errors.ts";
import { keepHeapSmall } from "../lib/process/heap.ts";
import { endDaemons } from "../lib/process/tree.ts";
import type { TrialReport } from "../results/model.ts";
import type { Task } from "../suite/model.ts";
import { type ArmSpec, type BuiltArm, buildArm } from "./build.ts";
import { inheritedFrom, pick } from "./environment.ts";
import { setUpLibrary } from "./library.ts";
import { loadAgent } from "./load.ts";
import { type Redact, redactTrajectory, redactorOf, secretValues } from "./redact.ts";
import type { Rig } from "./rig.ts";
import { openSandbox } from "./sandbox/bubblewrap.ts";
import { idleEvidence, openScene } from "./scene.ts";
import type { BrokenArm } from "./step.ts";
import { runTrial } from "./trial.ts";
import { layOver } from "./workspace/lay.ts";
import { openTrash } from "./workspace/trash.ts";

export type { BrokenArm };

export interface HarnessOptions extends Pick<
  Rig,
  "suite" | "env" | "outDir" | "cacheDir" | "scratchDir" | "signal" | "onStatus"
> {
  /** The names of every arm's secrets, and the judge's. */
  secrets: string[];
  /** Folders that no agent may read, besides those above. */
  hide: string[];
}

export interface Harness {
  sandbox: { on: boolean; note?: string };
  redact: Redact;
  prepare(arm: ArmSpec): Promise<ReadyArm | BrokenArm>;
  /** Builds an arm without its agent, for testing rubrics. */
  rehearse(arm: ArmSpec): Promise<Rehearsal | BrokenArm>;
  close(): Promise<void>;
}

export interface ReadyArm {
  ready: true;
  agent: Agent;
  run(task: Task, request: TrialRequest): Promise<TrialReport>;
}

export interface Rehearsal {
  ready: true;
  /** Grades an agent that does nothing but leave the files of that folder, if one is given. */
  grade(task: Task, left?: string): Promise<Grade>;
}

/** Runs one suite's tasks, in any number of arms. */
export async function openHarness(options: HarnessOptions): Promise<Harness> {
  const { suite, env, hide, outDir, cacheDir } = options;
  keepHeapSmall();
  await refuseBadRubrics(suite.tasks);
  const scratchDir = realpathSync(options.scratchDir);
  const sandbox = await openSandbox({ mode: suite.run.sandbox, env, hide: [...hide, outDir, cacheDir, scratchDir] });
  const redact = redactorOf(secretValues(env, options.secrets));
  let folders = 0;
  const rig: Rig = {
    ...options,
    scratchDir,
    inherited: inheritedFrom(env),
    sandbox: "note" in sandbox ? undefined : sandbox,
    judge: judgeOf(options, redact),
    redact,
    trash: openTrash(),
    onStatus: (text) => options.onStatus(redact(text)),
    newFolder() {
      const dir = join(scratchDir, String(folders++));
      mkdirSync(dir);
      return dir;
    },
  };

  const libraries = new Map<string, Promise<string | BrokenArm>>();
  const build = async (arm: ArmSpec): Promise<BuiltArm | BrokenArm> => {
    const { library } = arm;
    // Not the suite's own lists: it may be the change's, which must not name secrets for itself.
    const judged = suite.judge ? judgeSecrets(suite.judge) : [];
    const secrets = pick(env, [...options.secrets.filter((name) => !judged.includes(name)), ...arm.treatment.secrets]);
    const dir = library && (await once(libraries, library.fingerprint, () => setUpLibrary(rig, library, secrets)));
    return typeof dir === "object" ? dir : buildArm(rig, arm, dir);
  };
  const warnings = new Map<string, void>();
  const redacted = (error: unknown): never => {
    throw error instanceof InputError ? new InputError(redact(error.problem), error.place) : error;
  };

  return {
    sandbox: "note" in sandbox ? { on: false, note: sandbox.note } : { on: true },
    redact,
    async prepare(spec) {
      const built = await build(spec);
      if (!built.ready) return built;
      const agent = await loadAgent(rig, built).catch(redacted);
      if ("ready" in agent) return agent;
      const arm = { ...built, agent };
      return {
        ready: true,
        agent,
        async run(task, request) {
          const report = await runTrial(rig, arm, task, request).catch(redacted);
          const { warning } = report;
          if (warning) once(warnings, warning, () => rig.onStatus(`Warning: ${warning}`));
          return report;
        },
      };
    },
    async rehearse(spec) {
      const arm = await build(spec);
      return arm.ready ? { ready: true, grade: (task, left) => gradeIdle(rig, arm, task, left).catch(redacted) } : arm;
    },
    async close() {
      endDaemons(scratchDir);
      await rig.trash.empty();
    },
  };
}

/** The judge is another company's model, so it too gets no secret. Without its key there is no judge. */
function judgeOf({ suite, env }: HarnessOptions, redact: Redact): Judge | undefined {
  if (!suite.judge || judgeSecrets(suite.judge).some((name) => !env[name])) return undefined;
  const judge = createJudge(suite.judge, env, suite.prices);
  return (question) => judge({ ...question, trajectory: redactTrajectory(question.trajectory, redact) });
}

async function gradeIdle(rig: Rig, arm: BuiltArm, task: Task, left?: string): Promise<Grade> {
  const scene = await openScene(rig, arm, task, { index: 0, seed: 0, signal: rig.signal });
  try {
    if (left) await layOver(left, scene.workspace.dir);
    return await grade(task.rubric, idleEvidence(scene, task));
  } finally {
    await scene.workspace.close();
  }
}
