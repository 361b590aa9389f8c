import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import * as z from "zod";
import { readSkill } from "../../src/agents/probe/skill.ts";
import { parsePart } from "../../src/suite/parse.ts";
import { suiteSchema, treatmentSchema } from "../../src/suite/schema.ts";
import { includeSchema, taskSchema } from "../../src/suite/task-schema.ts";
import { readYaml } from "../../src/suite/yaml.ts";
import { benchgate, repository } from "../support/cli.ts";
import { folder } from "../support/folders.ts";
import { product, suite, task } from "../support/product.ts";
import { PAGES, blocksOf, example, namesIn, tableOf } from "./pages.ts";
import { shellIn } from "./shell.ts";

const fragmentsOf = (page: string) =>
  blocksOf(page).filter(({ language, text }) => language === "yaml" && !/^jobs:|^ {2}script:/m.test(text));

test.for(PAGES.filter((page) => fragmentsOf(page).length > 0))("the YAML of %s fits the suite's schema", (page) => {
  const schema = suiteSchema.partial().extend({
    treatments: z.record(z.string(), treatmentSchema.partial({ agent: true })).optional(),
    tasks: z.array(z.union([taskSchema, includeSchema])).optional(),
  });
  for (const { text } of fragmentsOf(page)) {
    const file = readYaml(join(folder({ "block.yaml": text }), "block.yaml"), text.slice(0, 60));
    expect(() => parsePart(schema, file.data, { file, path: [], label: "the example" })).not.toThrow();
  }
});

test("the README's suites for a server and for an agent are valid, given the files that they name", async () => {
  const repo = repository({
    "suites/sdk/suite.yaml": example("README.md", "name: sdk"),
    "suites/sdk/fixtures/shop/package.json": "{}",
    "suites/support/suite.yaml": example("README.md", "name: support"),
    "agent.mjs": "",
  });
  expect((await repo.run("validate", "suites/sdk")).stdout).toContain("sdk is valid");
  expect((await repo.run("validate", "suites/support")).stdout).toContain("support is valid");
});

test("the README's first suite reads a skill's evals", async () => {
  const repo = repository({
    "suites/skills/suite.yaml": example("README.md", "name: skills"),
    "skills/acme/SKILL.md": "---\nname: acme\ndescription: Pages through orders.\n---\n",
    "skills/acme/evals/evals.json": '[{ "prompt": "List orders.", "expectations": ["Pages.", "Stops."] }]',
  });
  expect((await repo.run("validate", "suites/skills")).stdout).toContain("skills is valid: 1 task, 2 checks");
});

test("the page's trigger set loads", async () => {
  const repo = repository({
    "suites/skills/suite.yaml": example("README.md", "name: skills").replace("evals.json", "trigger.json"),
    "skills/pricing/SKILL.md": "---\nname: pricing\ndescription: Sets prices.\n---\n",
    "skills/pricing/evals/trigger.json": example("docs/evals.md", "should_trigger"),
  });
  expect((await repo.run("validate", "suites/skills")).stdout).toContain("skills is valid: 2 tasks, 2 checks");
});

test("a skill with no description is refused in the page's words", () => {
  const dir = folder({ "skills/acme/SKILL.md": "---\nname: acme\n---\n" });
  const { problem } = readSkill(dir, join(dir, "skills/acme"), { required: ["description"] });
  expect(problem).toBe(example("docs/agents.md", "cannot be discovered"));
});

test("the page's floors are certified by its command, and a task that fails undoes that", async () => {
  const { gate } = parse(example("docs/limits.md", "floors:"));
  const tasks = ["a", "b", "c", "d", "e", "f"].map((id) => task(id, { tags: ["api"], difficulty: "easy" }));
  const command = `echo '{ "costUsd": 0.01 }' > "$BENCHGATE_REPORT"; sh "$BENCHGATE_SOURCE/agent.sh"`;
  const repo = product({ "suites/sdk/suite.yaml": suite({ gate, tasks, treatment: { agent: { command } } }) });
  const certify = example("docs/limits.md", "--certify");
  await shellIn(repo.dir)(certify);
  expect(repo.result().certificates.map(({ met }) => met)).toEqual([true, true, true]);

  repo.write({ "broken.txt": "a\n" });
  await shellIn(repo.dir)(certify, 1);
});

test("the page's report gives a command's tokens, cost and friction", async () => {
  const treatment = { agent: { command: 'cp "$BENCHGATE_SOURCE/report.json" "$BENCHGATE_REPORT"' } };
  const repo = product({
    "evals/suite.yaml": suite({ treatment, tasks: [task("a", { rubric: [{ max: { friction: 1, costUsd: 0.01 } }] })] }),
    "report.json": example("docs/agents.md", "inputTokens"),
  });
  await repo.run("run", "evals", "--trials", "1");
  expect(repo.trials()).toMatchObject([{ outcome: "pass", tokens: 1290, friction: 1, costUsd: expect.any(Number) }]);
});

test("the page's line of a log is read as a trial", async () => {
  const dir = folder({ "trials.jsonl": `${example("docs/results.md", '"phase"')}\n` });
  const { stdout } = await benchgate(dir, ["report", "trials.jsonl", "--json"]);
  expect(JSON.parse(stdout).arms.candidate).toMatchObject({ passRate: 1, meanTokens: 31_000, meanCostUsd: 0.11 });
});

test("an agent gets the variables of benchgate's that the pages list, and a check gets the answer's too", async () => {
  const treatment = {
    agent: { command: "env | grep -o '^BENCHGATE_[A-Z]*'" },
    instructions: "broken.txt",
    skills: ["skill"],
  };
  const rubric = [{ run: `{ cat "$BENCHGATE_ANSWER"; echo; env | grep -o '^BENCHGATE_[A-Z]*'; } | sort -u; exit 1` }];
  const repo = product({ "evals/suite.yaml": suite({ treatment, tasks: [task("a", { rubric })] }), "skill/a": "" });
  await repo.run("run", "evals", "--trials", "1");

  const rows = [
    ...tableOf("docs/trials.md", "Environment", "Variable"),
    ...tableOf("docs/agents.md", "A command of your own", "Variable"),
  ];
  // This treatment has no MCP server.
  const listed = namesIn(rows).filter((name) => name.startsWith("BENCHGATE_") && name !== "BENCHGATE_MCP");
  expect(
    repo
      .trials()[0]
      .checks[0].output.match(/BENCHGATE_\w+/g)
      .sort(),
  ).toEqual(listed);
});
