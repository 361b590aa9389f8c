import { dirname } from "node:path";
import { execa, execaSync } from "execa";
import type { TestContext } from "vitest";
import { folder } from "./folders.ts";
import { missing, needProgram } from "./needs.ts";

// Anyone but root needs a user namespace to make a network namespace in.
const AS_ROOT = process.getuid?.() === 0 ? [] : ["--map-root-user"];
const PATH = [dirname(process.execPath), process.env.PATH, "/usr/sbin", "/sbin"].join(":");

/** Skips the test where no network namespace can be made. */
export function needNamespace(context: TestContext) {
  needProgram(context, "unshare");
  const probe = execaSync("unshare", [...AS_ROOT, "--net", "ip", "link", "set", "lo", "up"], {
    reject: false,
    env: { PATH },
  });
  if (probe.failed) missing(context, `no network namespace can be made here (${probe.stderr})`);
}

/**
 * Runs a command where the only network is its own loopback, with a fresh HOME, PATH, `env` and nothing else.
 * A server that it is to reach must be started by the command itself. Whatever it started ends with it.
 */
export function inNamespace(command: string[], options: { cwd?: string; env?: Record<string, string> } = {}) {
  const isolate = [...AS_ROOT, "--net", "--pid", "--mount-proc", "--kill-child"];
  // The shell stays as the first process, to reap orphans and so that signals reach the command as usual.
  const script = 'ip link set lo up && "$@"; exit $?';
  return execa("unshare", [...isolate, "sh", "-c", script, "sh", ...command], {
    cwd: options.cwd,
    reject: false,
    stdin: "ignore",
    killSignal: "SIGKILL",
    extendEnv: false,
    env: { PATH, HOME: folder(), DO_NOT_TRACK: "1", NO_COLOR: "1", ...options.env },
  });
}
