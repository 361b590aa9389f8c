// This runs twice a trial, and execa doubles the cost of a spawn: 5.6 ms against 2.5.
import { spawn } from "node:child_process";
import { codeOf } from "../input/errors.ts";
import { collectOutput } from "./output.ts";
import type { Finished, ShellOptions } from "./shell.ts";
import { descendantsOf, endDaemons, sendSignal } from "./tree.ts";

/** Between SIGTERM and SIGKILL. */
const GRACE_MS = 2000;
/** How long pipes may stay open after the tree has been killed. */
const DRAIN_MS = 1000;
/** What a shell exits with where it cannot start a program. */
const CANNOT_START: Record<string, number> = { ENOENT: 127, EACCES: 126 };

export interface Program {
  command: string;
  args: string[];
  env: NodeJS.ProcessEnv;
  cwd?: string;
}

export interface ProgramOptions extends Omit<ShellOptions, "env"> {
  /** A HOME that only this program has, by which its daemons are found. */
  home?: string;
}

const running = new Set<() => void>();
process.on("exit", () => running.forEach((kill) => kill()));

/** Runs a program to its end. However it ends, nothing that it started is left running. */
export function runProgram({ command, args, env, cwd }: Program, options: ProgramOptions = {}): Promise<Finished> {
  const { stdin, timeoutMs, onLine, signal, home } = options;
  return new Promise((resolve, reject) => {
    const startedAt = performance.now();
    const child = spawn(command, args, {
      env,
      cwd,
      detached: true,
      stdio: [stdin ? "pipe" : "ignore", "pipe", "pipe"],
    });
    const { pid } = child;
    if (pid === undefined) {
      child.on("error", (error) => {
        const exitCode = CANNOT_START[codeOf(error) ?? ""];
        if (exitCode === undefined) reject(error);
        else resolve({ exitCode, timedOut: false, stdout: "", stderr: error.message, seconds: 0 });
      });
      return;
    }

    let timedOut = false;
    let seconds = 0;
    let stopping = false;
    let descendants: number[] = [];
    const kill = (): void => {
      for (const each of [-pid, ...descendants]) sendSignal(each, "SIGKILL");
      if (home) endDaemons(home, pid);
    };
    const stop = (): void => {
      if (stopping) return;
      stopping = true;
      descendants = descendantsOf(pid);
      sendSignal(-pid, "SIGTERM");
      clearTimeout(timer);
      timer = setTimeout(kill, GRACE_MS);
    };
    const expire = (): void => {
      timedOut = true;
      stop();
    };
    let timer = timeoutMs === undefined ? undefined : setTimeout(expire, timeoutMs);
    running.add(kill);
    if (signal?.aborted) stop();
    signal?.addEventListener("abort", stop);

    const collect = (name: "stdout" | "stderr"): (() => string) => {
      const output = collectOutput(
        onLine &&
          ((line) => {
            try {
              onLine(line, name);
            } catch (error) {
              kill();
              reject(error);
            }
          }),
      );
      child[name]?.on("data", (chunk: Buffer) => output.add(chunk));
      return () => output.end();
    };
    const stdout = collect("stdout");
    const stderr = collect("stderr");
    // A program need not read its input.
    child.stdin?.on("error", () => {}).end(stdin);

    child.on("exit", () => {
      seconds = Math.round(performance.now() - startedAt) / 1000;
      signal?.removeEventListener("abort", stop);
      running.delete(kill);
      kill();
      clearTimeout(timer);
      // Timers run before pending reads, so after a stall the pipes get one more turn.
      timer = setTimeout(() => setImmediate(() => child.stdio.forEach((pipe) => pipe?.destroy())), DRAIN_MS);
    });
    child.on("close", (exitCode) => {
      clearTimeout(timer);
      resolve({ exitCode, timedOut, stdout: stdout(), stderr: stderr(), seconds });
    });
  });
}
