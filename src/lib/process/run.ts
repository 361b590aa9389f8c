import { once } from "node:events";
import { execa } from "execa";
import { collectOutput } from "./output.ts";
import { descendantsOf, endDaemons, processIds, sendSignal } from "./tree.ts";

/** Between SIGTERM and SIGKILL. */
const GRACE_MS = 2000;
/** How long pipes may stay open after the tree has been killed. */
const DRAIN_MS = 1000;
/** What a shell exits with where it cannot start a program. */
const CANNOT_START: Record<string, number> = { ENOENT: 127, EACCES: 126 };

export interface Program {
  command: string;
  args: string[];
  env: Record<string, string>;
  cwd?: string;
}

export interface ProgramOptions {
  stdin?: string;
  timeoutMs?: number;
  /** Sees each line as it is printed, for streams that are longer than what `Finished` keeps. */
  onLine?: (line: string, stream: "stdout" | "stderr") => void;
  /** Ends the process tree early. The result still comes back. */
  signal?: AbortSignal;
  /** A HOME that only this program has, by which its daemons are found. */
  home?: string;
}

const running = new Set<() => void>();
process.on("exit", () => running.forEach((kill) => kill()));

/** Runs a program to its end. However it ends, nothing that it started is left running. */
export async function runProgram(
  { command, args, env, cwd }: Program,
  options: ProgramOptions = {},
): Promise<Finished> {
  const { stdin, timeoutMs, onLine, signal, home } = options;
  const older = new Set(home ? processIds() : []);
  const startedAt = performance.now();
  const input = stdin ? { input: stdin } : ({ stdin: "ignore" } as const);
  const child = execa(command, args, {
    ...input,
    env,
    extendEnv: false,
    cwd,
    detached: true,
    buffer: false,
    reject: false,
  });
  const { pid } = child;
  if (pid === undefined) {
    const failure = await child;
    const exitCode = CANNOT_START[failure.code ?? ""];
    if (exitCode === undefined) throw failure;
    return { exitCode, timedOut: false, stdout: "", stderr: failure.originalMessage ?? "", seconds: 0 };
  }

  // execa's own timeout and cancelSignal reach only the first process, and not its tree.
  let timedOut = false;
  let descendants: number[] | undefined;
  const kill = (): void => {
    for (const each of [-pid, ...(descendants ?? [])]) sendSignal(each, "SIGKILL");
    if (home) endDaemons(home, older);
  };
  const stop = (): void => {
    if (descendants) return;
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

  const thrown: unknown[] = [];
  const [stdout, stderr] = (["stdout", "stderr"] as const).map((name) => {
    const pass = (line: string): void => {
      try {
        onLine?.(line, name);
      } catch (error) {
        thrown.push(error);
        kill();
      }
    };
    const output = collectOutput(onLine && pass);
    child[name].on("data", (chunk: Buffer) => output.add(chunk));
    return output;
  });

  const [exitCode] = (await once(child, "exit")) as [number | null];
  const seconds = Math.round(performance.now() - startedAt) / 1000;
  signal?.removeEventListener("abort", stop);
  running.delete(kill);
  kill();
  clearTimeout(timer);
  // Timers run before pending reads, so after a stall the pipes get one more turn.
  timer = setTimeout(() => setImmediate(() => child.stdio.forEach((pipe) => pipe?.destroy())), DRAIN_MS);
  await child;
  clearTimeout(timer);
  const finished = { exitCode, timedOut, stdout: stdout!.end(), stderr: stderr!.end(), seconds };
  if (thrown.length > 0) throw thrown[0];
  return finished;
}

export interface Finished {
  /** Null where a signal ended it. */
  exitCode: number | null;
  timedOut: boolean;
  /** Of very long output, the start and the end. */
  stdout: string;
  stderr: string;
  seconds: number;
}

/** `EX_TEMPFAIL`: how an agent or a check says that the failure was not the agent's fault. */
export const EXIT_ERROR = 75;

/** Completes a sentence that starts with the program's name. */
export function endingOf({ timedOut, exitCode, seconds }: Finished): string {
  if (timedOut) return `timed out, and was stopped after ${Number(seconds.toFixed(1))} s`;
  return exitCode === null ? "was ended by a signal" : `exited with code ${exitCode}`;
}

export function outputOf({ stdout, stderr }: Finished): string {
  return `${stdout.trim()}\n${stderr.trim()}`.trim();
}
