import { readdirSync, lstatSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { runSystemTool } from "./system.ts";

/** Below this, starting `rm` takes longer than the removal. */
const FILES_WORTH_A_PROCESS = 200;
const ABANDONED_MS = 24 * 3600 * 1000;

/** Removes files and folders of any depth and mode. Links are not followed. */
export async function removeTrees(...paths: string[]): Promise<void> {
  const absolute = paths.map((path) => resolve(path));
  try {
    if (absolute.length === 1 && !holdsAtLeast(absolute[0]!, FILES_WORTH_A_PROCESS))
      return rmSync(absolute[0]!, { recursive: true, force: true });
    await runSystemTool("rm", ["-rf", ...absolute]);
  } catch {
    const unlock = ["-type", "d", "!", "-perm", "-700", "-exec", "chmod", "u+rwx", "{}", ";"];
    // Some of the paths are gone by now, which `find` counts as a failure.
    await runSystemTool("find", [...absolute, ...unlock]).catch(() => {});
    await runSystemTool("rm", ["-rf", ...absolute]);
  }
}

/** Removes what killed runs left half made in a cache's folder. One from the last day may still be going. */
export async function removeAbandoned(dir: string, prefix = ""): Promise<void> {
  const abandoned = readdirSync(dir)
    .filter((name) => name.startsWith(prefix))
    .map((name) => resolve(dir, name))
    .filter((path) => Date.now() - (lstatSync(path, { throwIfNoEntry: false })?.ctimeMs ?? Infinity) > ABANDONED_MS);
  if (abandoned.length > 0) await removeTrees(...abandoned);
}

/** Counts files and folders, and stops as soon as it has enough. */
export function holdsAtLeast(dir: string, files: number): boolean {
  const folders = [dir];
  let count = 0;
  for (const folder of folders) {
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      if (++count >= files) return true;
      if (entry.isDirectory()) folders.push(join(folder, entry.name));
    }
  }
  return false;
}
