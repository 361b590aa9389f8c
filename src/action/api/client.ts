import { getOctokit } from "@actions/github";
import { retry } from "@octokit/plugin-retry";
import { throttling } from "@octokit/plugin-throttling";
import { InputError, messageOf } from "../../lib/input/errors.ts";
import { annotate, print } from "../log.ts";

export type Api = ReturnType<typeof getOctokit>;

export const PAGE = { per_page: 100 };

// The hourly limit can take an hour to lift, and the runner is paid for by the minute.
const LONGEST_WAIT_SECONDS = 120;

export function openApi(token: string): Api {
  const onRateLimit = (seconds: number, _request: unknown, _api: unknown, retries: number): boolean => {
    const wait = seconds <= LONGEST_WAIT_SECONDS && retries < 3;
    if (wait) print(`GitHub's rate limit was reached. Trying again in ${seconds} s.`);
    return wait;
  };
  const throttle = { onRateLimit, onSecondaryRateLimit: onRateLimit };
  const api = getOctokit(token, { throttle }, retry, throttling);
  // Later versions of the API drop `merge_commit_sha`.
  api.hook.before("request", ({ headers }) => void (headers["x-github-api-version"] = "2022-11-28"));
  return api;
}

/** For calls that must not change the verdict: a failure becomes a warning, with the advice where it was a refusal. */
export async function tolerate<Result>(
  purpose: string,
  advice: string,
  call: () => Promise<Result>,
): Promise<Result | undefined> {
  return call().catch((error: unknown) => {
    annotate("warning", failureOf(purpose, advice, error));
    return undefined;
  });
}

/** For calls that the step cannot do without. GitHub's failure is not a bug in benchgate. */
export async function insist<Result>(purpose: string, advice: string, call: () => Promise<Result>): Promise<Result> {
  return call().catch((error: unknown) => {
    throw error instanceof InputError ? error : new InputError(failureOf(purpose, advice, error));
  });
}

export function needs(permission: string): string {
  return `Add "${permission}" to the workflow's permissions.`;
}

function failureOf(purpose: string, advice: string, error: unknown): string {
  const cause = messageOf(error).replace(/\.?( - https:\S+)?$/, "");
  const status = error instanceof Error && "status" in error ? error.status : undefined;
  // A rate limit is a 403 too.
  const refused = (status === 403 || status === 404) && !/rate limit/i.test(cause);
  return `Could not ${purpose}: ${cause}.${refused ? ` ${advice}` : ""}`;
}
