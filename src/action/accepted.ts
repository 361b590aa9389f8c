import { context } from "@actions/github";
import { type BlockingFinding, coveredBy, holdsFor } from "../decide/accept.ts";
import { readStored } from "../store/read.ts";
import { needs, tolerate } from "./api/client.ts";
import { findComments } from "./api/comment.ts";
import { isNamed, readLabel } from "./api/label.ts";
import { commitsBetween, recentlyMerged } from "./api/pulls.ts";
import type { ActionStep } from "./step.ts";
import { storedName } from "./variant.ts";

export interface Accepted {
  accept: string[];
  acceptAll: boolean;
  acceptedBy: string;
}

/** The drops in pass rate that a record accepts as intended: by the `accept` input, and by labels on what has been merged. */
export async function acceptedSinceLastRecord(
  step: ActionStep,
  branch: string,
  name: () => Promise<string>,
): Promise<Accepted> {
  const { accept } = step.inputs;
  const purpose = "read the labels of merged pull requests";
  const findings =
    (await tolerate(purpose, needs("pull-requests: read"), () => acceptedByLabel(step, branch, name))) ?? [];
  const people = [...findings.map(({ by }) => by), ...(accept.length > 0 ? [context.actor] : [])];
  return {
    accept: [...accept.filter((id) => id !== "all"), ...findings.flatMap(({ task }) => task ?? [])],
    acceptAll: accept.includes("all") || findings.some(({ kind }) => kind === "suite"),
    acceptedBy: [...new Set(people)].join(", "),
  };
}

async function acceptedByLabel(
  step: ActionStep,
  branch: string,
  name: () => Promise<string>,
): Promise<(BlockingFinding & { by: string })[]> {
  const { api, identity, dirs, inputs } = step;
  if (!inputs.acceptLabel) return [];
  const labelled = await recentlyMerged(api, branch, isNamed(inputs.acceptLabel));
  if (labelled.length === 0) return [];
  // A record can be cancelled or never start, so this looks back to the last one that was stored.
  const suite = await name();
  const stored = storedName(branch, identity.job);
  const { latest } = readStored({ dir: dirs.store, suite, branch: stored });
  const since = (latest?.branch === stored && latest.commit) || undefined;
  // A re-run of the push accepts again. A nightly run must not, or it would mistake drift for the accepted drop.
  if (since === context.sha && context.eventName !== "push") return [];
  const landed = await commitsBetween(api, since, context.sha);

  const findings = [];
  for (const { number, tip } of labelled.filter(({ commit }) => landed.has(commit))) {
    const [comment] = await findComments(api, number, identity, suite);
    const label = await readLabel(api, number, inputs.acceptLabel);
    if (!comment || !label) continue;
    const covered = coveredBy(label, comment.marker.ledger).filter(holdsFor({ fingerprint: null, commit: tip }));
    findings.push(...covered.map((finding) => ({ ...finding, by: label.by })));
  }
  return findings;
}
