import { context } from "@actions/github";
import * as z from "zod";
import { InputError } from "../lib/input/errors.ts";

export type Trigger = ChangeTrigger | FinishedRun | IdleTrigger;
export type ChangeTrigger = PullTrigger | QueueTrigger | BranchTrigger;

export interface PullTrigger {
  kind: "pull";
  number: number;
  /** The base branch. */
  branch: string;
  /** As the event had them. The base may since have moved. */
  base: string;
  head: string;
  /** It comes from someone who cannot push to the repository. */
  outsider?: "fork" | "dependabot";
  /** `pull_request_target`, which has secrets whoever wrote the change. */
  privileged: boolean;
}

export interface QueueTrigger {
  kind: "queue";
  number?: number;
  branch: string;
  base: string;
  head: string;
}

export interface BranchTrigger {
  kind: "branch";
  branch: string;
  /** The branch's commit before a push. */
  before?: string;
}

/** `workflow_run`, for a pull request's run. */
export interface FinishedRun {
  kind: "finished-run";
  run: RunId;
  head: string;
  /** `owner:branch`, as the API finds pull requests. */
  from: string;
}

export interface IdleTrigger {
  kind: "idle";
  why: string;
}

export interface RunId {
  id: number;
  attempt: number;
}

const side = z.object({ sha: z.string(), ref: z.string(), repo: z.object({ full_name: z.string() }).nullish() });
const pullEvent = z.object({
  pull_request: z.object({
    number: z.int(),
    merged_at: z.string().nullish(),
    base: side,
    head: side.partial({ ref: true }),
  }),
});
const queueEvent = z.object({
  merge_group: z.object({ base_sha: z.string(), base_ref: z.string(), head_sha: z.string(), head_ref: z.string() }),
});
const pushEvent = z.object({ deleted: z.boolean().optional(), before: z.string().optional() });
const finishedRunEvent = z.object({
  workflow_run: z.object({
    id: z.int(),
    run_attempt: z.int().default(1),
    event: z.string(),
    head_sha: z.string(),
    head_branch: z.string().nullable(),
    head_repository: z.object({ full_name: z.string() }).nullable(),
  }),
});

export function readTrigger(): Trigger {
  switch (context.eventName) {
    case "pull_request":
    case "pull_request_target":
      return pullOf(read(pullEvent));
    case "merge_group":
      return queueOf(read(queueEvent));
    case "push":
    case "schedule":
    case "workflow_dispatch":
      return branchOf(read(pushEvent));
    case "workflow_run":
      return finishedRunOf(read(finishedRunEvent));
    default:
      throw new InputError(
        `benchgate does not run on "${context.eventName}". It gates on pull_request and merge_group, ` +
          "and records on push, schedule and workflow_dispatch.",
      );
  }
}

/** Why GitHub has kept the repository's secrets from this job, if it has. */
export function outsiderOf(trigger: Trigger): PullTrigger["outsider"] {
  return trigger.kind === "pull" && !trigger.privileged ? trigger.outsider : undefined;
}

export function thisRun(): RunId {
  return { id: context.runId || 0, attempt: context.runAttempt || 1 };
}

export function runUrl({ id }: RunId): string {
  return `${context.serverUrl}/${context.repo.owner}/${context.repo.repo}/actions/runs/${id}`;
}

function pullOf({
  pull_request: { number, merged_at, base, head },
}: z.output<typeof pullEvent>): PullTrigger | IdleTrigger {
  // One that is merely closed is still gated: a check belongs to the commit, which an open pull request may share.
  if (merged_at) return { kind: "idle", why: "The pull request is already merged." };
  // A fork that has been deleted has no repository.
  const fork = head.repo === null || head.repo?.full_name !== base.repo?.full_name;
  const outsider = fork ? "fork" : context.actor === "dependabot[bot]" ? "dependabot" : undefined;
  const privileged = context.eventName === "pull_request_target";
  return { kind: "pull", number, branch: base.ref, base: base.sha, head: head.sha, outsider, privileged };
}

function queueOf({ merge_group: group }: z.output<typeof queueEvent>): QueueTrigger {
  // The event names no pull request, but its ref does: gh-readonly-queue/main/pr-12-<base>.
  const number = Number(/\/pr-(\d+)-[^/]+$/.exec(group.head_ref)?.[1]) || undefined;
  const branch = group.base_ref.replace(/^refs\/heads\//, "");
  return { kind: "queue", number, branch, base: group.base_sha, head: group.head_sha };
}

function branchOf({ deleted, before }: z.output<typeof pushEvent>): BranchTrigger | IdleTrigger {
  const branch = /^refs\/heads\/(.+)/.exec(context.ref)?.[1];
  if (!branch) return { kind: "idle", why: `Baselines are kept for branches, and ${context.ref} is not one.` };
  if (deleted) return { kind: "idle", why: `The branch ${branch} was deleted.` };
  if (branch.startsWith("gh-readonly-queue/")) return { kind: "idle", why: "A merge queue's branch is not recorded." };
  return { kind: "branch", branch, before: /^0*$/.test(before ?? "") ? undefined : before };
}

function finishedRunOf({ workflow_run: run }: z.output<typeof finishedRunEvent>): FinishedRun | IdleTrigger {
  if (run.event !== "pull_request" || !run.head_repository) {
    return { kind: "idle", why: "That run was not for an open pull request." };
  }
  const from = `${run.head_repository.full_name.split("/")[0]}:${run.head_branch}`;
  return { kind: "finished-run", run: { id: run.id, attempt: run.run_attempt }, head: run.head_sha, from };
}

function read<Schema extends z.ZodType>(schema: Schema): z.output<Schema> {
  const parsed = schema.safeParse(context.payload);
  if (parsed.success) return parsed.data;
  throw new InputError(
    `The ${context.eventName} event is missing fields that GitHub normally sends.\n${z.prettifyError(parsed.error)}`,
  );
}
