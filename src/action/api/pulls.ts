import { context } from "@actions/github";
import pRetry from "p-retry";
import { InputError } from "../../lib/input/errors.ts";
import { type Api, PAGE } from "./client.ts";

const DEEPEST_STACK = 10;

/** The branches below this one in a stack of pull requests, nearest first. */
export async function stackBelow(api: Api, branch: string, bottom: string | undefined): Promise<string[]> {
  const stack = [branch];
  while (stack.at(-1) !== bottom && stack.length <= DEEPEST_STACK) {
    const [pull] = await openPullsFrom(api, `${context.repo.owner}:${stack.at(-1)}`);
    if (!pull || stack.includes(pull.base)) break;
    stack.push(pull.base);
  }
  return stack.slice(1);
}

/** `from` is `owner:branch`. */
export async function openPullsFrom(api: Api, from: string): Promise<{ number: number; head: string; base: string }[]> {
  const { data } = await api.rest.pulls.list({ ...context.repo, state: "open", head: from, ...PAGE });
  // A filter that the server cannot read is ignored, and every pull request comes back.
  return data
    .filter(({ head }) => from.endsWith(`:${head.ref}`))
    .map(({ number, head, base }) => ({ number, head: head.sha, base: base.ref }));
}

/** The commit that GitHub makes to see whether a pull request merges. It is made in the background after a push. */
export async function testMergeOf(api: Api, number: number): Promise<string> {
  const pending = new InputError("GitHub has not made this pull request's test merge yet. Re-run the job.");
  const ask = async (): Promise<string> => {
    const { data } = await api.rest.pulls.get({ ...context.repo, pull_number: number });
    if (data.mergeable === false) throw new InputError("The pull request has conflicts. Resolve them and push again.");
    if (!data.mergeable || !data.merge_commit_sha) throw pending;
    return data.merge_commit_sha;
  };
  return pRetry(ask, { retries: 5, shouldRetry: ({ error }) => error === pending });
}

/** Whether the branch's merge queue merges a whole group once its last commit passes, though earlier ones failed. */
export async function mergesByLastCommit(api: Api, branch: string): Promise<boolean> {
  const rules = await api.paginate(api.rest.repos.getBranchRules, { ...context.repo, branch, ...PAGE });
  return rules.some((rule) => rule.type === "merge_queue" && rule.parameters?.grouping_strategy === "HEADGREEN");
}

export interface Merged {
  number: number;
  /** What the merge made on the branch, and the last commit of the change itself. */
  commit: string;
  tip: string;
}

/** Those with the label, among the 100 closed pull requests that were last touched. */
export async function recentlyMerged(
  api: Api,
  branch: string,
  isLabel: (label: { name: string }) => boolean,
): Promise<Merged[]> {
  const recent = { state: "closed", base: branch, sort: "updated", direction: "desc" } as const;
  const { data } = await api.rest.pulls.list({ ...context.repo, ...recent, ...PAGE });
  return data.flatMap(({ number, merged_at, merge_commit_sha: commit, head, labels }) =>
    merged_at && commit && labels.some(isLabel) ? [{ number, commit, tip: head.sha }] : [],
  );
}

/** Up to 250 commits after `since`, ending with `until`. That one is always there. */
export async function commitsBetween(api: Api, since: string | undefined, until: string): Promise<Set<string>> {
  if (!since || since === until) return new Set([until]);
  const { data } = await api.rest.repos.compareCommitsWithBasehead({
    ...context.repo,
    basehead: `${since}...${until}`,
  });
  return new Set([until, ...data.commits.map(({ sha }) => sha)]);
}
