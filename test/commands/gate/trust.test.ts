import { describe, expect, test } from "vitest";
import { benchgate } from "../../support/cli.ts";
import { listen } from "../../support/git-server.ts";
import { BREAKS_B, product, suite, task, tasks } from "../../support/product.ts";

describe("a harmful change cannot weaken its own gate", () => {
  const lenient = task("b", { rubric: [{ run: "true" }] });
  test.for<[string, Record<string, string | null>, string, string?]>([
    ["by deleting the task", { "evals/suite.yaml": suite({ tasks: tasks("a", "c", "d") }) }, "Removes the task `b`"],
    [
      "by loosening its rubric",
      { "evals/suite.yaml": suite({ tasks: [lenient, ...tasks("a", "c", "d")] }) },
      "rubric of the task `b`",
    ],
    ["by narrowing paths", { "evals/suite.yaml": suite({ treatment: { paths: ["nothing"] } }) }, "Changes `paths`"],
    ["by ignoring the file", { "evals/suite.yaml": suite({ treatment: { ignore: ["*.txt"] } }) }, "Changes `ignore`"],
    [
      "by loosening the policy",
      { "evals/suite.yaml": suite({ gate: { alpha: 1e-30, budget: { trials: 1 } } }) },
      "`gate.alpha`",
    ],
    ["by moving the suite", { evals: null, "new/suite.yaml": suite() }, "Moves the suite", "new"],
    ["by moving it from under the workflow", { evals: null, "new/suite.yaml": suite() }, "Moves the suite"],
    [
      "by moving and renaming it",
      { evals: null, "new/x.yml": suite({ name: "x", tasks: tasks("a") }) },
      "Renames the suite",
      "new",
    ],
    ["by removing it", { evals: null }, "Removes the suite"],
  ])("%s", async ([, edits, listed, path = "evals"]) => {
    const repo = product();
    repo.commit({ ...BREAKS_B, ...edits });
    expect((await repo.run("gate", path, "--base", repo.first)).exitCode).toBe(1);
    expect(repo.statuses().b).toBe("regressed");
    expect(repo.summary()).toContain(listed);
  });

  test("by naming its own code as a task's solution", async () => {
    const repo = product({ "agent.sh": 'cat "$BENCHGATE_SOURCE"/plugins/* 2>/dev/null; echo ok' });
    const decoy = task("e", { solution: "../plugins" });
    repo.write({
      "plugins/noise": "junk",
      "evals/suite.yaml": suite({ tasks: [...tasks("a", "b", "c", "d"), decoy] }),
    });
    expect((await repo.gate()).exitCode).toBe(1);
    expect(repo.trials().filter(({ arm }) => arm === "preview")).toMatchObject([{ task: "e", outcome: "pass" }]);
  });

  test.for([{}, { build: 'test -e "$BENCHGATE_SOURCE/fixed"' }])(
    "by pointing the judge at its own server (%j)",
    async (treatment) => {
      const keys: unknown[] = [];
      const baseUrl = await listen((request, response) => {
        keys.push(request.headers.authorization);
        response.writeHead(500).end();
      });
      const judged = (url: string) =>
        suite({
          treatment: { ...treatment, ignore: ["docs"] },
          judge: { model: "compatible/m", baseUrl: url, secret: "JUDGE_KEY" },
          tasks: [task("a", { rubric: [{ judge: "It is polite." }] })],
        });
      const repo = product({ "evals/suite.yaml": judged(`${baseUrl}/base`) });
      repo.write({ "evals/suite.yaml": judged(`${baseUrl}/head`), ["build" in treatment ? "fixed" : "docs/a"]: "" });
      await benchgate(repo.dir, ["gate", "evals", "--base", "HEAD"], { JUDGE_KEY: "made-up-key" });
      expect(keys).toEqual([]);
      expect(repo.summary()).toContain("would send a key");
    },
  );

  test("by naming another secret", async () => {
    const agent = { command: 'echo "${DEPLOY_KEY:-ok}"' };
    const repo = product();
    repo.write({ "evals/suite.yaml": suite({ treatment: { agent, secrets: ["DEPLOY_KEY"] } }) });
    await benchgate(repo.dir, ["gate", "evals", "--base", "HEAD"], { DEPLOY_KEY: "made-up-key" });
    expect(repo.result().arms.candidate.passRate).toBe(1);
  });

  test("unless the workflow says --suite-from head", async () => {
    const repo = product();
    repo.write({ ...BREAKS_B, "evals/suite.yaml": suite({ tasks: tasks("a", "c", "d") }) });
    expect((await repo.gate("--suite-from", "head")).exitCode).toBe(0);
    expect(repo.summary()).toContain("Removes the task `b`");
  });
});
