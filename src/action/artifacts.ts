import { join } from "node:path";
import type { Artifact, FindOptions } from "@actions/artifact";
import { context } from "@actions/github";
import { globSync } from "tinyglobby";
import { InputError } from "../lib/input/errors.ts";
import { runUrl, thisRun } from "./event.ts";
import type { ActionStep } from "./step.ts";

/** Artifacts of one step are told apart by a part: `report`, or `shard-2-of-8`. */
export interface ArtifactPart extends Artifact {
  part: string;
}

/** GitHub Enterprise Server and act lack the service that @actions/artifact calls. */
export function canUseArtifacts(): boolean {
  const hosted = /^github\.com$|\.ghe\.com$|\.localhost$/i.test(new URL(context.serverUrl).hostname);
  return hosted && Boolean(process.env["ACTIONS_RESULTS_URL"]);
}

export function requireArtifacts(): void {
  if (canUseArtifacts()) return;
  throw new InputError(
    'Shards and the mode "comment" need GitHub\'s artifact service, which this server or runner does not have. Run the gate in a single job.',
  );
}

/** Gives the artifact's address. */
export function upload({ identity }: ActionStep, part: string, dir: string): Promise<string> {
  return uploadNamed(`benchgate-${identity.slug}-${part}-attempt-${thisRun().attempt}`, dir);
}

export async function uploadNamed(name: string, dir: string, retentionDays?: number): Promise<string> {
  const files = globSync("**", { cwd: dir, followSymbolicLinks: false }).map((file) => join(dir, file));
  const { id } = await (await client()).uploadArtifact(name, files, dir, { retentionDays });
  return `${runUrl(thisRun())}/artifacts/${id}`;
}

/** Each part's latest attempt. Re-running only the failed jobs keeps the others' artifacts, and ids have no order. */
export async function listParts({ identity }: ActionStep, options?: FindOptions): Promise<ArtifactPart[]> {
  const pattern = new RegExp(`^benchgate-${identity.slug}-(.+)-attempt-(\\d+)$`);
  const { artifacts } = await (await client()).listArtifacts(options);
  const parts = artifacts.flatMap((artifact) => {
    const [, part, attempt] = pattern.exec(artifact.name) ?? [];
    return part ? [{ ...artifact, part, attempt: Number(attempt) }] : [];
  });
  return [...new Map(parts.sort((a, b) => a.attempt - b.attempt).map((each) => [each.part, each])).values()];
}

/** Reading another run's artifacts needs `actions: read`. */
export function otherRun({ inputs: { token } }: ActionStep, workflowRunId: number): NonNullable<FindOptions["findBy"]> {
  return { token, workflowRunId, repositoryOwner: context.repo.owner, repositoryName: context.repo.repo };
}

export async function download(
  { id }: Artifact,
  path: string,
  options?: FindOptions & { skipDecompress: boolean },
): Promise<void> {
  await (await client()).downloadArtifact(id, { ...options, path });
}

async function client(): Promise<typeof import("@actions/artifact").default> {
  requireArtifacts();
  return (await import("@actions/artifact")).default;
}
