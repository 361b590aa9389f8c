import { existsSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import addFormats from "ajv-formats";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { DEFAULT_AGENTS } from "../../src/agents/defaults.ts";
import { commandInTrial } from "../../src/commands/init/agent-command.ts";
import { Tree } from "../../src/suite/tree.ts";
import { commandsIn, example } from "../docs/pages.ts";
import { shellIn } from "../docs/shell.ts";
import { needAgent, withModel } from "../support/agent-clis.ts";
import { CLI, benchgate, repository } from "../support/cli.ts";
import { type Files, folder } from "../support/folders.ts";
import { needProgram } from "../support/needs.ts";
import { suite } from "../support/product.ts";

const SKILL = `---
name: deploy
description: Ships a service. Use when: someone asks for a release.
---
## Ship to staging
\`\`\`sh
$ ./bin/ship push --stage staging
\`\`\`
## A type
\`\`\`ts
const stage = "staging";
\`\`\`
## Undo a release
\`\`\`bash
python3 scripts/undo.py <release>
\`\`\`
`;
const ONLY_A_SKILL = { "skills/deploy/SKILL.md": SKILL };
const WORKFLOW = ".github/workflows/benchgate.yml";
const NO_KEYS = { ANTHROPIC_API_KEY: "", OPENAI_API_KEY: "", CODEX_API_KEY: "", GEMINI_API_KEY: "" };

async function init(files: Files, ...flags: string[]) {
  const repo = repository(files);
  const { stdout, stderr, exitCode } = await benchgate(repo.dir, ["init", "--name", "mine", ...flags], NO_KEYS);
  expect([stderr, exitCode]).toEqual(["", 0]);
  expect((await repo.run("validate", "suites/mine")).stdout).toContain("mine is valid");
  return { ...repo, stdout, suite: parse(repo.read("suites/mine/suite.yaml")) };
}

describe("in a repository with only a skill", () => {
  test("the suite has a plain and a treated arm, tasks from the skill, and fits the schema that it points to", async () => {
    const { suite, read, stdout } = await init(ONLY_A_SKILL);
    expect(suite.treatments).toMatchObject({
      plain: { agent: { use: "claude-code" } },
      "with-skill": { extends: "plain", skills: ["skills/*"] },
    });
    expect(suite.tasks.map(({ id, rubric }: never) => [id, rubric])).toEqual([
      ["deploy-is-used", [{ skill: "deploy" }]],
      ["deploy-ship-to-staging", [{ answer: { contains: ["ship push", "--stage"] } }]],
      ["deploy-undo-a-release", [{ answer: { contains: ["undo.py"] } }]],
    ]);
    const [, schema] = /^# yaml-language-server: \$schema=(.+)/.exec(read("suites/mine/suite.yaml"))!;
    expect(
      addFormats.default(new Ajv({ allowUnionTypes: true })).validate(JSON.parse(read(`suites/mine/${schema}`)), suite),
    ).toBe(true);
    expect(stdout).toMatch(/export ANTHROPIC_API_KEY=.*benchgate run suites\/mine.*replace OWNER\/benchgate@v1/s);
  });

  test("actionlint accepts the workflow, which names the Action, the key and the main branch", async (context) => {
    const actionlint = needProgram(context, "actionlint");
    const repo = repository(ONLY_A_SKILL);
    repo.git("switch", "-q", "-c", "add-benchgate");
    const flags = ["--action", "my-org/benchgate@v2", "--dir", "../my evals: 一", "--agent", "gemini"];
    const { stdout } = await benchgate(join(repo.dir, "skills"), ["init", ...flags]);
    expect(stdout).toContain("benchgate run '../my evals: 一'");
    expect(await execa(actionlint, [], { cwd: repo.dir, reject: false })).toMatchObject({ stdout: "", exitCode: 0 });
    const { on, jobs } = parse(repo.read(WORKFLOW));
    expect(on.push.branches).toEqual(["main"]);
    expect(jobs.agents.steps.at(-1)).toEqual({
      uses: "my-org/benchgate@v2",
      with: { suite: "my evals: 一" },
      env: { GEMINI_API_KEY: "${{ secrets.GEMINI_API_KEY }}" },
    });
  });

  test("the guide's commands give a scorecard with the real Claude Code, a scripted model and the skill at the root", async (context) => {
    const { baseUrl } = needAgent(context, "claude-code");
    const guide = example("docs/cli.md", "export ANTHROPIC_API_KEY").replace("NAME", "deploy");
    const [first, key, next] = commandsIn(guide);
    const repo = repository({ "SKILL.md": SKILL.split("## ")[0] });
    const printed = await shellIn(repo.dir, { env: NO_KEYS })(`${first} --base-url ${baseUrl}`);
    expect(printed.split("\n").map((line) => line.trim())).toEqual(expect.arrayContaining([key, next]));

    const { exitCode } = await withModel(
      repo.dir,
      [{ moves: [{ skill: "deploy" }, { say: "Push it." }] }],
      next.split(" ").slice(1),
    );
    expect(exitCode).toBe(0);
    expect(repo.result().arms).toMatchObject({ plain: { passRate: 0 }, "with-skill": { passRate: 1 } });
  });

  test("nothing is overwritten, and a second suite gets its own workflow", async () => {
    const repo = await init(ONLY_A_SKILL);
    for (const file of ["suites/mine/suite.yaml", WORKFLOW]) repo.write({ [file]: `# edited\n${repo.read(file)}` });
    repo.commit();
    expect((await repo.run("init", "--name", "mine")).stdout).toContain("Kept suites/mine/suite.yaml");
    expect(repo.git("status", "--porcelain")).toBe("");
    await repo.run("init", "--name", "other");
    expect(repo.git("status", "--porcelain")).toBe("?? .github/workflows/benchgate-other.yml\n?? suites/other/");
  });

  test("the workflow for a suite that exists has that suite's secrets", async () => {
    const treatment = { agent: { command: "true", provider: "openai" }, secrets: ["OPENAI_API_KEY", "SHOP_TOKEN"] };
    const repo = repository({ "suites/mine/suite.yaml": suite({ treatment }) });
    expect((await repo.run("init", "--name", "mine")).stdout).not.toContain("placeholder");
    expect(repo.read(WORKFLOW).match(/secrets\.\w+/g)).toEqual(["secrets.OPENAI_API_KEY", "secrets.SHOP_TOKEN"]);
  });

  test("a terminal gets questions, and is asked again after a wrong reply", async (context) => {
    const script = needProgram(context, "script");
    const repo = repository(ONLY_A_SKILL);
    const replies = [
      ["Name of the suite [deploy]", ""],
      ["Agent (", "codx"],
      ['Did you mean "codex"?', "codex"],
      ["Model [", "my-model"],
      ["Where the Action", ""],
    ];
    const terminal = execa(script, ["-qec", `"${process.execPath}" "${CLI}" init`, "/dev/null"], { cwd: repo.dir });
    let seen = "";
    terminal.stdout.on("data", (chunk) => {
      seen += chunk;
      if (replies[0] && seen.includes(replies[0][0])) terminal.stdin.write(`${replies.shift()![1]}\r`);
    });
    await terminal;
    expect(parse(repo.read("suites/deploy/suite.yaml")).treatments.plain.agent).toEqual({
      use: "codex",
      model: "my-model",
      version: DEFAULT_AGENTS.codex.version,
    });
  });
});

test("MCP servers get the source's paths and a build, and no key is copied", async () => {
  const { suite, read } = await init({
    "package.json": '{ "scripts": { "build": "tsc" } }',
    "package-lock.json": "{}",
    ".mcp.json": JSON.stringify({
      mcpServers: { own: { command: "node", args: ["dist/mcp.js"], env: { SHOP_KEY: "sk-live-1", REGION: "eu" } } },
    }),
    ".vscode/mcp.json": `\uFEFF{ // hosted\r\n "servers": { "docs site": { "url": "http://127.0.0.1/mcp", "headers": { "Authorization": "Bearer sk-live-2" } }, } }`,
    ".codex/config.toml": '[mcp_servers.off]\ncommand = "off"\nenabled = false\n',
  });
  expect(suite.treatments["with-mcp"]).toEqual({
    extends: "plain",
    secrets: ["ANTHROPIC_API_KEY", "SHOP_KEY", "DOCS_SITE_AUTHORIZATION"],
    build: "npm ci && npm run build",
    mcp: {
      own: {
        command: "node",
        args: ["${BENCHGATE_SOURCE}/dist/mcp.js"],
        env: { SHOP_KEY: "${SHOP_KEY}", REGION: "eu" },
      },
      "docs-site": { url: "http://127.0.0.1/mcp", headers: { Authorization: "Bearer ${DOCS_SITE_AUTHORIZATION}" } },
    },
  });
  expect(suite.tasks[1].rubric).toEqual([{ tool: { called: "own.*" } }]);
  expect(read(WORKFLOW)).toContain("SHOP_KEY: ${{ secrets.SHOP_KEY }}");
});

test("AGENTS.md gives instructions and tasks, and what cannot be used is named", async () => {
  const { suite, stdout } = await init({
    "AGENTS.md": "# Notes\r\n\r\n- **Run the tests**: `make check`\r\n",
    ".mcp.json": "{",
    "test/fixtures/SKILL.md": SKILL,
  });
  expect(suite.treatments["with-instructions"]).toEqual({
    extends: "plain",
    instructions: "AGENTS.md",
    paths: ["AGENTS.md"],
  });
  expect(suite.tasks).toMatchObject([{ rubric: [{ answer: { contains: ["make check"] } }] }]);
  expect(stdout).toMatch(/Skipped .mcp.json/s);
});

test.for([
  ["claude-code", true],
  ["codex", false],
] as const)("whether %s is given a skill with no front matter is %s", async ([agent, given]) => {
  const repo = repository({ "bare/SKILL.md": "# Bare\nSay hello.\n", "deploy/SKILL.md": SKILL });
  const { stdout } = await repo.run("init", "--name", "mine", "--agent", agent);
  expect(repo.read("suites/mine/suite.yaml").includes("bare")).toBe(given);
  expect(/Skipped bare.*front matter/s.test(stdout)).toBe(!given);
});

test("a package's command is installed for the treated arm alone", async () => {
  const files = {
    "package.json": '{ "name": "@shop/tool", "version": "1.0.0", "bin": "cli.js" }',
    "cli.js": '#!/usr/bin/env node\nconsole.log("usage: tool");\n',
  };
  const repo = await init(files, "--command", "node_modules/.bin/tool --help > help.txt");
  await repo.run("run", "suites/mine", "--trials", "1");
  expect(repo.result().arms).toMatchObject({ plain: { passRate: 0 }, "with-package": { passRate: 1 } });
});

test("an agent of one's own is found in the source, and passes a skill's task without reporting steps", async () => {
  const files = {
    "agent.sh": 'cat; basename "$BENCHGATE_SKILLS"',
    "skills/letters/SKILL.md": "---\nname: letters\ndescription: Writes Letters.\n---\nBe kind.\n",
  };
  const repo = await init(files, "--command", "sh ./agent.sh");
  expect(repo.read("suites/mine/suite.yaml")).toMatch(/# A treatment is.*# Runs in.*BENCHGATE_SOURCE.*two arms/s);
  await repo.run("run", "suites/mine", "--trials", "1");
  expect(repo.result().arms).toMatchObject({ plain: { passRate: 0 }, "with-skill": { passRate: 1 } });
});

test.for<[string, string, string?]>([
  ["./a.sh", "@/a.sh@", "chmod +x"],
  ["python3 'my agent.py' --config=conf/a.yaml test", "python3 @/my agent.py@ --config=@/conf/a.yaml@ test"],
  ["cat conf/a.yaml|sh a.sh > a.sh", "cat @/conf/a.yaml@|sh @/a.sh@ > a.sh"],
  ["node dist/a.js", "node @/dist/a.js@", "git ignores dist/a.js"],
  ["cd conf && sh a.sh", "cd conf && sh a.sh", "start the paths of your own files with it"],
  ["/bin/sh -c 'echo a.sh'", "/bin/sh -c 'echo a.sh'"],
])("the command %s names the repository's files by their paths in the source", ([typed, wanted, note = ""]) => {
  const listed = ["a.sh", "my agent.py", "conf/a.yaml", "test"];
  const dir = folder(Object.fromEntries([...listed, "dist/a.js"].map((path) => [path, ""])));
  const notes: string[] = [];
  const tree = new Tree({ dir, files: new Map(listed.map((path) => [path, path])) }, ".");
  expect(commandInTrial(typed, dir, tree, notes)).toBe(wanted.replaceAll(/@(.*?)@/g, '"$$BENCHGATE_SOURCE$1"'));
  expect(notes.join()).toContain(note);
});

test("an empty repository gets a valid suite to build on", async () => {
  const { stdout, dir } = await init({}, "--no-workflow");
  expect(stdout).toMatch(/Found no skill.*placeholder/s);
  expect(existsSync(join(dir, ".github"))).toBe(false);
});

test.for([
  [["--agent", "claud-code"], 'Did you mean "claude-code"?'],
  [["--name", "../up"], "--name: Expected letters"],
  [["--dir", "../outside"], "inside the repository"],
  [["--action", "benchgate"], "--action: Expected owner/name@ref"],
  [["--agent", "command"], "--command: Expected the shell command"],
  [["--agent", "opencode", "--model", "sonnet"], "provider"],
] as const)("%j exits 3 and writes nothing", async ([flags, message]) => {
  const repo = repository(ONLY_A_SKILL);
  expect(await repo.run("init", ...flags)).toMatchObject({ exitCode: 3, stderr: expect.stringContaining(message) });
  expect(repo.git("status", "--porcelain")).toBe("");
});

test("outside git, init says what to do first", async () => {
  expect((await benchgate(folder(ONLY_A_SKILL), ["init"])).stderr).toContain('Run "git init"');
});

test("the workflow queues a pull request's runs by its number, since a merged one has the base's ref", async () => {
  const { read } = await init(ONLY_A_SKILL);
  expect(parse(read(WORKFLOW)).concurrency.group).toContain("github.event.pull_request.number || github.ref");
});
