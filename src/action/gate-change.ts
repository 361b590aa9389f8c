import { join } from "node:path";
import pMap from "p-map";
import { gateJob } from "../commands/gate/gate.ts";
import type { Run } from "../results/model.ts";
import { insist } from "./api/client.ts";
import { type ArtifactPart, download, listParts } from "./artifacts.ts";
import { pullBaseline } from "./baseline.ts";
import type { Compared } from "./commits.ts";
import type { ChangeTrigger } from "./event.ts";
import { resuming } from "./resume.ts";
import type { ActionStep } from "./step.ts";

/** Runs the gate, or a shard of it, on what the store, the shards and earlier runs already hold. */
export async function gateChange(step: ActionStep, trigger: ChangeTrigger, { base, head }: Compared): Promise<Run> {
  const { baseline, candidate, suiteFrom, shard, mode } = step.inputs;
  const branches = await pullBaseline(step, trigger);
  const merge = mode === "merge" ? await insist("fetch the shards' logs", "", () => fetchShards(step)) : undefined;
  const options = { ...branches, base, head, baseline, candidate, suiteFrom, shard, merge };
  return resuming(step, (common) => gateJob({ ...common, ...options }, step.context));
}

async function fetchShards(step: ActionStep): Promise<string[]> {
  const shards = (await listParts(step)).filter(({ part }) => /^shard-\d+-of-\d+$/.test(part));
  const dirOf = ({ part }: ArtifactPart): string => join(step.dirs.inbox, part);
  await pMap(shards, (shard) => download(shard, dirOf(shard)), { concurrency: 4 });
  return shards.map(dirOf);
}
