// A recording can clear a task, so whose are read matters as much as the verdict. Those of holdout tasks stay in the job.
import { existsSync, rmSync, statSync } from "node:fs";
import { context } from "@actions/github";
import { globSync } from "tinyglobby";
import { recordingsFolder } from "../gateway/replay/cache.ts";
import { OLDEST_DAYS } from "../gateway/replay/limits.ts";
import { PAGE, needs, tolerate } from "./api/client.ts";
import { canUseArtifacts, download, otherRun, uploadNamed } from "./artifacts.ts";
import { type CacheEntry, restore, save } from "./cache.ts";
import { wouldExposeLibrary } from "./inputs.ts";
import type { ActionStep } from "./step.ts";

/** Fetches the recordings that this job may trust. Returns a function that saves the new ones. */
export async function restoreRecordings(step: ActionStep): Promise<() => Promise<void>> {
  const { trigger, identity, inputs, dirs } = step;
  rmSync(dirs.recordings, { recursive: true, force: true });
  const entryOf = (origin: "base" | "change", key: string): CacheEntry => ({
    dir: recordingsFolder(dirs.recordings, origin),
    prefixes: [`benchgate-recordings-${identity.slug}-${key}-`],
  });
  // Only `record` on a branch saves these, where no pull request can write.
  const base = entryOf("base", "base");
  await restore(base);

  if (trigger.kind === "pull") {
    if (trigger.outsider || trigger.privileged) return async () => {};
    const own = entryOf("change", `pr${trigger.number}`);
    await restore(own);
    const before = stateOf(own);
    return async () => {
      if (stateOf(own) === before || inputs.shard) return;
      await save(own);
      // The merge queue and the base branch cannot read a pull request's cache.
      if (stateOf(own) === "" || !inputs.artifact || !canUseArtifacts() || wouldExposeLibrary(inputs)) return;
      await tolerate("upload the recordings", "", () =>
        uploadNamed(artifactOf(step, trigger.number), own.dir, OLDEST_DAYS),
      );
    };
  }

  // Without the base's, the suite is not one that replays, or has yet to be recorded.
  if (existsSync(base.dir) && canUseArtifacts()) {
    await tolerate("reuse the pull request's recordings", needs("actions: read"), async () => {
      const number = trigger.kind === "queue" ? trigger.number : await mergedPull(step);
      if (number !== undefined) await downloadOfPull(step, number);
    });
  }
  const before = stateOf(base);
  return async () => {
    if (trigger.kind === "branch" && stateOf(base) !== before) await save(base);
  };
}

function artifactOf({ identity }: ActionStep, number: number): string {
  return `benchgate-${identity.slug}-recordings-pr${number}`;
}

async function mergedPull({ api, trigger }: ActionStep): Promise<number | undefined> {
  if (trigger.kind !== "branch" || context.eventName !== "push") return undefined;
  const recent = { state: "closed", base: trigger.branch, sort: "updated", direction: "desc" } as const;
  const { data } = await api.rest.pulls.list({ ...context.repo, ...recent, ...PAGE });
  return data.find(({ merged_at, merge_commit_sha }) => merged_at && merge_commit_sha === context.sha)?.number;
}

/** Any run can upload under any name, a fork's too. So only GitHub's own metadata about the run is trusted. */
async function downloadOfPull(step: ActionStep, number: number): Promise<void> {
  const { actions } = step.api.rest;
  const { data } = await actions.listArtifactsForRepo({ ...context.repo, name: artifactOf(step, number), ...PAGE });
  const newestFirst = data.artifacts.toSorted((a, b) => (b.workflow_run?.id ?? 0) - (a.workflow_run?.id ?? 0));
  for (const { id, name, size_in_bytes: size, expired, workflow_run: from } of newestFirst) {
    if (expired || !from?.id || from.repository_id === undefined || from.head_repository_id !== from.repository_id)
      continue;
    const { data: run } = await actions.getWorkflowRun({ ...context.repo, run_id: from.id });
    if (run.event !== "pull_request" || run.actor?.login === "dependabot[bot]") continue;
    const options = { findBy: otherRun(step, from.id), skipDecompress: false };
    return download({ id, name, size }, recordingsFolder(step.dirs.recordings, "change"), options);
  }
}

function stateOf({ dir }: CacheEntry): string {
  return globSync("**", { cwd: dir, absolute: true })
    .sort()
    .map((file) => `${file} ${statSync(file).mtimeMs}`)
    .join();
}
