import {
  chmodSync,
  constants,
  copyFileSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  symlinkSync,
  unlinkSync,
} from "node:fs";
import { join } from "node:path";
import { removeTrees } from "../../lib/process/remove.ts";

/** Lays one folder's files over another. What is in the way is replaced, and never written through as `cp` would. */
export async function layOver(from: string, to: string): Promise<void> {
  for (const entry of readdirSync(from, { withFileTypes: true })) {
    const [source, target] = [join(from, entry.name), join(to, entry.name)];
    if (entry.isDirectory()) {
      reclaimFolder(target);
      await layOver(source, target);
      continue;
    }
    await clear(target);
    if (entry.isSymbolicLink()) symlinkSync(readlinkSync(source), target);
    else copyFileSync(source, target, constants.COPYFILE_EXCL);
  }
}

/** Makes a path a real folder that we can write to, whatever an agent left there. */
export function reclaimFolder(path: string): void {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (stats?.isDirectory()) {
    if ((stats.mode & 0o700) !== 0o700) chmodSync(path, stats.mode | 0o700);
    return;
  }
  if (stats) unlinkSync(path);
  mkdirSync(path, { recursive: true });
}

export async function clear(path: string): Promise<void> {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (stats?.isDirectory()) await removeTrees(path);
  else if (stats) unlinkSync(path);
}
