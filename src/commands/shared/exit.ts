import { InputError, isDiskFull, messageOf } from "../../lib/input/errors.ts";
import type { Run } from "../../results/model.ts";

export const EXIT = { pass: 0, skipped: 0, regression: 1, inconclusive: 2, input: 3, fault: 4 } as const;

export function exitOf({ ending }: Run): number {
  if (ending.decision) return EXIT[ending.decision.verdict];
  const unmet = ending.certificates?.filter(({ met }) => !met) ?? [];
  if (unmet.some(({ breaches }) => breaches)) return EXIT.regression;
  if (ending.undone > 0) return EXIT.inconclusive;
  if (unmet.some(({ moreTrials }) => moreTrials === null)) return EXIT.regression;
  return unmet.length > 0 ? EXIT.inconclusive : EXIT.pass;
}

/** What a job's signal is aborted with, and so what the job throws. */
export class Interrupted extends Error {
  override name = "Interrupted";
}

/** The one place that turns an error into an exit code and words. */
export function explain(error: unknown): { code: number; message: string } {
  if (error instanceof InputError) return { code: EXIT.input, message: error.message };
  if (error instanceof Interrupted) return { code: EXIT.inconclusive, message: error.message };
  if (isDiskFull(error)) {
    return {
      code: EXIT.inconclusive,
      message: `The disk is full (${messageOf(error)}). Finished trials are kept: free some space and add --resume.`,
    };
  }
  const detail = (error instanceof Error && error.stack) || messageOf(error);
  return { code: EXIT.fault, message: `This is a bug in benchgate, not a verdict. Please report it.\n${detail}` };
}

/** Trials need a POSIX shell and process groups. */
export function refuseUnsupported(): void {
  const { platform } = process;
  if (platform === "linux" || platform === "darwin") return;
  const advice = platform === "win32" ? "Run it in WSL, or on a Linux runner." : "Run it on Linux.";
  throw new InputError(`benchgate runs on Linux and macOS, and this is ${platform}. ${advice}`);
}
