// Starts dist/action.js the way GitHub's runner does, and reads back what the runner would.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { parse } from "yaml";
import { NODE_COMPILE_CACHE, ROOT } from "../../support/cli.ts";
import { runtimeToken } from "./results.ts";
import { TOKEN } from "./stand-in.ts";

export const METADATA = parse(readFileSync(join(ROOT, "action.yml"), "utf8"));

export interface Job {
  name: string;
  payload: object;
  ref: string;
  sha: string;
  id: number;
  attempt?: number;
  actor?: string;
  with?: Record<string, string>;
  env?: Record<string, string | undefined>;
  /** A command that starts Node. */
  under?: string[];
}

export function startJob(dir: string, forge: { origin: string; apiUrl: string }, job: Job) {
  const temp = join(dir, "temp");
  rmSync(temp, { recursive: true, force: true });
  mkdirSync(temp, { recursive: true });
  const file = (name: string, content = "") => (writeFileSync(join(temp, name), content), join(temp, name));
  const read = (name: string) => readFileSync(join(temp, name), "utf8");
  const given = { suite: "suites/sdk", token: TOKEN, variant: "null", ...job.with };
  const inputs = Object.entries<any>(METADATA.inputs).map(([name, input]) => [
    `INPUT_${name.toUpperCase()}`,
    given[name] ?? input.default ?? "",
  ]);
  const env = {
    PATH: process.env.PATH,
    HOME: temp,
    CI: "true",
    NODE_COMPILE_CACHE,
    RUNNER_TEMP: temp,
    GITHUB_WORKSPACE: join(dir, "workspace"),
    GITHUB_REPOSITORY: "dev/demo",
    // The toolkit takes a .localhost name for GitHub's own hosting, which has artifacts.
    GITHUB_SERVER_URL: "http://github.localhost",
    GITHUB_API_URL: forge.apiUrl,
    GITHUB_EVENT_NAME: job.name,
    GITHUB_EVENT_PATH: file("event.json", JSON.stringify(job.payload)),
    GITHUB_REF: job.ref,
    GITHUB_SHA: job.sha,
    GITHUB_ACTOR: job.actor ?? "author",
    GITHUB_RUN_ID: String(job.id),
    GITHUB_RUN_ATTEMPT: String(job.attempt ?? 1),
    GITHUB_OUTPUT: file("output"),
    GITHUB_STATE: file("state"),
    GITHUB_STEP_SUMMARY: file("summary"),
    ACTIONS_RESULTS_URL: forge.origin,
    ACTIONS_CACHE_SERVICE_V2: "true",
    ACTIONS_RUNTIME_TOKEN: runtimeToken(job.id, job.ref),
    ...Object.fromEntries(inputs),
    ...job.env,
  };
  const [program, ...args] = [...(job.under ?? []), process.execPath];
  const node = (script: string, more = {}) =>
    execa(program, [...args, join(ROOT, script)], {
      cwd: env.GITHUB_WORKSPACE,
      env: { ...env, ...more },
      extendEnv: false,
      reject: false,
      all: true,
      stdin: "ignore",
    });
  const main = node(METADATA.runs.main);
  const ended = main.then(({ exitCode, all: log }) => {
    const outputs = pairsIn(read("output"));
    const state = Object.entries(pairsIn(read("state"))).map(([name, value]) => [`STATE_${name}`, value]);
    const out = (name: string) => readFileSync(join(outputs["out-dir"], name), "utf8");
    return {
      exitCode,
      log,
      outputs,
      summary: read("summary"),
      errors: annotationsIn(log, "error"),
      warnings: annotationsIn(log, "warning"),
      out,
      result: () => JSON.parse(out("result.json")),
      postStep: () => node(METADATA.runs.post, Object.fromEntries(state)),
    };
  });
  return Object.assign(ended, { kill: (signal: NodeJS.Signals) => main.kill(signal) });
}

function pairsIn(text: string): Record<string, string> {
  return Object.fromEntries(
    [...text.matchAll(/^(.+)<<(.+)\r?\n([^]*?)\r?\n\2$/gm)].map(([, name, , value]) => [name, value]),
  );
}

function annotationsIn(log: string, level: string) {
  return log
    .split("\n")
    .filter((line) => line.startsWith(`::${level}`))
    .join("\n");
}
