// Under act, with Gitea as the forge: a private repository from its first push to a new baseline. Prints JSON.
import { join } from "node:path";
import pRetry from "p-retry";
import { WORKFLOW, actRunner } from "../rig/act.ts";
import { startGitea } from "../rig/gitea.ts";
import { product } from "../rig/product.ts";
import { remoteRepository, shallowCheckout } from "../rig/remote.ts";

const dir = process.cwd();
const REPO = "/repos/dev/demo";
const gitea = await startGitea(join(dir, "gitea"));
const [dev, robot] = [await gitea.addUser("dev"), await gitea.addUser("robot")];
await dev.call("POST", "/user/repos", { name: "demo", private: true, default_branch: "main" });
await dev.call("PUT", `${REPO}/collaborators/robot`, { permission: "write" });
const label = await dev.call("POST", `${REPO}/labels`, { name: "benchgate-accept", color: "#00aa00" });

const files = { ...product({ treatment: { secrets: ["ANTHROPIC_API_KEY"] } }), ".github/workflows/gate.yml": WORKFLOW };
const clone = remoteRepository(join(dir, "clone"), files);
const origin = `${gitea.origin}/dev/demo.git`;
const git = (...args: string[]) => clone.git("-c", `http.extraheader=Authorization: token ${dev.token}`, ...args);
const act = actRunner({ dir, apiUrl: gitea.apiUrl, token: robot.token });
// Gitea takes in a push, and finds out whether a pull request merges, in the background.
const patiently = (call: () => Promise<any>) => pRetry(call, { retries: 200, factor: 1, minTimeout: 300 });

async function run(ref: string, event: string, payload: object) {
  shallowCheckout(join(dir, "checkout"), clone.dir, clone.git("rev-parse", ref), origin);
  const result = await act(join(dir, "checkout"), event, { repository: await dev.call("GET", REPO), ...payload });
  git("fetch", "-q", origin, "benchgate-data:benchgate-data");
  return { ...result, stored: clone.storedRuns().length };
}

const recordMain = () => run("main", "push", { ref: "refs/heads/main", after: clone.git("rev-parse", "main") });

async function propose(branch: string, changes: Record<string, string>) {
  clone.commit(branch, changes, "main");
  git("push", "-q", origin, branch);
  const pull_request = await patiently(() =>
    dev.call("POST", `${REPO}/pulls`, { title: branch, head: branch, base: "main" }),
  );
  const { number } = pull_request;
  const gate = async () => ({
    ...(await run(branch, "pull_request", { number, pull_request })),
    comments: await dev.call("GET", `${REPO}/issues/${number}/comments`),
  });
  return { number, gate };
}

git("push", "-q", origin, "main");
const pushed = await recordMain();

const pull = await propose("harm", { broken: "count\n" });
const harmful = await pull.gate();
await dev.call("POST", `${REPO}/issues/${pull.number}/labels`, { labels: [label.id] });
const labelled = await pull.gate();

await patiently(() => dev.call("POST", `${REPO}/pulls/${pull.number}/merge`, { Do: "merge" }));
git("fetch", "-q", origin, "main:main");
const merged = await recordMain();
const later = await (await propose("later", { note: "harmless" })).gate();

console.log(JSON.stringify({ pushed, harmful, labelled, merged, later }));
process.exit();
