// A repository on the stand-in, with the events that GitHub would send about it.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { type Files, folder, writeFiles } from "../../support/folders.ts";
import { type ProductOptions, product } from "./product.ts";
import { remoteRepository, shallowCheckout } from "./remote.ts";
import { type Job, startJob } from "./runner.ts";
import { standIn } from "./stand-in.ts";

export const LABEL = "benchgate-accept";

/** Most cases need neither service, and loading their clients doubles a run's time. */
const LEAN = { artifact: "false", cache: "false" };
export const SERVICES = { artifact: "true", cache: "true" };

export async function hub(options: ProductOptions & { files?: Files } = {}) {
  const dir = folder();
  const [world, calls] = [join(dir, "world.sh"), join(dir, "calls")];
  const setWorld = (script = "") => writeFileSync(world, `echo "$BENCHGATE_TASK" >> ${calls}\n${script}\n`);
  setWorld();
  writeFileSync(calls, "");
  const files = (more: ProductOptions = {}) => product({ ...options, ...more, world });
  const remote = remoteRepository(join(dir, "remote"), { ...files(), ...options.files });
  const api = await standIn();
  api.commitsBetween = (base, head) => remote.git("rev-list", `${base}..${head}`).split("\n");
  onTestFinished(() => {
    api.close();
    expect(api.problems).toEqual([]);
  });

  let lastRun = 1000;
  const repository = { default_branch: "main", private: false };
  const event = (name: string, ref: string, sha: string, payload: object = {}): Job => ({
    name,
    ref,
    sha,
    id: ++lastRun,
    payload: structuredClone({ repository, ...payload }),
  });
  const tip = (branch: string) => remote.git("rev-parse", branch);

  function openPull(changes: Files, { owner = "dev", base = "main" } = {}) {
    const number = api.pulls.length + 1;
    const branch = `change-${number}`;
    const side = (login, ref) => ({
      label: `${login}:${ref}`,
      ref,
      sha: tip(ref),
      repo: { full_name: `${login}/demo` },
    });
    remote.commit(branch, changes, base);
    const pull: any = {
      number,
      state: "open",
      labels: [],
      mergeable: true,
      base: side("dev", base),
      head: side(owner, branch),
    };
    api.pulls.push(pull);
    const testMerge = () => (pull.merge_commit_sha = remote.merge(`refs/pull/${number}/merge`, base, branch));
    const comments = () => api.comments.filter(({ issue }) => issue === number);
    const headlines = () => comments().map(({ body }) => body.split("\n")[0]);
    return {
      number,
      branch,
      testMerge,
      push: (more: Files) => void (pull.head.sha = remote.commit(branch, more)),
      event: () => event("pull_request", `refs/pull/${number}/merge`, testMerge(), { pull_request: pull }),
      targetEvent: () => (
        testMerge(),
        event("pull_request_target", "refs/heads/main", tip("main"), { pull_request: pull })
      ),
      /** `ahead` is the queue's commit before this one. */
      queueEvent(ahead = base) {
        const ref = `refs/heads/gh-readonly-queue/${base}/pr-${number}-${tip(ahead)}`;
        const sha = remote.merge(ref, ahead, branch);
        const group = { head_ref: ref, head_sha: sha, base_ref: `refs/heads/${base}`, base_sha: tip(ahead) };
        return event("merge_group", ref, sha, { merge_group: group });
      },
      finishedEvent: ({ id }: Job) =>
        event("workflow_run", "refs/heads/main", tip("main"), {
          workflow_run: {
            id,
            run_attempt: 1,
            event: "pull_request",
            head_sha: pull.head.sha,
            head_branch: branch,
            head_repository: pull.head.repo,
          },
        }),
      merge() {
        const sha = remote.merge(`refs/heads/${base}`, base, branch);
        Object.assign(pull, { state: "closed", merged_at: "2026-01-01T00:00:00Z", merge_commit_sha: sha });
      },
      label: (by = "maintainer") => api.label(number, LABEL, by),
      unlabel: () => api.unlabel(number, LABEL, "maintainer"),
      comments,
      headlines,
      /** That of the last comment. */
      headline: () => headlines().at(-1),
    };
  }

  return {
    api,
    remote,
    files,
    openPull,
    setWorld,
    workspace: join(dir, "workspace"),
    /** How many trials have started. */
    trials: () => readFileSync(calls, "utf8").split("\n").length - 1,
    branchEvent: (name = "push", branch = "main") => event(name, `refs/heads/${branch}`, tip(branch)),
    run(job: Job, more: Partial<Job> & { origin?: string; files?: Files } = {}) {
      api.runs[job.id] = job.name;
      shallowCheckout(join(dir, "workspace"), remote.dir, job.sha, more.origin);
      writeFiles(join(dir, "workspace"), more.files ?? {});
      return startJob(dir, api, { ...job, ...more, with: { ...LEAN, ...more.with } });
    },
  };
}
