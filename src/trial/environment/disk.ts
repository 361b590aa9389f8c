import { statfsSync } from "node:fs";
import { DISK_FULL } from "../../lib/input/errors.ts";
import { MEGABYTE } from "../../lib/input/text.ts";
import { MachineError } from "../../lib/process/system.ts";

const FULL_BYTES = MEGABYTE;
/** A program that hit a full disk may have cleared up after itself since. */
const NEARLY_FULL_BYTES = 512 * MEGABYTE;

/** A failure on a full disk says nothing about the agent. `said` is what the failing program printed. */
export function refuseFullDisk(dir: string, said: string): void {
  const { bavail, bfree, bsize, ffree, files } = statfsSync(dir);
  const free = (process.getuid?.() === 0 ? bfree : bavail) * bsize;
  const isFull = free < (DISK_FULL.test(said) ? NEARLY_FULL_BYTES : FULL_BYTES) || (files > 0 && ffree === 0);
  if (isFull) throw new MachineError(`no space left for ${dir}`, "ENOSPC");
}
