import { DISK_FULL } from "../input/errors.ts";
import { runProgram } from "./run.ts";

/** The machine failed, which says nothing about an agent. */
export class MachineError extends Error {
  override name = "MachineError";

  constructor(
    message: string,
    readonly code?: string,
  ) {
    super(message);
  }
}

/** Runs one of the system's own file tools, which are several times quicker than Node's on large trees. */
export async function runSystemTool(command: string, args: string[]): Promise<void> {
  const env = { PATH: `/usr/bin:/bin:${process.env.PATH}`, LC_ALL: "C" };
  const { exitCode, stderr } = await runProgram({ command, args, env });
  if (exitCode === 0) return;
  throw new MachineError(
    stderr.split("\n", 1)[0] || `${command} was killed`,
    DISK_FULL.test(stderr) ? "ENOSPC" : undefined,
  );
}
