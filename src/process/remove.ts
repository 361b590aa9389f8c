import { rmSync } from "node:fs";
import { resolve } from "node:path";
import { holdsAtLeast } from "./folder-size.ts";
import { runSystemTool } from "./system.ts";

/** Below this, starting `rm` takes longer than the removal. */
const FILES_WORTH_A_PROCESS = 200;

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
