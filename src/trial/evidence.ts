import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Evidence } from "../grading/evidence.ts";
import { MEGABYTE } from "../lib/input/text.ts";
import { reportOf } from "../results/figures.ts";
import type { Task } from "../suite/model.ts";
import type { StartedEnvironment } from "./environment/start.ts";
import type { TrialRunner } from "./runner.ts";

/** What there is to grade, once the agent has stopped. */
export function evidenceOf(
  { judge, redact, checkout }: TrialRunner,
  environment: StartedEnvironment,
  task: Task,
  { trajectory, figures }: Pick<Evidence, "trajectory" | "figures">,
): Evidence {
  environment.reclaim();
  let revealed: Promise<void> | undefined;
  let answer: Promise<string> | undefined;
  return {
    trajectory,
    figures,
    diff: environment.diff(redact),
    judge,
    redact,
    signal: environment.signal,
    workspace: {
      dir: environment.paths.workspace,
      find: (path) => environment.find("workspace", path),
      readFile: (path, maxBytes) => environment.readFile("workspace", path, maxBytes),
      changeAt: environment.changeAt,
      glob: (pattern) => environment.glob("workspace", pattern),
      originOf(path) {
        const isIn = (dir: string | undefined): boolean => dir !== undefined && existsSync(join(dir, path));
        if (isIn(task.hidden)) return "hidden";
        if (isIn(task.solution)) return "solution";
        return isIn(checkout) || isIn(resolve(checkout, task.place.file, "..")) ? "repository" : undefined;
      },
      reveal: () => (revealed ??= task.hidden ? environment.copyIn(task.hidden) : Promise.resolve()),
      async run(command, timeoutMs = task.timeoutMs) {
        answer ??= environment.writeFile("exchange", "answer.txt", trajectory.answer);
        const env = { ...task.checkEnv, BENCHGATE_ANSWER: await answer };
        const name = `notes-${randomUUID()}`;
        const notesFile = join(environment.paths.exchange, name);
        const finished = await environment.exec(command(notesFile), { role: "check", env, timeoutMs });
        const notes = environment.readFile("exchange", name, 16 * MEGABYTE);
        return { ...finished, notes: "bytes" in notes ? notes.bytes.toString() : "" };
      },
    },
  };
}

/** The evidence of an agent that took no step and gave no answer. */
export function idleEvidence(runner: TrialRunner, environment: StartedEnvironment, task: Task): Evidence {
  const usage = { inputTokens: 0, cachedTokens: 0, outputTokens: 0, costUsd: 0, uncachedCostUsd: 0 };
  const agent = { name: "idle", version: null };
  const trajectory = { agent, model: null, prompt: task.prompt, events: [], answer: "", usage, fallback: false };
  return evidenceOf(runner, environment, task, { trajectory, figures: reportOf(trajectory, { seconds: 0 }) });
}
