import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "./support/cli.ts";
import { folder } from "./support/folders.ts";
import { shellOnNode20 } from "./support/node20.ts";
import { BREAKS_B, product } from "./support/product.ts";

// The demo runs on Node 20 in commands/demo.test.ts.
test("on Node 20, a baseline is recorded, a gate blocks a break, and the results are read again", async (context) => {
  const repo = product();
  const sh = await shellOnNode20(context, repo.dir);
  await sh("benchgate validate evals\nbenchgate record evals\nbenchgate plan evals\nbenchgate doctor evals");
  await sh("benchgate history");

  repo.write(BREAKS_B);
  await sh(`benchgate gate evals --base ${repo.first}`, 1);
  expect(repo.statuses()).toMatchObject({ b: "regressed" });
  await sh("benchgate report .benchgate/out --out again");
  expect(repo.read("again/report.html")).toContain("regressed");
});

test("on Node 20, init writes a suite that runs", async (context) => {
  const skill = "---\nname: ship\ndescription: Ships a release.\n---\n## Push a release\n```sh\nship push --now\n```\n";
  const repo = product({ "skills/ship/SKILL.md": skill });
  const sh = await shellOnNode20(context, repo.dir);
  await sh(`benchgate init --name ship --command 'cat "$BENCHGATE_SKILLS/SKILL.md"'`);
  await sh("benchgate run suites/ship --trials 1");
  expect(repo.result().arms).toMatchObject({ "with-skill": { passRate: 1 } });
});

test("on Node 20, a table in Windows-1252 is compared", async (context) => {
  const rows = "old,coût \x80,1\nnew,coût \x80,0\n".repeat(20);
  const sh = await shellOnNode20(context, folder({ "t.csv": Buffer.from(`system,task,passed\n${rows}`, "latin1") }));
  expect(await sh("benchgate compare t.csv --baseline old --candidate new", 1)).toContain("coût €");
});

test("on Node 20, the library decides", async (context) => {
  const program = `import { gate } from ${JSON.stringify(join(ROOT, "dist/index.js"))};
    const runTrial = async ({ arm }) => ({ outcome: arm === "baseline" ? "pass" : "fail" });
    console.log((await gate({ tasks: [{ id: "a", stored: { passed: 10, trials: 10 } }], runTrial })).verdict);`;
  const sh = await shellOnNode20(context, folder({ "main.mjs": program }));
  expect(await sh("node main.mjs")).toBe("regression");
});
