import { expect, test } from "vitest";
import { parse } from "yaml";
import { secretsIn, withoutSecrets } from "../../src/commands/init/server-secrets.ts";
import { repository } from "../support/cli.ts";
import type { Files } from "../support/folders.ts";
import { skillFile } from "../support/load-suite.ts";

const EVALS = JSON.stringify({ evals: [1, 2].map((id) => ({ id, prompt: "Go.", assertions: ["Goes."] })) });

async function init(files: Files, agent = "claude-code") {
  const repo = repository(files);
  const { stdout, stderr, exitCode } = await repo.run("init", "--name", "mine", "--agent", agent);
  expect([stderr, exitCode]).toEqual(["", 0]);
  expect(stdout).toContain("mine is valid");
  const suite = parse(repo.read("suites/mine/suite.yaml"));
  return { ...repo, stdout, suite, treated: suite.treatments[suite.gate.treatment] };
}

test("existing evals are included in place, with a judge and the cost, and one that does not load is named", async () => {
  const skills = ["a", "b", "c"].flatMap((name) => [
    [`skills/${name}/SKILL.md`, skillFile(name)],
    [`skills/${name}/evals/evals.json`, name === "c" ? "[{}]" : EVALS],
  ]);
  const { suite, treated, stdout } = await init(
    { ...Object.fromEntries(skills), "skills/a/evals/mock/SKILL.md": skillFile("mock") },
    "codex",
  );
  expect(treated.skills).toEqual(["skills/*"]);
  expect(suite.tasks).toEqual([{ include: ["../../skills/*/evals/evals.json", "!../../skills/c/evals/evals.json"] }]);
  expect(suite.judge.model).toMatch(/^openai\//);
  expect(stdout).toMatch(
    /Skipped skills\/c\/evals\/evals.json:1:2.*4 tasks.*first baseline: 20 trials, \$\d.*one skill's body: 7 trials.*every task: 15 trials/s,
  );
});

test("a plugin with hooks is installed whole for Claude Code, and as its skills and servers for another agent", async () => {
  const files = {
    "plugins/shop/.claude-plugin/plugin.json": '{ "name": "shop" }',
    "plugins/shop/hooks/hooks.json": '{ "hooks": {} }',
    "plugins/shop/skills/pay/SKILL.md": skillFile("pay"),
    "plugins/shop/.mcp.json": JSON.stringify({
      "@shop/db": { command: "node", args: ["${CLAUDE_PLUGIN_ROOT}${/}db.js"], env: { A: "${DB_KEY}" } },
    }),
  };
  expect((await init(files)).treated).toEqual({
    extends: "plain",
    secrets: ["ANTHROPIC_API_KEY", "DB_KEY"],
    plugins: ["plugins/*"],
    paths: ["plugins/*"],
  });
  expect((await init(files, "gemini")).treated).toMatchObject({
    skills: ["plugins/shop/skills/*"],
    mcp: { "shop-db": { args: ["${BENCHGATE_SOURCE}/plugins/shop/db.js"] } },
  });
});

test("an eval file with no case yet stays included, and skills that no task tests are named", async () => {
  const { suite, stdout } = await init({
    ...Object.fromEntries(["a", "b"].map((name) => [`skills/${name}/SKILL.md`, skillFile(name)])),
    "skills/a/evals/evals.json": EVALS,
    "skills/b/evals/evals.json": "[]",
  });
  expect(suite.tasks).toEqual([{ include: "../../skills/*/evals/evals.json" }]);
  expect(stdout).toMatch(/No task tests 1 skill.*: b\n/);
});

test("a plugin with only a server is installed whole, so that an edit to its settings is tested, and is built", async () => {
  const { treated, suite } = await init({
    "plugins/shop/.claude-plugin/plugin.json": '{ "name": "shop" }',
    "plugins/shop/.mcp.json": '{ "db": { "command": "node", "args": ["${CLAUDE_PLUGIN_ROOT}/dist/a.js"] } }',
    "plugins/shop/package.json": JSON.stringify({
      name: "db",
      bin: "dist/a.js",
      scripts: { build: "tsc" },
      dependencies: { fastmcp: "1" },
    }),
  });
  expect(treated).toEqual({
    extends: "plain",
    plugins: ["plugins/*"],
    build: expect.stringContaining("npm run build"),
  });
  expect(suite.tasks).toMatchObject([{ rubric: [{ tool: { called: "plugin_shop_db.*" } }] }]);
});

test("servers are found in a flat .mcp.json, npm workspaces, and Python and Go packages", async () => {
  const { treated } = await init({
    ".mcp.json": '{ "notes": { "command": "npx", "args": ["notes"] } }',
    "package.json": '{ "workspaces": ["src/*"] }',
    "src/js/package.json": JSON.stringify({
      name: "@shop/js",
      bin: "dist/a.js",
      scripts: { build: "tsc" },
      dependencies: { fastmcp: "1" },
    }),
    "src/py/pyproject.toml": '[project]\ndependencies = ["mcp[cli]>=1"]\n[project.scripts]\npy-mcp = "a:main"\n',
    "go.mod": "module example.com/shop\nrequire github.com/mark3labs/mcp-go v0.1.0\n",
    "cmd/go-mcp/main.go": 'package main\nvar c = Command{Use: "stdio"}',
  });
  expect(treated.mcp).toEqual({
    notes: { command: "npx", args: ["notes"] },
    "go-mcp": { command: "${BENCHGATE_SOURCE}/.bin/go-mcp", args: ["stdio"] },
    js: { command: "node", args: ["${BENCHGATE_SOURCE}/src/js/dist/a.js"] },
    "py-mcp": { command: "${BENCHGATE_SOURCE}/src/py/.venv/bin/py-mcp" },
  });
  expect(treated.build).toMatch(
    /go build -o .bin\/go-mcp .\/cmd\/go-mcp.*npm install.*npm run build --prefix src\/js.*cd src\/py && python3 -m venv/s,
  );
});

test("different skills of one name each get a suite, and a copy gets none", async () => {
  const { treated, read, stdout } = await init({
    "aws/deploy/SKILL.md": skillFile("deploy", "To AWS."),
    "gcp/deploy/SKILL.md": skillFile("deploy", "To GCP."),
    ".claude/skills/deploy/SKILL.md": skillFile("deploy", "To AWS."),
  });
  expect(treated.skills).toEqual(["aws/deploy"]);
  expect(read("suites/mine-2/suite.yaml")).toContain("skills: [gcp/deploy]");
  expect(stdout).toContain("Skipped .claude/skills/deploy, as a copy of aws/deploy.");
});

test("no starter task is impossible or has no subject", async () => {
  const block = (heading: string, ...commands: string[]) => `## ${heading}\n\`\`\`sh\n${commands.join("\n")}\n\`\`\`\n`;
  const body =
    block("Commands", "acme list") +
    block("Basic Usage", "acme go") +
    block("Run the server", "acme a", "acme b") +
    block("2. Undo a release", "acme undo");
  const { suite } = await init({
    "skills/auto/SKILL.md": skillFile("auto", body),
    "skills/manual/SKILL.md": skillFile("manual", body).replace("name:", "disable-model-invocation: true\nname:"),
  });
  expect(suite.tasks.map(({ id }: never) => id)).toEqual(["auto-is-used", "auto-undo-a-release"]);
});

test.for([
  { env: { DB: "postgres://me:hunter2@db/x" } },
  { env: { DB: "redis://:hunter2@db" } },
  { env: { DB: "postgres://me:a@hunter2@${HOST}/x" } },
  { env: { DSN: "Server=db;Password=hunter2;User=me" } },
  { env: { HEADERS: '{"Authorization": "Bearer hunter2"}' } },
  { args: ["--api-key", "hunter2"] },
  { args: ["--token=hunter2"] },
  { args: ["-e", "DB_PASS=hunter2"] },
  { args: ["--header", "Authorization: Bearer hunter2"] },
  { args: ["--url=mysql://me:hunter2@db"] },
  { url: "https://mcp.example/x?a=1&apiKey=hunter2" },
  { url: "https://hunter2@mcp.example/x" },
])("the secret in %j is not copied", (server) => {
  const spec = withoutSecrets(
    "db",
    "url" in server ? { url: server.url!, headers: {} } : { command: "a", args: [], env: {}, ...(server as object) },
  );
  expect(JSON.stringify(spec)).not.toContain("hunter2");
  expect(secretsIn(spec).filter((name) => name !== "HOST")).toHaveLength(1);
});

test("settings that are not secret are copied as they are", () => {
  const spec = {
    command: "a",
    args: ["--port", "80", "https://auth.example:8443/a?b=c", "@shop/auth-server@1"],
    env: { USE_AUTH: "true" },
  };
  expect(withoutSecrets("db", spec)).toEqual(spec);
});

test("an agent that is the product gets one treatment, and its first record names a task that never passes", async () => {
  const repo = repository({ "agent.sh": "echo bye\n" });
  await repo.run("init", "--name", "mine", "--command", "sh agent.sh");
  const { treatments, gate } = parse(repo.read("suites/mine/suite.yaml"));
  expect([Object.keys(treatments), gate.control]).toEqual([["current"], undefined]);
  repo.commit({});
  const { stdout } = await repo.run("record", "suites/mine");
  expect(stdout).toContain('first-task passed 0 of 5 trials. It fails the check answer contains "hello"');
});
