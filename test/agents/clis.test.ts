import { describe, expect, test } from "vitest";
import { DEFAULT_AGENTS } from "../../src/agents/defaults.ts";
import { callsOf } from "../../src/agents/trajectory/calls.ts";
import { type CliName, MCP_SERVER, needAgent, withModel } from "../support/agent-clis.ts";
import { RUN, detailOf, oneTask } from "../support/agent-suites.ts";
import { DEALT, type Move } from "../support/model/script.ts";

const SKILL = "---\nname: acme\ndescription: Pages through Acme lists\n---\nPass the cursor on.\n";

// Six replies, at the suite's price.
const COSTS = { "claude-code": 0.00756, codex: 0.00756, gemini: 0.00756, opencode: 0.00756, copilot: 0.00756 };

describe.for(Object.keys(COSTS) as CliName[])("the real %s, with a scripted model,", (use) => {
  // OpenCode would look for a plugin on npm.
  const env = { REGION: "the $north", npm_config_offline: "true" };

  test("has its steps, tokens, friction and tool names recorded as they were scripted", async (context) => {
    const repo = oneTask({
      treatment: {
        agent: needAgent(context, use),
        instructions: "docs/AGENTS.md",
        skills: ["skills/acme"],
        mcp: {
          "my-docs": { command: "node", args: ["${BENCHGATE_SOURCE}/server.mjs"] },
          remote: { url: "http://127.0.0.1:8788/mcp", headers: { Authorization: "Bearer ${DOCS_TOKEN}" } },
        },
        secrets: ["ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY", "DOCS_TOKEN"],
        env,
      },
      rubric: [
        { file: "out.txt", contains: "hello" },
        { answer: { equals: "All done." } },
        { skill: "acme" },
        { tool: { called: "my-docs.search_docs", input: { query: "paging" } } },
        { tool: { called: "write", input: "out\\.txt" } },
      ],
      prices: { [DEFAULT_AGENTS[use].model]: { input: 1, cachedInput: 0.2, output: 10 } },
      files: {
        "skills/acme/SKILL.md": SKILL,
        "docs/AGENTS.md": ["codex", "opencode"].includes(use) ? "Mind the gap." : "Follow @../rules/all.md\n",
        "rules/all.md": "@./trains.md\n",
        "rules/trains.md": "Mind the gap.",
        "server.mjs": MCP_SERVER,
      },
    });
    const moves: Move[] = [
      { bash: "ls --no-such-flag" },
      { skill: "acme" },
      { mcp: "my-docs.search_docs", input: { query: "paging" } },
      { mcp: "remote.search_docs", input: { query: "" } },
      { write: "out.txt", content: "hello" },
      { say: "All done." },
    ];
    const serve = `node server.mjs 8788 >/dev/null 2>&1 & until node -e "net.connect(8788, '127.0.0.1', process.exit)" 2>/dev/null; do :; done`;
    const { exitCode, stderr, asked } = await withModel(repo.dir, [{ when: ["Mind the gap."], moves }], RUN, serve);

    expect(exitCode, stderr).toBe(0);
    expect(asked).toHaveLength(6);
    expect(asked.at(-1)?.body).toContain("Pass the cursor on.");
    const [trial] = repo.trials();
    expect(trial).toMatchObject({
      outcome: "pass",
      inputTokens: 6 * DEALT.input,
      cachedTokens: 6 * DEALT.cached,
      outputTokens: 6 * DEALT.output,
      costUsd: expect.closeTo(COSTS[use], 8),
      steps: 5,
      skills: ["acme"],
      frictions: [
        { kind: "failed", tool: "ls", message: "ls: unrecognized option '--no-such-flag'" },
        { kind: "failed", tool: "remote.search_docs", message: "Error: empty query" },
      ],
    });
    const { trajectory, diff } = detailOf(repo, trial);
    const calls = callsOf(trajectory) ?? [];
    const loadsSkill = use === "codex" ? "bash" : "skill";
    expect(calls.map(({ tool }) => tool)).toEqual([
      "bash",
      loadsSkill,
      "my-docs.search_docs",
      "remote.search_docs",
      "write",
    ]);
    expect(calls[0]?.input).toEqual({ command: "ls --no-such-flag" });
    expect(calls[2]?.output).toContain("Page on paging in the $north");
    expect(diff.match(/^\+\+\+ .*/gm)).toEqual(["+++ b/out.txt"]);
  });

  test("counts a rate limit as an error, and keeps what was spent before it", async (context) => {
    const repo = oneTask({
      treatment: { agent: needAgent(context, use), env: { ...env, CLAUDE_CODE_MAX_RETRIES: "1" } },
    });
    const { exitCode } = await withModel(repo.dir, [{ moves: [{ bash: "true" }, { status: 429 }] }], RUN);
    expect(exitCode).toBe(2);
    expect(repo.trials()).toMatchObject([
      { outcome: "error", throttled: true, cause: expect.stringContaining("429"), inputTokens: DEALT.input },
    ]);
  });

  test("stops the run at a bad key, and says so", async (context) => {
    const repo = oneTask({ treatment: { agent: needAgent(context, use), env }, run: { retries: 2 } });
    const moves = [{ status: 401, message: "Invalid API key", code: "authentication_error" }];
    const { exitCode, stderr } = await withModel(repo.dir, [{ moves }], RUN);
    expect(exitCode).toBe(3);
    expect(stderr).toContain("The key was not accepted");
  });
});
