import { closeSync, constants, fstatSync, openSync, readSync } from "node:fs";
import { codeOf } from "../input/errors.ts";
import { MEGABYTE } from "../input/text.ts";

/**
 * Reads a file that an agent could write, or gives undefined where there is none. It throws for a link, which could
 * lead outside the sandbox, and for a pipe, which would never end.
 */
export function readLeftFile(path: string, maxBytes: number): Buffer | undefined {
  let file: number;
  try {
    file = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  } catch (error) {
    if (codeOf(error) === "ENOENT") return undefined;
    throw new Error(codeOf(error) === "ELOOP" ? "it is a link, not a file." : `it cannot be read (${codeOf(error)}).`);
  }
  try {
    const stats = fstatSync(file);
    if (!stats.isFile()) throw new Error("it is a folder, a pipe or a device, not a file.");
    if (stats.size > maxBytes) throw new Error(`it is over the limit of ${maxBytes / MEGABYTE} MB.`);
    const bytes = Buffer.alloc(stats.size);
    return bytes.subarray(0, readSync(file, bytes));
  } finally {
    closeSync(file);
  }
}
