import { fingerprintOf } from "../../lib/input/hash.ts";
import { plural, whole } from "../../lib/text/format.ts";
import type { TraceSource } from "../../results/importers/trace.ts";

/** Enough for a margin of about ±3%. It bounds what the judge costs and how large the report is. */
export const DEFAULT_SAMPLE = 1000;

/** Those whose names have the lowest hashes. No outcome, time or order of files affects it, so a rerun draws the same. */
export function drawTraces(sources: readonly TraceSource[], size: number): Set<TraceSource> {
  const hashed = sources.map((source) => ({ source, hash: fingerprintOf([source.name]) }));
  return new Set(
    hashed
      .sort((a, b) => (a.hash < b.hash ? -1 : 1))
      .slice(0, size)
      .map(({ source }) => source),
  );
}

export function sampleNote(drawn: number, all: number): string[] {
  if (drawn === all) return [];
  return [
    `The figures are of a sample: the ${whole(drawn)} of ${plural(all, "trace")} whose names have the lowest hashes. Critical checks that need no judge were applied to all. \`--sample\` sets another size.`,
  ];
}
