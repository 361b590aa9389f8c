// Where no comment can hold the marker, the job summary is the scorecard and the cache remembers what it showed.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Keepsake, restore, save } from "./cache.ts";
import { type Marker, readMarker } from "./marker.ts";
import type { Step } from "./step.ts";

export async function cachedMarker(step: Step, number: number): Promise<Marker | undefined> {
  const { keepsake, file } = markerCache(step, number);
  if (step.inputs.cache) await restore(keepsake);
  return existsSync(file) ? readMarker(readFileSync(file, "utf8")) : undefined;
}

export async function cacheMarker(step: Step, number: number, line: string): Promise<void> {
  if (!step.inputs.cache) return;
  const { keepsake, file } = markerCache(step, number);
  mkdirSync(keepsake.dir, { recursive: true });
  writeFileSync(file, line);
  await save(keepsake);
}

function markerCache({ dirs, identity }: Step, number: number): { keepsake: Keepsake; file: string } {
  const keepsake: Keepsake = { dir: dirs.ledger, prefixes: [`benchgate-shown-${identity.slug}-pr${number}-`] };
  return { keepsake, file: join(dirs.ledger, `pr${number}`) };
}
