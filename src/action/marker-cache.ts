// Where no comment can hold the marker, the job summary is the scorecard and the cache remembers what it showed.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type CacheEntry, restore, save } from "./cache.ts";
import { type Marker, readMarker } from "./marker.ts";
import type { ActionStep } from "./step.ts";

export async function cachedMarker(step: ActionStep, number: number): Promise<Marker | undefined> {
  const { entry, file } = markerCache(step, number);
  if (step.inputs.cache) await restore(entry);
  return existsSync(file) ? readMarker(readFileSync(file, "utf8")) : undefined;
}

export async function cacheMarker(step: ActionStep, number: number, line: string): Promise<void> {
  if (!step.inputs.cache) return;
  const { entry, file } = markerCache(step, number);
  mkdirSync(entry.dir, { recursive: true });
  writeFileSync(file, line);
  await save(entry);
}

function markerCache({ dirs, identity }: ActionStep, number: number): { entry: CacheEntry; file: string } {
  const entry: CacheEntry = { dir: dirs.ledger, prefixes: [`benchgate-shown-${identity.slug}-pr${number}-`] };
  return { entry, file: join(dirs.ledger, `pr${number}`) };
}
