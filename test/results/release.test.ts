import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT, benchgate, repository } from "../support/cli.ts";
import { folder } from "../support/folders.ts";

// What release 0.1.0 wrote. If one of these fails, users would lose what they stored: fix the code, not the fixture.
const RELEASE = join(ROOT, "test/fixtures/release-0.1.0");

function copyOf(part: string, dir = folder()) {
  cpSync(join(RELEASE, part), dir, { recursive: true });
  return dir;
}

test("its tasks keep their fingerprints, so their stored trials still count", async () => {
  const repo = repository({});
  copyOf("repository", repo.dir);
  repo.commit();
  repo.write({ "README.md": "Hello" });
  expect((await repo.run("gate", "evals", "--base", "HEAD", "--store", copyOf("store"))).exitCode).toBe(0);
  expect(repo.result().tasks.map(({ stored }: never) => stored)).toEqual([
    { passed: 5, trials: 5 },
    { passed: 5, trials: 5 },
  ]);
});

test("its run's folder opens whole, and gives every field that it gave then", async () => {
  const out = copyOf("out");
  const { stdout } = await benchgate(folder(), ["report", out, "--out", out, "--json"]);
  // Intervals are computed again, and the release found its quantiles to only about eight decimals.
  const parse = (json: string) =>
    JSON.parse(json, (key, value) => (["low", "high"].includes(key) && value ? Number(value.toFixed(8)) : value));
  // Caveats are sentences for people, which are worded again too.
  const { caveats, ...released } = parse(readFileSync(join(RELEASE, "out/result.json"), "utf8"));
  expect(parse(stdout)).toMatchObject({ ...released, caveats: caveats.map(() => expect.any(String)) });
  expect(JSON.parse(stdout).verdict).toBe("regression");
});
