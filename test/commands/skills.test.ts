import { describe, expect, test } from "vitest";
import { repository } from "../support/cli.ts";
import type { Files } from "../support/folders.ts";
import { loadWith, skillFile } from "../support/load-suite.ts";

const triggers = (...cases: [string, boolean][]) =>
  JSON.stringify(cases.map(([query, should_trigger], id) => ({ id, query, should_trigger })));

// Loads the last skill that mentions the prompt, and answers with any eval file that it can find.
const AGENT = `
import { execSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
const { BENCHGATE_SKILLS = "", BENCHGATE_REPORT, BENCHGATE_SOURCE } = process.env;
const prompt = readFileSync(0, "utf8").trim();
const dir = BENCHGATE_SKILLS.split(":").findLast((dir) => dir && readFileSync(dir + "/SKILL.md", "utf8").includes(prompt));
const steps = dir ? [{ tool: "skill", input: { name: dir.split("/").at(-1) } }] : [];
writeFileSync(BENCHGATE_REPORT, JSON.stringify({ steps }));
console.log(execSync("find . -path '*evals*'", { cwd: BENCHGATE_SOURCE }).toString());
`;

function project(files: Files = {}, treatment: object = {}) {
  const current = {
    agent: { command: 'node "$BENCHGATE_SOURCE/agent.mjs"' },
    skills: ["skills/*"],
    paths: ["skills/*"],
    ...treatment,
  };
  const suite = {
    name: "s",
    treatments: { current },
    defaults: { rubric: [{ answer: { lacks: "evals" } }] },
    tasks: [{ include: "../skills/*/evals/trigger.json" }],
  };
  return repository({
    "agent.mjs": AGENT,
    "s/suite.yaml": JSON.stringify(suite),
    "skills/price/SKILL.md": skillFile("price", "pricing. See [the list](../../tools/LIST.md)."),
    "skills/price/evals/trigger.json": triggers(["pricing", true], ["shipping", false]),
    "skills/price/evals/answers.md": "42",
    "skills/ship/SKILL.md": skillFile("ship", "shipping"),
    "skills/ship/evals/trigger.json": triggers(["shipping", true]),
    "tools/LIST.md": "See [more](more/a.md).",
    "tools/more/a.md": "a",
    ...files,
  });
}

const GATE = ["gate", "s", "--base", "HEAD"];

describe("a repository of skills with evals", () => {
  test("no eval file reaches the agent, and --tag takes a skill's name", async () => {
    const repo = project();
    await repo.run("run", "s", "--trials", "1", "--tag", "price");
    expect(repo.outcomes()).toEqual({ "price/trigger-0": "pass", "price/trigger-1": "pass" });
    expect(repo.summary()).toContain("says nothing about the others");
    expect((await repo.run("run", "s", "--task", "ship/triger-0")).stderr).toContain('Did you mean "ship/trigger-0"?');
  });

  test("a new skill that takes another's requests is blocked", async () => {
    const repo = project();
    repo.write({
      "skills/upsell/SKILL.md": skillFile("upsell", "pricing"),
      "skills/upsell/evals/trigger.json": triggers(["more", false]),
    });
    const { exitCode } = await repo.run(...GATE, "--task", "*/trigger-0", "--tag", "price");
    expect(exitCode).toBe(1);
    expect(repo.summary()).toContain("The agent used only upsell");
    expect(Object.keys(repo.outcomes())).toEqual(["price/trigger-0"]);
  });

  test("an edit to evals is an edit to tasks, and the arms are not compared", async () => {
    const repo = project();
    repo.write({
      "skills/ship/evals/trigger.json": triggers(["shipping", true], ["singing", false]),
      "skills/price/evals/answers.md": "43",
    });
    expect((await repo.run(...GATE)).exitCode).toBe(0);
    expect(Object.keys(repo.outcomes())).toEqual(["ship/trigger-1"]);
  });

  test("a file that a skill refers to through another counts, whatever `paths` says", async () => {
    const repo = project();
    repo.write({ "tools/more/a.md": "b" });
    await repo.run(...GATE);
    expect(Object.keys(repo.outcomes())).toHaveLength(3);
  });
});

describe("a plugin", () => {
  const PLUGIN = {
    "plugins/shop/.claude-plugin/plugin.json": '{ "name": "shop" }',
    "plugins/shop/hooks/hooks.json": '{ "hooks": {} }',
  };

  test("with a corrupted hooks.json is blocked before any trial, whatever `paths` and `ignore` say", async () => {
    const repo = project(PLUGIN, { plugins: ["plugins/*"], ignore: ["**/*.json"] });
    repo.write({ "plugins/shop/hooks/hooks.json": '{ "hooks": {,} }' });
    expect((await repo.run(...GATE)).exitCode).toBe(1);
    expect(repo.summary()).toMatch(/plugins\/shop\/hooks\/hooks.json.*not valid JSON/);
  });

  test.for<[Files, string]>([
    [
      { "plugins/shop/hooks/hooks.json": '{ "hooks": { "Stop": [{ "hooks": [{ "type": "command" }] }] } }' },
      "needs a `command`",
    ],
    [{ "plugins/shop/.claude-plugin/plugin.json": '{ "name": "shop", "agents": "./gone" }' }, "`gone` under `agents`"],
    [{ "plugins/shop/.mcp.json": '{ "db": {} }' }, "a server needs a `command` or a `url`"],
  ])("with %j is refused by validate", async ([files, message]) => {
    const repo = project({ ...PLUGIN, ...files }, { plugins: ["plugins/shop"] });
    expect(await repo.run("validate", "s")).toMatchObject({ exitCode: 3, stderr: expect.stringContaining(message) });
  });
});

test.for<[string, Files, object, string]>([
  [
    "a skill folder with no SKILL.md",
    { "other/notes.md": "a" },
    { skills: ["skills/*", "other"] },
    "`other` has no SKILL.md",
  ],
  [
    "a check on a skill that is not installed",
    {},
    { skills: ["skills/*", "!skills/ship"] },
    'checks the skill "ship", which no treatment installs',
  ],
])("validate refuses %s", async ([, files, treatment, message]) => {
  const { exitCode, stderr } = await project(files, treatment).run("validate", "s");
  expect([exitCode, stderr]).toEqual([3, expect.stringContaining(message)]);
});

test("a plugin eval's scaffold script runs beside its fixtures, and leaves only what it made", async () => {
  const graders = [
    { name: "made", type: "file_exists", path: "*.out" },
    { name: "scaffolded", type: "file_exists", path: "*.csv", exists: false },
    { name: "listed", type: "regex", pattern: "^orders.csv\\s*$" },
  ];
  const repo = repository({
    "suite.yaml": JSON.stringify({
      name: "s",
      treatments: { a: { agent: { command: "ls -A; touch a.out" } } },
      tasks: [{ include: "evals/*/case.yaml" }],
    }),
    "evals/one/case.yaml": JSON.stringify({
      name: "one",
      execution: { prompt: "Go." },
      context: { scaffold_script: "seed.sh" },
      graders,
    }),
    "evals/one/seed.sh": 'cp "$(dirname "$0")/rows.csv" orders.csv',
    "evals/one/rows.csv": "1",
  });
  await repo.run("run", "suite.yaml", "--trials", "1");
  expect(repo.outcomes()).toEqual({ "evals/one": "pass" });
});

describe("a glob in `skills`", () => {
  const TASKS = [{ id: "a", prompt: "Go.", rubric: [{ skill: "a" }] }];
  const FILES = { "s/a/SKILL.md": "", "s/a/example/SKILL.md": "", "s/more/b/SKILL.md": "", "s/shared/x.md": "" };

  test("takes only skills, and none that lies in another", async () => {
    const { treatments, tasks } = await loadWith(TASKS, FILES, { skills: ["s/**"] });
    expect(treatments["current"]!.skills).toEqual(["s/a", "s/more/b"]);
    expect(tasks[0]!.tags).toEqual(["skill:a"]);
  });

  test("that matches nothing is refused", async () => {
    await expect(loadWith(TASKS, FILES, { skills: ["skils/*"] })).rejects.toThrow(
      'no folder with a SKILL.md matches "skils/*"',
    );
  });
});
