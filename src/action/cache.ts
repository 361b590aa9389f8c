import { existsSync } from "node:fs";
import { tmpdir } from "node:os";
import { relative } from "node:path";
import { getState, saveState } from "@actions/core";
import { tolerate } from "./api/client.ts";

const TEMP = process.env["RUNNER_TEMP"] || tmpdir();

const kept = new Set<string>();

/** A folder that outlives the job in the Actions cache. */
export interface CacheEntry {
  dir: string;
  /** Key prefixes, the best match first. The newest entry that has one is restored; a new entry has the first. */
  prefixes: [string, ...string[]];
}

/** True where the best match was there. */
export async function restore({ dir, prefixes: [best, ...others] }: CacheEntry): Promise<boolean> {
  const key = await withCache((cache) => cache.restoreCache([relative(TEMP, dir)], best, others));
  if (key) kept.add(dir);
  return key?.startsWith(best) ?? false;
}

export async function save({ dir, prefixes: [best] }: CacheEntry): Promise<void> {
  if (!existsSync(dir)) return;
  // An entry cannot be overwritten, so each gets a key of its own.
  const id = await withCache((cache) => cache.saveCache([relative(TEMP, dir)], `${best}${Date.now()}`));
  if (id === undefined || id === -1) kept.delete(dir);
  else kept.add(dir);
}

/** The cache has this folder. GitHub may refuse a save, as it can under `pull_request_target`. */
export function isKept(dir: string): boolean {
  return kept.has(dir);
}

/** Names what the post step is to save, should this step be killed. Null cancels that. */
export function leaveForPostStep(entry: CacheEntry | null): void {
  saveState("leftover", JSON.stringify(entry));
}

export async function saveLeftovers(): Promise<void> {
  const entry = JSON.parse(getState("leftover") || "null") as CacheEntry | null;
  if (entry) await save(entry);
}

/** The cache only saves money, so its failure is a warning. */
async function withCache<Result>(
  use: (cache: typeof import("@actions/cache")) => Promise<Result>,
): Promise<Result | undefined> {
  if (!process.env["ACTIONS_RESULTS_URL"] && !process.env["ACTIONS_CACHE_URL"]) return undefined;
  const cache = await import("@actions/cache");
  if (!cache.isFeatureAvailable()) return undefined;
  // An entry is only found under the very path that it was saved with, and RUNNER_TEMP differs between runners.
  process.chdir(TEMP);
  return tolerate("use the Actions cache", "", () => use(cache));
}
