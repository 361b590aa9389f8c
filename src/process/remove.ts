import { resolve } from "node:path";
import { runSystemTool } from "./system.ts";

/** Removes files and folders of any depth and mode. Links are not followed. */
export async function removeTrees(...paths: string[]): Promise<void> {
  const absolute = paths.map((path) => resolve(path));
  try {
    await runSystemTool("rm", ["-rf", ...absolute]);
  } catch {
    const unlock = ["-type", "d", "!", "-perm", "-700", "-exec", "chmod", "u+rwx", "{}", ";"];
    // Some of the paths are gone by now, which `find` counts as a failure.
    await runSystemTool("find", [...absolute, ...unlock]).catch(() => {});
    await runSystemTool("rm", ["-rf", ...absolute]);
  }
}
