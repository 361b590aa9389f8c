// Under act, with a local git remote and the stand-in API. Prints what it saw as JSON.
import { join } from "node:path";
import type { Files } from "../../support/folders.ts";
import { WORKFLOW, actRunner } from "../rig/act.ts";
import { workflowsIn } from "../rig/docs.ts";
import { type ProductOptions, product } from "../rig/product.ts";
import { remoteRepository, shallowCheckout } from "../rig/remote.ts";
import { person } from "../rig/rest.ts";
import { TOKEN, standIn } from "../rig/stand-in.ts";

const dir = process.cwd();
const api = await standIn();
const act = actRunner({ dir, apiUrl: api.apiUrl, token: TOKEN });

function site(options: ProductOptions, workflow = WORKFLOW) {
  const remote = remoteRepository(join(dir, "remote"), { ...product(options), ".github/workflows/gate.yml": workflow });
  const checkout = join(dir, "checkout");
  const run = (sha: string, event: string, payload: object) => {
    shallowCheckout(checkout, remote.dir, sha);
    return act(checkout, event, { repository: { default_branch: "main" }, ...payload });
  };
  const side = (ref: string) => ({ ref, sha: remote.git("rev-parse", ref), repo: { full_name: "dev/demo" } });
  api.pulls.push({ number: 1, labels: [] });
  remote.git("branch", "change", "main");
  return {
    remote,
    run,
    side,
    push: () => run(side("main").sha, "push", { ref: "refs/heads/main", after: side("main").sha }),
    pull: async (changes: Files) => {
      remote.commit("change", changes);
      const pull_request = { number: 1, base: side("main"), head: side("change") };
      const result = await run(remote.merge("refs/pull/1/merge", "main", "change"), "pull_request", {
        number: 1,
        pull_request,
      });
      const comments = api.comments.filter(({ user }) => user.type === "Bot");
      return { ...result, comments: structuredClone(comments) };
    },
  };
}

const SCENARIOS = {
  async "harm-and-fix"() {
    const { remote, push, pull } = site({ treatment: { secrets: ["ANTHROPIC_API_KEY"] } });
    const pushed = { ...(await push()), stored: remote.storedRuns().length };
    const harmful = await pull({ broken: "count\n" });
    const fixed = await pull({ broken: "", note: "fixed" });
    return { pushed, harmful, fixed, stored: remote.storedRuns().length };
  },

  async "approved-fork"() {
    const [recipe] = workflowsIn("docs/recipes.md");
    const { remote, run, side } = site({ treatment: { secrets: ["ANTHROPIC_API_KEY"] } }, recipe);
    remote.commit("change", { broken: "count\n" });
    const head = { ...side("change"), repo: { full_name: "stranger/demo" } };
    const merge_commit_sha = remote.merge("refs/pull/1/merge", "main", "change");
    const pull_request = Object.assign(api.pull(1), { base: side("main"), head, mergeable: true, merge_commit_sha });
    const approved = await run(side("main").sha, "pull_request_target", { action: "opened", number: 1, pull_request });
    return { ...approved, comments: api.comments };
  },

  async "large-suite"() {
    const tasks = Array.from(
      { length: 1000 },
      (_, index) => `a-task-whose-name-is-as-long-as-real-ones-get-to-be-${index}`,
    );
    // One trial per task, and a baseline for only a few, keep this to seconds.
    const suite = { gate: { confirm: false, trials: 1 } };
    const { remote, push, pull } = site({ tasks: tasks.slice(0, 3), suite });
    await push();
    remote.commit("main", product({ tasks, suite }));
    const chat = () => Array.from({ length: 125 }, () => api.comment(1, person("reviewer"), "Looks good."));
    chat();
    chat();
    const first = await pull({ note: "" });
    const second = await pull({ "notes.md": "ignored" });
    return { first, second, total: api.comments.length };
  },
};

const seen = await SCENARIOS[process.argv[2]]();
api.close();
console.log(JSON.stringify({ ...seen, problems: api.problems }));
