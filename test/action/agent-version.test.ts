import { dirname } from "node:path";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { END, program, registry, say } from "../support/npm-registry.ts";
import { hub } from "./rig/hub.ts";

test("an unpinned CLI keeps to the stored release until a scheduled record, and the cache holds one release", async () => {
  const agent = program(`${say("right")}; ${END}`);
  const npm = await registry({ "1.0.0": agent, "2.0.0": agent });
  const github = await hub({ tasks: ["greet"], treatment: { agent: { use: "codex", model: "m" } } });
  const cachedAfter = async (job) => {
    const { exitCode, log } = await github.run(job, { with: { cache: "true" }, env: npm.env });
    expect(exitCode, log).toBe(0);
    const found = globSync("temp/**/agents/*/@openai/codex/*/package.json", {
      cwd: dirname(github.workspace),
      dot: true,
    });
    return found.map((path) => path.split("/").at(-2));
  };

  npm.state.latest = "1.0.0";
  expect(await cachedAfter(github.branchEvent())).toEqual(["1.0.0"]);
  npm.state.latest = "2.0.0";
  const pull = github.openPull({ note: "matters" });
  expect(await cachedAfter(pull.event())).toEqual(["1.0.0"]);
  pull.merge();
  expect(await cachedAfter(github.branchEvent())).toEqual(["1.0.0"]);
  expect(npm.state.downloads).toBe(1);

  expect(await cachedAfter(github.branchEvent("schedule"))).toEqual(["2.0.0"]);
  expect(await cachedAfter(github.openPull({ note: "again" }).event())).toEqual(["2.0.0"]);
  expect(npm.state.downloads).toBe(2);
});
