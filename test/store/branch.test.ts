import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { pullStore, pushStore } from "../../src/store/branch.ts";
import { allRunPaths, readRuns } from "../../src/store/folder.ts";
import { readStored } from "../../src/store/read.ts";
import { repository } from "../support/cli.ts";
import { type Files, folder, writeFiles } from "../support/folders.ts";
import { gitServer, listen } from "../support/git-server.ts";
import { gitIn } from "../support/git.ts";
import { T0, recorded, storeOf, tasksAt } from "../support/store.ts";

const storeBranch = "benchgate-data";
const someRuns = (times = 1, settings = {}) => storeOf(recorded(tasksAt(1), times, settings).runs);

function bareRemote(files?: Files) {
  const remote = folder();
  const git = gitIn(remote);
  git("init", "-q", "--bare");
  git("config", "uploadpack.allowFilter", "true");
  if (files) repository(files).git("push", "-q", remote, `main:${storeBranch}`);
  return { remote, storeBranch, git };
}

test("a branch that does not exist is an empty store, and an empty store pushes nothing", async () => {
  const at = bareRemote();
  expect(await pullStore({ ...at, dir: folder(), depth: "all" })).toBe(0);
  expect(await pushStore({ ...at, dir: folder() })).toBe(0);
  expect(at.git("for-each-ref")).toBe("");
});

test("a gate pulls only the newest runs of the branch that it reads, and a push from there loses none of the rest", async () => {
  const at = bareRemote({ "README.md": "Results." });
  const main = recorded(tasksAt(1), 30);
  const full = storeOf(main.runs, someRuns(3, { branch: "release" }));
  expect(await pushStore({ ...at, dir: full })).toBe(33);
  expect(await pushStore({ ...at, dir: full })).toBe(0);

  const dir = folder();
  expect(await pullStore({ ...at, dir, depth: "baseline", branch: "stacked", ancestors: ["main"] })).toBe(16);
  expect(readStored({ dir, suite: "sdk" }).of("current", T0)).toEqual(main.baseline.of("current", T0));

  expect(await pushStore({ ...at, dir: storeOf([main.record(tasksAt(1)).run], dir) })).toBe(1);
  expect(await pullStore({ ...at, dir, depth: "all" })).toBe(17);
  expect(readRuns({ dir, suite: "sdk" }).runs).toEqual(main.runs);
  expect(at.git("show", `${storeBranch}:README.md`)).toBe("Results.");
  expect(at.git("fsck", "--strict")).toBe("");
});

test("a damaged run is not pushed, and a pull repairs it", async () => {
  const [at, dir] = [bareRemote(), someRuns(2)];
  const damage = () => writeFiles(dir, { [allRunPaths(dir)[0]!]: "{" });
  await pushStore({ ...at, dir });
  damage();
  expect(await pushStore({ ...bareRemote(), dir })).toBe(1);
  expect(await pullStore({ ...at, dir, depth: "record" })).toBe(1);
  expect(readRuns({ dir, suite: "sdk" }).warnings).toEqual([]);
});

test("a store in another repository takes its own token, and a wrong one names the permission", async () => {
  const server = await gitServer("store-token");
  const remote = server.publish("results", repository({ "README.md": "" }).dir);
  const using = (token: string) => ({ remote, storeBranch, credentials: [{ server: server.url, token }] });
  expect(await pushStore({ ...using("store-token"), dir: someRuns(2) })).toBe(2);
  expect(await pullStore({ ...using("store-token"), dir: folder(), depth: "baseline" })).toBe(2);
  await expect(pullStore({ ...using("wrong"), dir: folder(), depth: "baseline" })).rejects.toThrow('"contents: read"');
});

test("a read-only token names the permission to add, and the address is shown without its password", async () => {
  const url = await listen((_, response) =>
    response.writeHead(403, { "content-type": "text/plain" }).end("Write access to repository not granted."),
  );
  const remote = `${url.replace("//", "//user:hunter2@")}/repo.git`;
  const error = await pushStore({ remote, storeBranch, dir: someRuns() }).catch((thrown) => thrown);
  expect(error).toMatchObject({ name: "InputError", message: expect.stringMatching(/not granted.*"contents: write"/) });
  expect(error.message).not.toContain("hunter2");
});

test("a protected branch says how to let the store through", async () => {
  const at = bareRemote();
  writeFiles(at.remote, {
    "hooks/pre-receive": "#!/bin/sh\necho 'error: GH006: Protected branch update failed'\nexit 1\n",
  });
  chmodSync(join(at.remote, "hooks/pre-receive"), 0o755);
  at.git("config", "core.hooksPath", "hooks");
  const remote = `file://${at.remote}`;
  await expect(pushStore({ remote, storeBranch, dir: someRuns() })).rejects.toThrow(
    /GH006.*Exclude benchgate-data from/,
  );
});

test("a branch that holds code, or a newer store, is left alone", async () => {
  for (const [files, problem] of [
    [{ "src/main.ts": "" }, "contains other files, such as src/main.ts"],
    [{ "benchgate-store.json": '{"format":2}' }, "Upgrade benchgate"],
  ] as const) {
    const at = bareRemote(files);
    await expect(pullStore({ ...at, dir: folder(), depth: "baseline" })).rejects.toThrow(problem);
    await expect(pushStore({ ...at, dir: someRuns() })).rejects.toThrow(problem);
    expect(at.git("rev-list", "--count", storeBranch)).toBe("1");
  }
});

test("a branch name that git would read as a flag or a refspec is refused", async () => {
  for (const name of ["--force", "a:main"]) {
    await expect(pushStore({ ...bareRemote(), storeBranch: name, dir: someRuns() })).rejects.toThrow("is not a ref");
  }
});

test.for([
  ["sha256", "sha1"],
  ["sha1", "sha256"],
  ["sha256", "sha256"],
])("where git defaults to %s, a store on a %s remote is begun, added to and read", async ([local, format]) => {
  const at = { remote: folder(), storeBranch };
  gitIn(at.remote)("init", "-q", "--bare", `--object-format=${format}`);
  vi.stubEnv("GIT_DEFAULT_HASH", local);
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(await pushStore({ ...at, dir: someRuns() })).toBe(1);
  expect(await pushStore({ ...at, dir: someRuns(1, { branch: "release" }) })).toBe(1);
  expect(await pullStore({ ...at, dir: folder(), depth: "all" })).toBe(2);
});
