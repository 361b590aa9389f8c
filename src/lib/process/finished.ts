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
