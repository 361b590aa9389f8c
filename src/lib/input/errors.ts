/** A position in a user's file. Lines and columns start at 1. */
export interface Place {
  file: string;
  line?: number;
  column?: number;
}

/** Invalid input: a bad suite, input, credential or usage. Any other error is a fault in benchgate. */
export class InputError extends Error {
  override name = "InputError";

  constructor(
    readonly problem: string,
    readonly place?: Place,
  ) {
    super(place ? `${formatPlace(place)}  ${problem}` : problem);
  }
}

export function formatPlace({ file, line, column }: Place): string {
  return [file, line, column].filter((part) => part !== undefined).join(":");
}

/** Gives an error that has no place of its own the place of what caused it. */
export function placed(error: unknown, place: Place): unknown {
  return error instanceof InputError && !error.place ? new InputError(error.problem, place) : error;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The system's code for a failed call, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error ? String(error.code) : undefined;
}

/** How programs say it. */
export const DISK_FULL = /No space left on device|Disk quota exceeded|ENOSPC/;

export function isDiskFull(error: unknown): boolean {
  return ["ENOSPC", "EDQUOT"].includes(codeOf(error) ?? "");
}

/** The path, or a folder on the way to it, is not there. */
export function isMissing(error: unknown): boolean {
  return ["ENOENT", "ENOTDIR"].includes(codeOf(error) ?? "");
}
