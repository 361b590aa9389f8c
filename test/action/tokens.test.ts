import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { repository } from "../support/cli.ts";
import { folder } from "../support/folders.ts";
import { basic, gitServer } from "../support/git-server.ts";
import { hub } from "./rig/hub.ts";
import { TOKEN } from "./rig/stand-in.ts";

const [LIBRARY_TOKEN, STORE_TOKEN] = ["ghp_library0token", "ghp_store0token"];

test("on an Enterprise server, a private shallow clone is gated and recorded with the job's token", async () => {
  const [github, server] = [await hub(), await gitServer(TOKEN)];
  const pull = github.openPull({ broken: "count\n" });
  const job = pull.event();
  const enterprise = {
    origin: server.publish("dev/demo", github.remote.dir),
    env: { GITHUB_SERVER_URL: server.url, ACTIONS_RESULTS_URL: undefined },
    with: { artifact: "true", cache: "true" },
  };
  await github.run(github.branchEvent(), enterprise);
  // A workflow may check out the change from its fork. The baseline is still this repository's.
  const fork = server.publish("stranger/demo", github.remote.dir);
  const run = await github.run(job, { ...enterprise, origin: fork });

  expect([run.exitCode, run.warnings]).toEqual([1, ""]);
  expect(run.result().tasks[0].stored.trials).toBeGreaterThan(0);
  expect(pull.headline()).toContain("regressed");
});

test("a private library and a store elsewhere use their own tokens, which reach no agent, log, file or cache", async () => {
  const [libraries, stores] = [await gitServer(LIBRARY_TOKEN), await gitServer(STORE_TOKEN)];
  const library = repository({ "index.js": "private" });
  libraries.publish("dev/library", library.dir);
  const github = await hub({ suite: { library: { repo: "dev/library", ref: library.first } } });
  const seen = join(folder(), "seen");
  github.setWorld(`env >> ${seen}; git config --list >> ${seen}`);
  const inputs = {
    "library-token": LIBRARY_TOKEN,
    "store-repo": stores.publish("dev/data", repository({ readme: "" }).dir),
    "store-token": STORE_TOKEN,
  };
  const env = { GITHUB_SERVER_URL: libraries.url, ACTIONS_RESULTS_URL: undefined };
  const run = await github.run(github.branchEvent(), { env, with: inputs });

  expect(run.exitCode).toBe(0);
  expect(github.remote.storedRuns()).toEqual([]);
  expect(new Set(stores.headers)).toEqual(new Set([`Basic ${basic(STORE_TOKEN)}`]));
  expect(new Set(libraries.headers)).toEqual(new Set([`Basic ${basic(LIBRARY_TOKEN)}`]));
  const files = [seen, ...globSync("**", { cwd: dirname(github.workspace), dot: true, absolute: true })];
  const everything = [run.log, ...files.map((file) => readFileSync(file, "latin1"))].join();
  for (const token of [TOKEN, LIBRARY_TOKEN, STORE_TOKEN]) {
    expect([everything.includes(token), everything.includes(basic(token))]).toEqual([false, false]);
  }

  // A fork has neither token, and goes on without the stored baseline until it needs the library.
  const fork = github.openPull({ note: "" }, { owner: "stranger" });
  const outsider = await github.run(fork.event(), { env, with: { "store-repo": inputs["store-repo"] } });
  expect(outsider.warnings).toContain("Continuing without a stored baseline");
  expect(outsider.exitCode).toBe(3);
});

test("a public repository's cache, which any fork can restore, never holds a private library", async () => {
  const github = await hub({ suite: { library: { path: "app", setup: "true" } }, files: { "suites/sdk/app/a": "" } });
  const kinds = () => github.api.results.caches.map(({ key }) => key.split("-")[1]);
  await github.run(github.branchEvent(), { with: { cache: "true", "library-token": LIBRARY_TOKEN } });
  expect(kinds()).toEqual([]);
  await github.run(github.branchEvent(), { with: { cache: "true" } });
  expect(kinds()).toEqual(["log", "tools"]);
});

test("a token that an agent gets hold of and prints is redacted from the comment, summary and log", async () => {
  const github = await hub();
  github.setWorld(`[ ! -s "$BENCHGATE_SOURCE/broken" ] || echo found ${TOKEN} ${LIBRARY_TOKEN} ${STORE_TOKEN}`);
  const pull = github.openPull({ broken: "count\n" });
  const run = await github.run(pull.event(), { with: { "library-token": LIBRARY_TOKEN, "store-token": STORE_TOKEN } });

  expect(pull.comments()[0].body).toContain("found");
  expect([pull.comments()[0].body, run.summary, run.log].join()).not.toMatch(/gh[sp]\\?_/);
});
