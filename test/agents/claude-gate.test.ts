import { type TestContext, describe, expect, test } from "vitest";
import { MCP_SERVER, needAgent, withModel } from "../support/agent-clis.ts";
import { RUN, oneTask } from "../support/agent-suites.ts";
import type { Play } from "../support/model/script.ts";

const GATE = ["gate", "suite.yaml", "--base", "HEAD"];
const skill = (body: string) => `---\nname: acme\ndescription: Pages through Acme lists\n---\n${body}\n`;

// The model does what the skill says, once it has loaded it.
const PLAYS: Play[] = [
  { when: ["Use --after."], moves: [{ skill: "acme" }, { bash: "ls --after" }, { say: "It failed." }] },
  { moves: [{ skill: "acme" }, { mcp: "docs.search_docs", input: { query: "paging" } }, { say: "Use the cursor." }] },
];

function project(context: TestContext, more: object = {}) {
  return oneTask({
    treatment: {
      agent: needAgent(context, "claude-code"),
      skills: ["skills/acme"],
      mcp: { docs: { command: "node", args: ["${BENCHGATE_SOURCE}/server.mjs"] } },
      env: { CLAUDE_CODE_MAX_RETRIES: "0" },
    },
    rubric: [{ answer: { contains: "cursor" } }],
    files: { "skills/acme/SKILL.md": skill("Use the cursor."), "server.mjs": MCP_SERVER },
    ...more,
  });
}

const firstLines = (text: string) => text.split("\n").filter(Boolean).slice(0, 4).join("\n");

describe("a gate with the real Claude Code and a scripted model", () => {
  test("blocks a change that hides a skill from it, before any trial", async (context) => {
    const repo = project(context);
    repo.git("mv", "skills/acme/SKILL.md", "skills/acme/skill.md");
    const { exitCode, asked } = await withModel(repo.dir, PLAYS, GATE);
    expect(exitCode).toBe(1);
    expect(asked).toEqual([]);
    expect(firstLines(repo.summary())).toMatch(/skill `acme` cannot be discovered.*named `skill.md`/);
  });

  test(
    "blocks a change that gives a skill bad advice, and names the new friction",
    { timeout: 300_000 },
    async (context) => {
      const repo = project(context);
      repo.write({ "skills/acme/SKILL.md": skill("Use --after.") });
      const { exitCode, stderr } = await withModel(repo.dir, PLAYS, GATE);
      expect(exitCode, stderr).toBe(1);
      expect(firstLines(repo.summary())).toContain("`job`");
      expect(repo.summary()).toMatch(/`ls`.*unrecognized option/);
    },
  );

  test("blocks a change that breaks the MCP server, before any trial", async (context) => {
    const repo = project(context);
    repo.write({ "server.mjs": 'import "./tools.mjs";' });
    const { exitCode, asked } = await withModel(repo.dir, PLAYS, GATE);
    expect(exitCode).toBe(1);
    expect(asked).toEqual([]);
    expect(firstLines(repo.summary())).toMatch(/MCP server `docs` failed to start.*Cannot find module/);
  });

  test("is inconclusive in an outage", async (context) => {
    const repo = project(context);
    repo.write({ "skills/acme/SKILL.md": skill("Always use the cursor.") });
    const { exitCode } = await withModel(repo.dir, [{ moves: [{ status: 529, message: "Overloaded" }] }], GATE);
    expect(exitCode).toBe(2);
    expect(repo.result().verdict).toBe("inconclusive");
    expect(new Set(repo.trials().map(({ outcome }) => outcome))).toEqual(new Set(["error"]));
    expect(repo.summary()).toContain("529");
  });
});

describe("the real Claude Code", () => {
  test.for([
    ["a dropped connection is an error", { drop: true }, "error", /connection/i],
    [
      "a full context is a failure",
      { status: 400, message: "prompt is too long: 9 tokens > 8 maximum" },
      "fail",
      /too long/,
    ],
  ] as const)("%s", async ([, move, outcome, cause], context) => {
    const repo = project(context);
    await withModel(repo.dir, [{ moves: [move] }], RUN);
    expect(repo.trials()).toMatchObject([{ outcome, cause: expect.stringMatching(cause) }]);
  });

  test.for([
    ["an empty balance", { status: 400, message: "Your credit balance is too low" }, "balance is empty"],
    ["an unknown model", { status: 404, message: "model: x", code: "not_found_error" }, "model is unknown"],
  ] as const)("stops the run at %s", async ([, move, advice], context) => {
    const { exitCode, stderr } = await withModel(project(context).dir, [{ moves: [move] }], RUN);
    expect(exitCode).toBe(3);
    expect(stderr).toContain(advice);
  });

  test("has not failed the task where it is still retrying when time runs out", async (context) => {
    const treatment = { agent: needAgent(context, "claude-code"), env: { CLAUDE_CODE_MAX_RETRIES: "15" } };
    const repo = oneTask({ treatment, run: { timeout: "5s" } });
    await withModel(repo.dir, [{ moves: [{ status: 500 }] }], RUN);
    expect(repo.trials()).toMatchObject([{ outcome: "error", cause: expect.stringContaining("when time ran out") }]);
  });

  test("may write the files that it would ask a person about", async (context) => {
    const paths = [".npmrc", ".mcp.json", ".husky/pre-commit"];
    const rubric = [...paths, ".vscode/tasks.json"].map((file) => ({ file, contains: "{}" }));
    const repo = oneTask({ treatment: { agent: needAgent(context, "claude-code") }, rubric });
    const writes = paths.map((write) => ({ write, content: "{}" }));
    const moves = [...writes, { bash: "mkdir .vscode && echo {} > .vscode/tasks.json" }, { say: "Done." }];
    await withModel(repo.dir, [{ moves }], RUN);
    expect(repo.trials()).toMatchObject([{ outcome: "pass", friction: 0 }]);
  });

  test("has finished where it answers and leaves a server running", async (context) => {
    const rubric = [{ answer: { equals: "It is up." } }];
    const repo = oneTask({ treatment: { agent: needAgent(context, "claude-code") }, rubric, run: { timeout: "60s" } });
    const inBackground = (command: string) => ({ tool: "Bash", input: { command, run_in_background: true } });
    const plays = [
      { when: ["completed (exit code 0)"], moves: [{ say: "It is up." }] },
      { moves: [inBackground("sleep 600"), inBackground("sleep 2"), { say: "I wait for the build." }] },
    ];
    await withModel(repo.dir, plays, RUN);
    expect(repo.trials()).toMatchObject([{ outcome: "pass", costUsd: expect.closeTo(4 * 0.00193, 8) }]);
    expect(repo.trials()[0].seconds).toBeLessThan(60);
  });

  test("records a call that its permissions turn down as a refusal", async (context) => {
    const agent = { ...needAgent(context, "claude-code"), args: ["--disallowedTools=Bash(rm *)"] };
    const repo = oneTask({ treatment: { agent } });
    await withModel(repo.dir, [{ moves: [{ bash: "rm notes.txt" }, { say: "I may not." }] }], RUN);
    expect(repo.trials()).toMatchObject([{ outcome: "pass", frictions: [{ kind: "refused", tool: "rm" }] }]);
  });
});
