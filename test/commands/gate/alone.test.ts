import { describe, expect, test } from "vitest";
import { product, suite, task, tasks } from "../../support/product.ts";

describe("where the arms are the same", () => {
  test.for([{ ignore: ["docs/**"] }, { ignore: ["docs/"] }, { paths: ["*.sh", "*.txt"] }, { paths: ["**", "!docs"] }])(
    "a change that %j leaves out runs no trial, and is listed",
    async (treatment) => {
      const repo = product({ "evals/suite.yaml": suite({ treatment }) });
      repo.write({ "docs/.guide.md": "New" });
      expect((await repo.gate()).exitCode).toBe(0);
      expect(repo.result()).toMatchObject({
        verdict: "skipped",
        reasons: [{ kind: "unchanged" }],
        spent: { trials: 0 },
      });
      expect(repo.summary()).toContain("docs/.guide.md");
    },
  );

  test("a file that the treatment names counts even where it is ignored", async () => {
    const treatment = { instructions: "docs/AGENTS.md", ignore: ["docs"] };
    const repo = product({ "evals/suite.yaml": suite({ treatment }), "docs/AGENTS.md": "Old" });
    repo.write({ "docs/AGENTS.md": "New" });
    await repo.gate();
    expect(repo.result().verdict).toBe("pass");
  });

  test("a new task's hidden checks do not change the source, and are listed", async () => {
    const repo = product();
    const added = task("e", { hidden: "checks" });
    repo.write({
      "evals/checks/e.sh": "",
      "evals/suite.yaml": suite({ tasks: [...tasks("a", "b", "c", "d"), added] }),
    });
    await repo.gate();
    expect(repo.result()).toMatchObject({ verdict: "skipped", spent: { trials: 1 } });
    expect(repo.summary()).toContain("evals/checks/e.sh");
  });

  test("added and edited tasks run in their new form, and do not decide", async () => {
    const repo = product();
    const impossible = { rubric: [{ answer: { equals: "never" } }] };
    repo.write({ "evals/suite.yaml": suite({ tasks: [task("a", impossible), ...tasks("b", "c", "d", "e")] }) });
    expect((await repo.gate()).exitCode).toBe(0);
    expect(repo.outcomes()).toEqual({
      a: "fail",
      e: "pass",
    });
    expect(repo.statuses().e).toBe("new");
  });
});

describe("without a working base", () => {
  test("a new suite runs once and is skipped", async () => {
    const repo = product();
    repo.write({ "second/suite.yaml": suite({ name: "second" }) });
    expect((await repo.run("gate", "second", "--base", "HEAD")).exitCode).toBe(0);
    expect(repo.result()).toMatchObject({ verdict: "skipped", reasons: [{ kind: "new-suite" }], spent: { trials: 4 } });
  });

  test.for([
    ["suite", "name: shop\ntreatments: [", "not valid YAML"],
    ["build", suite({ treatment: { build: "echo gcc is missing; false" } }), "gcc is missing"],
    ["library", suite({ library: { path: ".", setup: "echo no registry; false" } }), "no registry"],
  ])("a change that repairs the %s runs alone and is inconclusive", async ([, broken, cause]) => {
    const repo = product({ "evals/suite.yaml": broken! });
    repo.write({ "evals/suite.yaml": suite(), "README.md": "Mended" });
    expect((await repo.gate()).exitCode).toBe(2);
    expect(repo.result()).toMatchObject({ reasons: [{ kind: "base" }], arms: { candidate: { passRate: 1 } } });
    expect(repo.summary()).toContain(cause);
  });
});
