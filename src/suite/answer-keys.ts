import { posix } from "node:path";
import { readPlugin } from "../agents/probe/plugin.ts";
import { isWithin } from "../lib/input/paths.ts";
import { findInside } from "../lib/process/confined.ts";
import type { Treatment } from "./model.ts";

/**
 * The `evals` folder of each skill and plugin, from the root. It holds expected answers whether or not the suite
 * includes it. One that does not exist yet is listed too, so that adding it is no change to an arm.
 */
export function answerKeysOf(treatments: Treatment[], source: string, suitePath: string): string[] {
  const plugins = [...new Set(treatments.flatMap((treatment) => treatment.plugins))];
  const owners = new Set([
    ...treatments.flatMap(({ skills }) => skills),
    ...plugins.flatMap((plugin) => [plugin, ...readPlugin(source, plugin).skills]),
  ]);
  return (
    [...owners]
      .flatMap((owner) => {
        const found = findInside(source, owner);
        return "problem" in found || found.stats.isDirectory()
          ? posix.join("path" in found ? found.path : owner, "evals")
          : [];
      })
      // A suite's own folder may hold its agent and its services, which must stay.
      .map((folder) => (isWithin(folder, suitePath) ? posix.join(folder, "evals.json") : folder))
  );
}
