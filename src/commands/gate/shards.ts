import { existsSync, mkdirSync } from "node:fs";
import { cp } from "node:fs/promises";
import { join, resolve } from "node:path";
import { attemptsOf } from "../../decide/attempts.ts";
import type { Reason } from "../../decide/model.ts";
import { FILES } from "../../results/files.ts";
import type { Header } from "../../results/model.ts";
import { readHeader, readLog } from "../../results/read.ts";
import type { Logged } from "../shared/resume.ts";

export interface ShardLog extends Logged {
  dir: string;
}

/** The logs of this run among these folders, in the order of their shards. */
export function readShards(dirs: string[], cwd: string, fresh: Header): ShardLog[] {
  return dirs
    .map((dir) => resolve(cwd, dir))
    .filter((dir) => existsSync(join(dir, FILES.header)))
    .map((dir) => ({ dir, header: readHeader(dir) }))
    .filter(({ header }) => header.key === fresh.key && header.shard)
    .sort((a, b) => a.header.shard!.index - b.header.shard!.index)
    .map((shard) => ({ ...shard, entries: attemptsOf(readLog(join(shard.dir, FILES.log))) }));
}

/** Why these shards cannot give a verdict, if they cannot. */
export function missingShards(shards: ShardLog[]): Reason | undefined {
  const count = Math.max(0, ...shards.map(({ header }) => header.shard!.count));
  const present = new Set(shards.map(({ header }) => `${header.shard!.index}/${header.shard!.count}`));
  const missing = Array.from({ length: count }, (_, index) => `${index + 1}/${count}`).filter(
    (name) => !present.has(name),
  );
  if (count > 0 && missing.length === 0) return undefined;
  const text =
    count === 0
      ? "No shard left a log of this run. Run the shards on the same commits, then merge again."
      : `There is no log of shard ${missing.join(", ")} for this run. Run what is missing, then merge again.`;
  return { kind: "shard", verdict: "inconclusive", text };
}

export async function gatherDetails(shards: ShardLog[], out: string): Promise<void> {
  mkdirSync(join(out, FILES.details), { recursive: true });
  for (const from of shards.map(({ dir }) => join(dir, FILES.details)).filter((dir) => existsSync(dir))) {
    await cp(from, join(out, FILES.details), { recursive: true, force: false, verbatimSymlinks: true });
  }
}
