/** Runs a program in one workspace, with that workspace's HOME, environment and sandbox. */
export type Shell = (command: Command, options?: ShellOptions) => Promise<Finished>;

/** Text goes to `sh -c`; a list is a program and its arguments. */
export type Command = string | readonly [string, ...string[]];

export interface ShellOptions {
  stdin?: string;
  /** Added to the shell's own environment. */
  env?: Record<string, string>;
  timeoutMs?: number;
  /** Sees each line as it is printed, for streams that are longer than what `Finished` keeps. */
  onLine?: (line: string, stream: "stdout" | "stderr") => void;
  /** Ends the process tree early. The result still comes back. */
  signal?: AbortSignal;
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

/** `EX_TEMPFAIL`: how an agent or a check says that the trouble was not the agent's doing. */
export const EXIT_ERROR = 75;

/** Completes a sentence that starts with the program's name. */
export function endingOf({ timedOut, exitCode, seconds }: Finished): string {
  if (timedOut) return `timed out, and was stopped after ${Number(seconds.toFixed(1))} s`;
  return exitCode === null ? "was ended by a signal" : `exited with code ${exitCode}`;
}

export function outputOf({ stdout, stderr }: Finished): string {
  return `${stdout.trim()}\n${stderr.trim()}`.trim();
}
