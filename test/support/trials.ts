import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { execaSync } from "execa";
import type { TestContext } from "vitest";
import { stringify } from "yaml";
import { benchgate, repository } from "./cli.ts";
import { type Files, folder } from "./folders.ts";
import { missing, needProgram } from "./needs.ts";

export interface Setting {
  /** By id: the script that the agent runs, its rubric, and the task's other keys. */
  tasks: Record<string, [string, object[], object?]>;
  treatment?: object;
  suite?: object;
  run?: object;
  files?: Files;
}

/** A repository whose scripted agent runs each prompt as a shell script. */
export function scripted({ tasks, treatment, suite, run, files }: Setting) {
  const yaml = stringify(
    {
      name: "scripted",
      treatments: { current: { agent: { command: 'eval "$(cat)"' }, ...treatment } },
      tasks: Object.entries(tasks).map(([id, [prompt, rubric, rest]]) => ({ id, prompt, rubric, ...rest })),
      run: { sandbox: "off", retries: 0, ...run },
      ...suite,
    },
    { aliasDuplicateObjects: false },
  );
  const repo = repository({ "evals/suite.yaml": yaml, ...files });
  const tmp = folder();
  const trialOf = (task: string) => repo.trials().findLast((trial) => trial.task === task);
  const detail = (task: string, name: string) => repo.read(join(".benchgate/out", trialOf(task).detail, name));
  return {
    ...repo,
    tmp,
    trialOf,
    /** One trial of each task. */
    once: (env: Record<string, string> = {}, ...args: string[]) =>
      benchgate(repo.dir, ["run", "evals", "--trials", "1", ...args], { TMPDIR: tmp, ...env }),
    outcomes: () => Object.fromEntries(repo.trials().map(({ task, outcome }) => [task, outcome])),
    answerOf: (task: string): string => JSON.parse(detail(task, "trajectory.json")).steps.at(-1).message,
    diffOf: (task: string) => detail(task, "changes.diff"),
    /** The folders and processes that a run left behind. */
    leftovers: () => [...readdirSync(tmp), ...processesUnder(tmp)],
  };
}

/** The outcomes that the tasks' ids promise, each of which starts with one. */
export function promised(tasks: Setting["tasks"]) {
  return Object.fromEntries(Object.keys(tasks).map((id) => [id, /^(pass|fail|error)/.exec(id)?.[0]]));
}

/** Shell text that writes the agent's report. */
export function report(figures: object) {
  return `printf %s '${JSON.stringify(figures)}' > "$BENCHGATE_REPORT"`;
}

export function needSandbox(context: TestContext) {
  const probe = ["--unshare-user", "--unshare-pid", "--ro-bind", "/", "/", "--proc", "/proc", "true"];
  const { failed, stderr } = execaSync(needProgram(context, "bwrap"), probe, { reject: false });
  if (failed) missing(context, `bubblewrap does not work here (${stderr})`);
}

export function processesUnder(dir: string) {
  return readdirSync("/proc").filter((pid) => {
    try {
      return readFileSync(`/proc/${pid}/environ`, "utf8").includes(`HOME=${dir}/`);
    } catch {
      return false;
    }
  });
}
