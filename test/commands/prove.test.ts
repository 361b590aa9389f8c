import { expect, test } from "vitest";
import { scripted } from "../support/trials.ts";

const files = {
  "evals/right/out.txt": "hello",
  "evals/wrong/out.txt": "bye",
  "evals/hidden/test.sh": "grep hello out.txt",
};
const sound = {
  solved: ["-", [{ run: "sh test.sh" }, { answer: { contains: "done" } }], { solution: "right", hidden: "hidden" }],
  unsolved: ["-", [{ file: "out.txt" }]],
};

test("--prove names tasks that doing nothing passes, and solutions that fail", async () => {
  const tasks = {
    ...sound,
    lazy: ["-", [{ answer: { lacks: "sorry" } }, { tool: { never: "drop" } }, { max: { tokens: 5 } }]],
    unfair: ["-", [{ file: "out.txt", contains: "hello" }], { solution: "wrong" }],
  };
  const { exitCode, stdout } = await scripted({ tasks, files }).run("validate", "evals", "--prove");
  expect(exitCode).toBe(1);
  expect(stdout).toContain("lazy: an agent passes by doing nothing");
  expect(stdout).toMatch(/unfair: its solution fails "out.txt contains "hello""[^]*bye/);
  expect(stdout).toContain("Proven: 2 tasks that doing nothing fails, 1 of them with a solution");
});

test("--prove needs neither the agent nor its key, and says what it could not ask a judge", async () => {
  const repo = scripted({
    tasks: { ...sound, judged: ["-", [{ judge: "It is polite." }, { answer: { lacks: "x" } }]] },
    treatment: { agent: { use: "claude-code", model: "m" } },
    suite: { judge: { model: "compatible/m", baseUrl: "http://127.0.0.1:9/v1", secret: "UNSET_JUDGE_KEY" } },
    files,
  });
  const { exitCode, stdout } = await repo.run("validate", "evals", "--prove");
  expect(exitCode).toBe(2);
  expect(stdout).toMatch(/judged: not proven, because only its judge[^]*Proven: 2 tasks/);
});

test("--prove exits 0 where every rubric is sound", async () => {
  const { exitCode, stdout } = await scripted({ tasks: sound, files }).run("validate", "evals", "--prove", "--json");
  expect([exitCode, JSON.parse(stdout).proof]).toMatchObject([0, { passesIdle: [], solutionFails: [], proven: 2 }]);
});
