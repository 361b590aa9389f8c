import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { execaSync } from "execa";
import { stringify } from "yaml";
import type { TrialRecord } from "../../src/results/model.ts";
import { readDetail } from "../../src/results/transcript.ts";
import { PRINT_PEAK, peakMegabytes } from "../../test/support/peak.ts";
import { type Timed, timeNode } from "./launch.ts";
import type { Bench } from "./row.ts";

export const ROOT = resolve(import.meta.dirname, "../..");
export const CLI = join(ROOT, "dist/cli.js");

export interface Plan {
  /** A shell script. */
  agent: string;
  tasks?: number;
  check?: object;
  treatment?: object;
  suite?: object;
  run?: object;
  files?: Record<string, string>;
  /** Programs, by their path in benchgate's cache. */
  cached?: Record<string, string>;
}

export interface Project {
  dir: string;
  commit(files: Record<string, string>): void;
  /** The seconds that a command of benchgate takes. It must exit 0. */
  time(...args: string[]): Promise<number>;
  weigh(...args: string[]): Promise<{ seconds: number; megabytes: number }>;
  /** The last run's trials, which must all have passed. */
  trials(): TrialRecord[];
  answerOf(trial: TrialRecord): string;
}

/** A git repository with a scripted agent and a suite in `evals/`. */
export function projectOf(bench: Bench, plan: Plan): Project {
  const [dir, cache] = [bench.folder(), bench.folder()];
  const out = join(dir, ".benchgate/out");
  const git = (...args: string[]): unknown =>
    execaSync("git", ["-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0", ...args], {
      cwd: dir,
    });
  const commit = (files: Record<string, string>): void => {
    write(dir, files);
    git("add", "-A");
    git("commit", "-qm", "change");
  };
  const run = (nodeFlags: string[], args: string[]): Promise<Timed> => {
    rmSync(out, { recursive: true, force: true });
    return timeNode(bench, [...nodeFlags, CLI, ...args], { cwd: dir, env: { XDG_CACHE_HOME: cache } });
  };
  write(join(cache, "benchgate"), plan.cached ?? {}, 0o755);
  git("init", "-q", "-b", "main");
  commit({ "agent.sh": plan.agent, "evals/suite.yaml": suiteOf(plan), ...plan.files });

  return {
    dir,
    commit,
    time: async (...args) => (await run([], args)).seconds,
    async weigh(...args) {
      const { seconds, stderr } = await run([PRINT_PEAK], args);
      return { seconds, megabytes: peakMegabytes(stderr) };
    },
    trials() {
      const lines = readFileSync(join(out, "trials.jsonl"), "utf8").trim().split("\n");
      const trials = lines.map((line) => JSON.parse(line) as TrialRecord);
      const failed = trials.find(({ outcome }) => outcome !== "pass");
      if (failed) throw new Error(`A trial of the benchmark did not pass: ${JSON.stringify(failed)}`);
      return trials;
    },
    answerOf: (trial) => readDetail(out, trial).trajectory?.answer ?? "",
  };
}

function write(dir: string, files: Record<string, string>, mode?: number): void {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), text, { mode });
  }
}

function suiteOf({ tasks = 20, check = { run: "true" }, treatment, suite, run }: Plan): string {
  const agent = { command: 'sh "$BENCHGATE_SOURCE/agent.sh"' };
  return stringify(
    {
      name: "bench",
      treatments: { current: { agent, ...treatment } },
      tasks: Array.from({ length: tasks }, (_, task) => ({ id: `t${task}`, prompt: "Say hello.", rubric: [check] })),
      run: { sandbox: "off", concurrency: 4, ...run },
      ...suite,
    },
    { aliasDuplicateObjects: false },
  );
}

/** Scripted: it does as little as an agent can that leaves a file and an answer. */
export const NO_OP = {
  agent: 'echo hello > "${OUT:-out.txt}"; echo hello\n',
  check: { run: 'grep -q hello "${OUT:-out.txt}"' },
};
