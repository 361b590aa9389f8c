import { expect, test } from "vitest";
import type { Inputs } from "../../src/action/inputs.ts";
import { variantOf } from "../../src/action/variant.ts";
import { SERVICES, hub } from "./rig/hub.ts";

test.for([
  [null, {}, ""],
  [{}, {}, ""],
  [{ os: "ubuntu", node: 22 }, {}, "node=22, os=ubuntu"],
  [{ model: { name: "a", effort: 1 } }, {}, 'model={"effort":1,"name":"a"}'],
  [{ suite: "sdk", node: 22 }, {}, "node=22"],
  [{ suite: "suites/sdk" }, {}, ""],
  [{ agent: "codex" }, { candidate: "codex" }, ""],
  [{ shard: 2 }, { shard: { index: 2, count: 4 } }, ""],
  [{ os: "ubuntu" }, { mode: "merge" }, ""],
  [null, { variant: "22", mode: "merge" }, "22"],
] as const)("the matrix %j with the inputs %j is the variant %j", ([matrix, more, expected]) => {
  const inputs = { suite: "suites/sdk", variant: JSON.stringify(matrix, null, 2), ...more };
  expect(variantOf(inputs as Inputs)).toBe(expected);
});

test("matrix jobs on one suite each have their own baseline, log, artifact and comment", async () => {
  const github = await hub();
  const on = (node: number, more = {}) => ({ with: { variant: JSON.stringify({ node }), ...more } });
  const push = github.branchEvent();
  for (const node of [20, 22]) expect((await github.run(push, on(node))).exitCode).toBe(0);
  expect(new Set(github.remote.storedRuns().map((path) => path.split("/")[2])).size).toBe(2);

  const pull = github.openPull({ broken: "count\n" });
  const job = pull.event();
  github.setWorld("echo right; exit");
  const unharmed = await github.run(job, on(22, SERVICES));
  github.setWorld();
  const harmed = await github.run(job, on(20, SERVICES));

  expect([unharmed.exitCode, harmed.exitCode, harmed.warnings]).toEqual([0, 1, ""]);
  expect(github.api.results.artifacts).toHaveLength(2);
  expect(pull.comments().map(({ body }) => body)).toEqual([
    expect.stringMatching(/^.*no regression.*\n\nVariant: `node=22`/),
    expect.stringMatching(/^.*regressed.*\n\nVariant: `node=20`/),
  ]);
});
