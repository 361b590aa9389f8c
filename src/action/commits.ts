import { resolve } from "node:path";
import { context } from "@actions/github";
import { type Repository, findRepository } from "../git/repository.ts";
import { InputError } from "../lib/input/errors.ts";
import { shortCommit } from "../lib/text/format.ts";
import { insist, needs, tolerate } from "./api/client.ts";
import { mergesByLastCommit, testMergeOf } from "./api/pulls.ts";
import type { ChangeTrigger, PullTrigger, QueueTrigger } from "./event.ts";
import type { ActionStep } from "./step.ts";

export interface Compared {
  base: string;
  head: string;
  /** The change's own last commit, which stays the same while others merge. */
  tip: string;
}

/** The two commits that differ by this change and by nothing else. */
export async function commitsToCompare(step: ActionStep, trigger: ChangeTrigger): Promise<Compared> {
  switch (trigger.kind) {
    case "queue":
      return { base: await queueBase(step, trigger), head: trigger.head, tip: trigger.head };
    case "branch":
      return { base: trigger.before ?? `${context.sha}^`, head: context.sha, tip: context.sha };
    case "pull":
      return trigger.privileged ? approvedMerge(step, trigger) : ownMerge(step, trigger);
  }
}

/** If one passing check merges everything queued ahead of it, it must cover those changes too. */
async function queueBase(step: ActionStep, { base, branch }: QueueTrigger): Promise<string> {
  const whole = await tolerate("read the merge queue's rules", "", () => mergesByLastCommit(step.api, branch));
  return whole ? (await checkout(step)).resolve(`origin/${branch}`) : base;
}

/** The event's `base.sha` can be stale, which would blame this change for what others merged. */
async function ownMerge(step: ActionStep, pull: PullTrigger): Promise<Compared> {
  const head = context.sha;
  const [base, tip] = head === pull.head ? [] : await (await checkout(step)).parents(head);
  // Gitea and act make no merge commit.
  return base && tip ? { base, head, tip } : { base: pull.base, head, tip: head };
}

/** Under `pull_request_target` the job's commit is the default branch's, so the merge is looked up. */
async function approvedMerge(step: ActionStep, pull: PullTrigger): Promise<Compared> {
  if (pull.outsider === "fork" && !step.inputs.allowForkCode) {
    throw new InputError(
      "Under pull_request_target this would run a fork's code with the repository's secrets. " +
        'Use pull_request, or put the job behind an environment with required reviewers and set "allow-fork-code: true".',
    );
  }
  const head = await insist("find the test merge", needs("pull-requests: read"), () =>
    testMergeOf(step.api, pull.number),
  );
  const [base, tip] = await (await checkout(step)).parents(head);
  // Whoever approved this run saw the event's commit. Anything pushed while it waited is unseen.
  if (!base || tip !== pull.head) {
    throw new InputError(
      `This run is for commit ${shortCommit(pull.head)}, but GitHub's test merge is for a different one. ` +
        "Use the run of the latest push, or re-run this job if there has been none.",
    );
  }
  return { base, head, tip };
}

async function checkout({ context: { cwd, credentials, signal }, inputs }: ActionStep): Promise<Repository> {
  const repository = await findRepository(resolve(cwd, inputs.suite), { credentials, signal });
  if (!repository) throw new InputError("The repository is not checked out. Put actions/checkout before this step.");
  return repository;
}
