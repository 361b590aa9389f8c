import { existsSync, mkdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { relative } from "node:path";
import { getState, saveState } from "@actions/core";
import { messageOf } from "../input/errors.ts";
import { annotate } from "./log.ts";

const TEMP = process.env["RUNNER_TEMP"] || tmpdir();

/** A folder that outlives the job in the Actions cache. */
export interface Keepsake {
  dir: string;
  /** Starts of keys, the best match first. The newest entry that has one is restored; a new entry has the first. */
  prefixes: [string, ...string[]];
}

export async function restore({ dir, prefixes: [best, ...others] }: Keepsake): Promise<void> {
  mkdirSync(dir, { recursive: true });
  await withCache((cache) => cache.restoreCache([relative(TEMP, dir)], best, others));
}

export async function save({ dir, prefixes: [best] }: Keepsake): Promise<void> {
  // An entry cannot be overwritten, so each gets a key of its own.
  if (existsSync(dir)) await withCache((cache) => cache.saveCache([relative(TEMP, dir)], `${best}${Date.now()}`));
}

/** Names what the post step is to save, should this step be killed. Null takes that back. */
export function leaveForPostStep(keepsake: Keepsake | null): void {
  saveState("leftover", JSON.stringify(keepsake));
}

export async function saveLeftovers(): Promise<void> {
  const keepsake = JSON.parse(getState("leftover") || "null") as Keepsake | null;
  if (keepsake) await save(keepsake);
}

export function canUseCache(): boolean {
  return Boolean(process.env["ACTIONS_RESULTS_URL"] || process.env["ACTIONS_CACHE_URL"]);
}

async function withCache(use: (cache: typeof import("@actions/cache")) => Promise<unknown>): Promise<void> {
  if (!canUseCache()) return;
  try {
    const cache = await import("@actions/cache");
    // An entry is only found under the very path that it was saved with, and RUNNER_TEMP differs between runners.
    process.chdir(TEMP);
    if (cache.isFeatureAvailable()) await use(cache);
  } catch (error) {
    annotate("warning", `The Actions cache could not be used: ${messageOf(error)}`);
  }
}
