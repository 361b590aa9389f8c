import { once } from "node:events";
import { readFileSync, readdirSync, readlinkSync } from "node:fs";
import type { ServerResponse } from "node:http";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { execa, execaSync } from "execa";
import type { TestContext } from "vitest";
import { stringify } from "yaml";
import { mapValues } from "../../src/lib/collections.ts";
import { descendantsOf, isRunning } from "../../src/lib/process/tree.ts";
import { CLI, benchgate, repository } from "./cli.ts";
import { type Files, folder } from "./folders.ts";
import { listen } from "./git-server.ts";
import { missing, needProgram } from "./needs.ts";

/** A rubric that any trial meets. */
export const OK = [{ run: "true" }];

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
    detail,
    /** One trial of each task. */
    once: (env: Record<string, string> = {}, ...args: string[]) =>
      benchgate(repo.dir, ["run", "evals", "--trials", "1", ...args], { TMPDIR: tmp, ...env }),
    /** A shell script under `unshare` with these flags. In it, `once` runs one trial of each task. */
    async unshared(context: TestContext, flags: string[], script: string) {
      const unshare = needProgram(context, "unshare");
      if (execaSync(unshare, [...flags, "true"], { reject: false }).failed)
        missing(context, "unshare does not work here");
      const once = 'once() { "$NODE" "$CLI" run evals --trials 1 "$@"; }';
      return execa(unshare, [...flags, "sh", "-c", `${once}\n${script}`], {
        cwd: repo.dir,
        env: { NODE: process.execPath, CLI, TMPDIR: tmp, XDG_CACHE_HOME: folder() },
        reject: false,
      });
    },
    answerOf: (task: string): string => JSON.parse(detail(task, "trajectory.json")).steps.at(-1).message,
    diffOf: (task: string) => detail(task, "changes.diff"),
    leftovers: () => leftoversIn(tmp),
  };
}

/** The outcomes that the tasks' ids promise, each of which starts with one. */
export function promised(tasks: Setting["tasks"]) {
  return mapValues(tasks, (_, id) => /^(pass|fail|error)/.exec(id)?.[0]);
}

/** Shell text that writes the agent's report. */
export function report(figures: object) {
  return `printf %s '${JSON.stringify(figures)}' > "$BENCHGATE_REPORT"`;
}

/** Skips the test where it asks for the sandbox and this machine has none. */
export function needSandbox(context: TestContext, sandbox = "on") {
  if (sandbox === "off") return;
  const probe = ["--unshare-user", "--unshare-pid", "--ro-bind", "/", "/", "--proc", "/proc", "true"];
  const { failed, stderr } = execaSync(needProgram(context, "bwrap"), probe, { reject: false });
  if (failed) missing(context, `bubblewrap does not work here (${stderr})`);
  needProgram(context, "pasta");
}

/** A port that nothing listens on. */
export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** A command that waits until this many trials have run it. */
export async function meetingPoint(count = 2) {
  const waiting: ServerResponse[] = [];
  const url = await listen((_, response) => {
    if (waiting.push(response) === count) for (const each of waiting.splice(0)) each.end();
  });
  return `curl -s --noproxy '*' ${url}`;
}

/** For each process below `root` that is pasta or has `mark` in its arguments: whether it still runs. */
export function processesNaming(root: number, mark: string) {
  const pids = descendantsOf(root).filter((pid) => {
    try {
      return new RegExp(`pasta|${mark}`).test(readFileSync(`/proc/${pid}/cmdline`, "utf8"));
    } catch {
      return false;
    }
  });
  return pids.map((pid) => () => isRunning(pid));
}

/** The folders and processes that a run with this TMPDIR has left behind. */
export function leftoversIn(tmp: string) {
  return [...readdirSync(tmp), ...processesUnder(tmp)];
}

/** Known by their HOME or, where they have cleared their environment, by the folder that they work in. */
export function processesUnder(dir: string) {
  return readdirSync("/proc").filter((pid) => {
    try {
      const hasHome = readFileSync(`/proc/${pid}/environ`, "utf8").includes(`HOME=${dir}/`);
      return hasHome || readlinkSync(`/proc/${pid}/cwd`).startsWith(`${dir}/`);
    } catch {
      return false;
    }
  });
}
