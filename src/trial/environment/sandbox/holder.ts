import { once } from "node:events";
import { text } from "node:stream/consumers";
import { execa } from "execa";
import { findProgram } from "./programs.ts";

export const SYSTEM_PATH = "/usr/bin:/bin:/usr/sbin:/sbin";

/** A process that keeps namespaces open. It waits on a pipe from benchgate, so it ends even if benchgate is killed. */
export interface Holder {
  pid: number;
  /** What its script printed. */
  printed: string;
  close(): Promise<void>;
}

/** Runs `script` at the end of this command line, then waits. Gives what it said if it failed. */
export async function startHolder(command: string[], script: string): Promise<Holder | { problem: string }> {
  const [program, ...args] = [...command, "/bin/sh", "-c", `${script} && exec cat`];
  const options = { env: { PATH: SYSTEM_PATH }, extendEnv: false, detached: true, reject: false, buffer: false };
  const child = execa(program!, args, options);
  const said = text(child.stderr).catch(() => "");
  const printed = await Promise.race([once(child.stdout, "data").then(String), child.then(() => undefined)]);
  if (printed === undefined) {
    const lines = (await said).split("\n").filter((line) => line && !line.endsWith("to syslog"));
    return { problem: lines.at(-1) ?? `${program} did not start` };
  }
  return {
    pid: child.pid!,
    printed: printed.trim(),
    async close() {
      child.stdin.end();
      await child;
    },
  };
}

/** A command that runs its arguments in a process's user namespace and one more. */
export function enter(pid: number, namespace: "--net" | "--mount"): string[] {
  const nsenter = findProgram("nsenter", SYSTEM_PATH) ?? "nsenter";
  return [nsenter, "--target", String(pid), "--user", namespace, "--preserve-credentials", "--"];
}
