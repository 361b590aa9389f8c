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
  existsSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { removeTrees } from "../../../lib/process/remove.ts";
import { copyTree } from "../../../lib/process/system.ts";

/** Copies one folder's files into another. What is in the way is replaced, and never written through as `cp` would. */
export async function copyOver(from: string, to: string): Promise<void> {
  for (const entry of readdirSync(from, { withFileTypes: true })) {
    const [source, target] = [join(from, entry.name), join(to, entry.name)];
    if (entry.isDirectory()) {
      reclaimFolder(target);
      await copyOver(source, target);
      continue;
    }
    await clear(target);
    if (entry.isSymbolicLink()) symlinkSync(readlinkSync(source), target);
    else copyFileSync(source, target, constants.COPYFILE_EXCL);
  }
}

/** Writes one file in the same way. Gives its path. */
export async function writeOver(root: string, path: string, text: string): Promise<string> {
  let folder = root;
  for (const name of path.split("/").slice(0, -1)) reclaimFolder((folder = join(folder, name)));
  const file = join(root, path);
  await clear(file);
  writeFileSync(file, text, { flag: "wx", mode: 0o600 });
  return file;
}

/** Copies a folder to a new one, less these paths. Gives the copy's path. */
export async function copyWithout(from: string, to: string, withheld: string[]): Promise<string> {
  await copyTree(from, to);
  for (const path of withheld.map((each) => join(to, each))) {
    // In this commit a link may be where the other had a folder, and nothing behind a link is ours to remove.
    const isOurs = existsSync(dirname(path)) && realpathSync(dirname(path)) === dirname(path);
    if (isOurs && statSync(dirname(path)).isDirectory()) rmSync(path, { recursive: true, force: true });
  }
  return to;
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
