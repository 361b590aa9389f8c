import { join } from "node:path";
import { context } from "@actions/github";
import pMap from "p-map";
import { gateCommand } from "../commands/gate/gate.ts";
import { messageOf } from "../lib/input/errors.ts";
import type { Run } from "../results/model.ts";
import { pullStore } from "../store/branch.ts";
import { needs, tolerate, insist } from "./api/client.ts";
import { stackBelow } from "./api/pulls.ts";
import { type ArtifactPart, download, listParts } from "./artifacts.ts";
import type { Compared } from "./commits.ts";
import { type ChangeTrigger, outsiderOf } from "./event.ts";
import { annotate } from "./log.ts";
import { resuming } from "./resume.ts";
import type { ActionStep } from "./step.ts";
import { storedName } from "./variant.ts";

/** Runs the gate, or a shard of it, on what the store, the shards and earlier runs already hold. */
export async function gateChange(step: ActionStep, trigger: ChangeTrigger, { base, head }: Compared): Promise<Run> {
  const { baseline, candidate, suiteFrom, shard, mode } = step.inputs;
  const branches = await pullBaseline(step, trigger);
  const merge = mode === "merge" ? await insist("fetch the shards' logs", "", () => fetchShards(step)) : undefined;
  const options = { ...branches, base, head, baseline, candidate, suiteFrom, shard, merge };
  return resuming(step, (common) => gateCommand({ ...common, ...options }, step.context));
}

async function fetchShards(step: ActionStep): Promise<string[]> {
  const shards = (await listParts(step)).filter(({ part }) => /^shard-\d+-of-\d+$/.test(part));
  const dirOf = ({ part }: ArtifactPart): string => join(step.dirs.inbox, part);
  await pMap(shards, (shard) => download(shard, dirOf(shard)), { concurrency: 4 });
  return shards.map(dirOf);
}

export interface BaseBranches {
  branch: string;
  ancestors: string[];
}

/** Fetches the base branch's baseline or, for a stacked pull request, the nearest below it. */
export async function pullBaseline(step: ActionStep, { branch }: ChangeTrigger): Promise<BaseBranches> {
  const { api, inputs, remotes, dirs } = step;
  const trunk: string | undefined = context.payload.repository?.["default_branch"];
  const stack = await tolerate("follow the stack of pull requests", needs("pull-requests: read"), () =>
    stackBelow(api, branch, trunk),
  );
  const branches = [branch, ...(stack ?? []), ...(trunk ? [trunk] : [])];
  // The workflow that records may have no variants.
  const [own = branch, ...ancestors] = new Set([
    ...branches.map((each) => storedName(each, step.identity.job)),
    ...branches,
  ]);
  const choice = { branch: own, ancestors };
  try {
    await pullStore({ ...remotes.store, ...choice, dir: dirs.store, depth: "baseline", signal: step.context.signal });
  } catch (error) {
    // `store-token` is a secret, which an outsider lacks. The gate then measures the base itself.
    if (!inputs.storeRepo || !outsiderOf(step.trigger) || step.context.signal.aborted) throw error;
    annotate("warning", `Continuing without a stored baseline. ${messageOf(error)}`);
  }
  return choice;
}
