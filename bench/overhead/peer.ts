import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { NO_OP } from "./project.ts";
import type { Bench } from "./row.ts";

export const PEER_VERSION = "0.126.0";

const QUIET = {
  PROMPTFOO_DISABLE_TELEMETRY: "1",
  PROMPTFOO_DISABLE_UPDATE: "1",
  PROMPTFOO_DISABLE_SHARING: "1",
  PROMPTFOO_DISABLE_REMOTE_GENERATION: "1",
  DO_NOT_TRACK: "1",
};

/** Installs promptfoo once, in the user's cache: it is far too large to be a dependency. */
export async function installPeer(): Promise<string> {
  const dir = join(
    process.env["XDG_CACHE_HOME"] || join(homedir(), ".cache"),
    `benchgate-bench/promptfoo-${PEER_VERSION}`,
  );
  if (!existsSync(join(dir, "installed"))) {
    console.error(`Installing promptfoo ${PEER_VERSION} into ${dir}`);
    mkdirSync(dir, { recursive: true });
    await execa("npm", ["install", "--prefix", dir, "--ignore-scripts", "--no-audit", `promptfoo@${PEER_VERSION}`]);
    writeFileSync(join(dir, "installed"), "");
  }
  return join(dir, "node_modules/.bin/promptfoo");
}

/** The seconds that promptfoo takes, with no network but its own loopback and none of our environment. */
export async function timePeer(program: string, args: string[], home: string): Promise<number> {
  const asRoot = process.getuid?.() === 0 ? [] : ["--map-root-user"];
  const script = 'ip link set lo up && exec "$@"';
  const { durationMs } = await execa("unshare", [...asRoot, "--net", "sh", "-c", script, "sh", program, ...args], {
    cwd: home,
    stdin: "ignore",
    extendEnv: false,
    env: { PATH: `${dirname(process.execPath)}:/usr/bin:/bin:/usr/sbin:/sbin`, HOME: home, ...QUIET },
  });
  return durationMs / 1000;
}

/** It has no check that runs a command, so it gets a cheaper one than ours, within its own process. */
export async function timePeerTrials(bench: Bench, program: string, tasks: number, repeats: number): Promise<number> {
  const home = bench.folder();
  const tests = Array.from({ length: tasks }, (_, task) => ({
    vars: { task },
    assert: [{ type: "contains", value: "hello" }],
  }));
  writeFileSync(join(home, "agent.sh"), NO_OP.agent);
  writeFileSync(
    join(home, "config.json"),
    JSON.stringify({ prompts: ["Say hello {{task}}."], providers: ["exec: sh agent.sh"], tests }),
  );
  const flags = ["--no-cache", "--no-table", "--no-progress-bar", "--max-concurrency", "4", "--output", "out.jsonl"];
  const seconds = await timePeer(program, ["eval", "-c", "config.json", "--repeat", String(repeats), ...flags], home);
  const done = readFileSync(join(home, "out.jsonl"), "utf8").trim().split("\n").length;
  if (done !== tasks * repeats) throw new Error(`promptfoo ran ${done} trials, not ${tasks * repeats}.`);
  return seconds;
}
