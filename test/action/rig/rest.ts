// The part of GitHub's REST API that the Action uses, for the repository dev/demo.
import type { Results } from "./results.ts";

export const BOT = { login: "github-actions[bot]", type: "Bot" };
export const person = (login: string) => ({ login, type: "User" });

export class Refusal extends Error {
  status: number;
  headers: Record<string, string>;
  constructor(status: number, message: string, headers = {}) {
    super(message);
    this.status = status;
    this.headers = headers;
  }
}

export const FORBIDDEN = new Refusal(403, "Resource not accessible by integration");

/** From GitHub's "Permissions required for GitHub Apps". A pull request's comments, labels and timeline go by its own. */
const NEEDS: [RegExp, string][] = [
  [/^actions\//, "actions"],
  [/^repos\/compare/, "contents"],
  [/^issues\/(list-for-repo|create|update)$/, "issues"],
  [/^(issues|pulls)\//, "pull-requests"],
];

export function isPermitted(permissions: Record<string, string>, operation: string, method: string) {
  const [, needed] = NEEDS.find(([pattern]) => pattern.test(operation)) ?? [];
  return !needed || permissions[needed] === "write" || (permissions[needed] === "read" && method === "GET");
}

export function restState() {
  let lastId = 100;
  const state = {
    /** Whose token the job has. */
    caller: BOT,
    comments: [] as { id: number; issue: number; user: typeof BOT; body: string }[],
    issues: [] as any[],
    pulls: [] as any[],
    timeline: [] as any[],
    rules: [] as any[],
    /** The event of each workflow run, by its id. */
    runs: {} as Record<string, string>,
    /** The runs of forks' pull requests. */
    forkRuns: new Set<string>(),
    /** The job's `permissions`. Unset, it may do everything. */
    permissions: undefined as Record<string, string> | undefined,
    commitsBetween: (_base: string, _head: string): string[] => [],
    pull: (number) => state.pulls.find((pull) => pull.number === Number(number)),
    comment(issue: number, user, body: string) {
      state.comments.push({ id: ++lastId, issue, user, body });
      return state.comments.at(-1);
    },
    label(issue: number, name: string, login: string) {
      state.pull(issue).labels.push({ name });
      state.timeline.push({ id: ++lastId, issue, event: "labeled", actor: person(login), label: { name } });
    },
    unlabel(issue: number, name: string, login: string) {
      state.pull(issue).labels = state.pull(issue).labels.filter((label) => label.name !== name);
      state.timeline.push({ id: ++lastId, issue, event: "unlabeled", actor: person(login), label: { name } });
    },
  };
  return state;
}

/** By the operation's id in GitHub's description. Each gives a status and a body; lists are paged afterwards. */
export function restRoutes(state: ReturnType<typeof restState>, results: Results) {
  const on = (list, number) => list.filter(({ issue }) => issue === Number(number));
  const fitting = (body) => {
    if (body.body?.length > 65_536) throw new Refusal(422, "Body is too long (maximum is 65536 characters)");
    return body;
  };
  const found = (item) => {
    if (!item) throw new Refusal(404, "Not Found");
    return item;
  };
  const comment = (id) => found(state.comments.find((each) => each.id === Number(id)));
  return {
    "users/get-authenticated": () => {
      if (state.caller.type === "Bot") throw FORBIDDEN;
      return [200, state.caller];
    },
    "issues/list-comments": ({ issue_number }) => [200, on(state.comments, issue_number)],
    "issues/create-comment": ({ issue_number }, body) => [
      201,
      state.comment(Number(issue_number), state.caller, fitting(body).body),
    ],
    "issues/update-comment": ({ comment_id }, body) => [200, Object.assign(comment(comment_id), fitting(body))],
    "issues/delete-comment": ({ comment_id }) => {
      state.comments.splice(state.comments.indexOf(comment(comment_id)), 1);
      return [204];
    },
    "issues/list-labels-on-issue": ({ issue_number }) => [200, found(state.pull(issue_number)).labels],
    "issues/list-events-for-timeline": ({ issue_number }) => [200, on(state.timeline, issue_number)],
    "issues/list-for-repo": (query) => [200, state.issues.filter((issue) => issue.state === query.state)],
    "issues/create": (_, body) => {
      state.issues.push({ number: 500 + state.issues.length, state: "open", user: state.caller, ...fitting(body) });
      return [201, state.issues.at(-1)];
    },
    "issues/update": ({ issue_number }, body) => [
      200,
      Object.assign(found(state.issues.find(({ number }) => number === Number(issue_number))), fitting(body)),
    ],
    "pulls/get": ({ pull_number }) => [200, found(state.pull(pull_number))],
    "pulls/list": (query) => [
      200,
      state.pulls.filter(
        ({ state, head, base }) =>
          state === query.state && (query.head ?? head.label) === head.label && (query.base ?? base.ref) === base.ref,
      ),
    ],
    "repos/compare-commits-with-basehead": ({ basehead }) => {
      const [base, head] = basehead.split("...");
      return [200, { commits: state.commitsBetween(base, head).map((sha) => ({ sha })) }];
    },
    "repos/get-branch-rules": () => [200, state.rules],
    "actions/get-workflow-run": ({ run_id }) => [200, { id: Number(run_id), event: found(state.runs[run_id]) }],
    "actions/list-workflow-run-artifacts": ({ run_id }) => {
      const artifacts = results.artifacts
        .filter(({ run }) => run === run_id)
        .map(({ id, name, blob }) => ({ id, name, size_in_bytes: results.blobs.get(blob)!.length }));
      return [200, { total_count: artifacts.length, artifacts }];
    },
    "actions/list-artifacts-for-repo": (query) => {
      const artifacts = results.artifacts
        .filter(({ name }) => name === query.name)
        .map(({ id, run, name, blob }) => {
          const from = { id: Number(run), repository_id: 1, head_repository_id: state.forkRuns.has(run) ? 2 : 1 };
          return { id, name, size_in_bytes: results.blobs.get(blob)!.length, expired: false, workflow_run: from };
        });
      return [200, { total_count: artifacts.length, artifacts }];
    },
    "actions/download-artifact": ({ artifact_id }) => {
      const { blob } = found(results.artifacts.find(({ id }) => id === Number(artifact_id)));
      return [302, undefined, { location: results.urlOf(blob) }];
    },
  };
}
