import { describe, expect, test } from "vitest";
import { callsOf } from "../../src/agents/trajectory/calls.ts";
import { example } from "../docs/pages.ts";
import { MCP_SERVER, needAgent, withModel } from "../support/agent-clis.ts";
import { RUN, detailOf, oneTask } from "../support/agent-suites.ts";
import { skillFile } from "../support/load-suite.ts";
import type { Move } from "../support/model/script.ts";

const hook = (command: string) => [{ hooks: [{ type: "command", command }] }];
const DOCS = { command: "node", args: ["${CLAUDE_PLUGIN_ROOT}/server.mjs"], env: { REGION: "${AREA:-the north}" } };
const SLOW_DOCS = { ...DOCS, command: "sh", args: ["-c", 'sleep 3; exec node "$0"', ...DOCS.args] };

const PLUGIN = {
  "plugins/shop/.claude-plugin/plugin.json": '{ "name": "shop" }',
  "plugins/shop/skills/price/SKILL.md": skillFile("price", "Round prices up."),
  "plugins/shop/skills/price/evals/evals.json": "ANSWER-KEY",
  "plugins/shop/evals/refund/prompt.md": "ANSWER-KEY",
  "plugins/shop/commands/refund.md": "---\ndescription: Refunds an order\n---\nRefund order $ARGUMENTS.\n",
  "plugins/shop/agents/auditor.md": "---\nname: auditor\ndescription: Audits refunds\n---\nYou audit refunds.\n",
  "plugins/shop/hooks/hooks.json": JSON.stringify({
    hooks: { SessionStart: hook('cat "${CLAUDE_PLUGIN_ROOT}/hours.txt"'), Stop: hook("echo stopped > hook.txt") },
  }),
  "plugins/shop/hours.txt": "The shop closes at six.",
  "plugins/shop/.mcp.json": JSON.stringify({ docs: DOCS }),
  "plugins/shop/server.mjs": MCP_SERVER,
};

describe("a whole plugin in the real Claude Code, with a scripted model,", () => {
  test("has its command, skill, subagent, hooks and server run, and its evals hidden", async (context) => {
    const rubric = [
      { skill: "shop:refund" },
      { skill: "shop:price" },
      { tool: { called: "plugin_shop_docs.search_docs" } },
      { file: "hook.txt", contains: "stopped" },
      { file: "seen", contains: "Round prices up.", lacks: "ANSWER-KEY" },
    ];
    // The workspace's own server is not part of the treatment, and the other needs a person to sign in.
    const files = { to: ".mcp.json", text: JSON.stringify({ mcpServers: { stray: { command: "false" } } }) };
    const account = { type: "http", url: "http://127.0.0.1:8788/mcp" };
    const repo = oneTask({
      treatment: { agent: needAgent(context, "claude-code"), plugins: ["plugins/*"] },
      tasks: [{ id: "job", prompt: "/shop:refund 12", files, rubric }],
      files: { ...PLUGIN, "plugins/shop/.mcp.json": JSON.stringify({ docs: SLOW_DOCS, account }) },
    });
    const moves: Move[] = [
      { tool: "Skill", input: { skill: "price" } },
      { mcp: "plugin_shop_docs.search_docs", input: { query: "refunds" } },
      { bash: 'grep -rh -e "Round prices" -e ANSWER-KEY "$BENCHGATE_SOURCE/plugins" > seen' },
      { tool: "Agent", input: { subagent_type: "shop:auditor", description: "Audit", prompt: "Audit it." } },
      { say: "Refunded." },
    ];
    const plays = [
      { when: ["You audit refunds."], moves: [{ say: "The books balance." }] },
      { when: ["Refund order 12.", "The shop closes at six."], moves },
    ];
    const signIn = `node -e "http.createServer((_, to) => to.writeHead(401).end()).listen(8788, '127.0.0.1')" >/dev/null 2>&1 &
      until node -e "net.connect(8788, '127.0.0.1', process.exit)" 2>/dev/null; do :; done`;
    const { stderr, asked } = await withModel(repo.dir, plays, RUN, signIn);

    expect(repo.trials(), stderr).toMatchObject([{ outcome: "pass", skills: ["shop:refund", "shop:price"] }]);
    const calls = callsOf(detailOf(repo, repo.trials()[0]).trajectory) ?? [];
    expect(calls.map(({ tool }) => tool)).toEqual(["skill", "skill", "plugin_shop_docs.search_docs", "bash", "agent"]);
    expect(asked[0]?.body).toContain("mcp__plugin_shop_docs__search_docs");
    expect(calls[2]?.output).toBe("Page on refunds in the north");
    expect(asked.at(-1)?.body).toContain("Round prices up.");
    expect(asked.at(-1)?.body).toContain("The books balance.");
  });

  test("is blocked, with the cause, when a change breaks its server", async (context) => {
    const treatment = { agent: needAgent(context, "claude-code"), plugins: ["plugins/shop"] };
    const repo = oneTask({ treatment, files: PLUGIN });
    repo.write({ "plugins/shop/server.mjs": 'throw new Error("no database");' });
    const { exitCode, stderr, asked } = await withModel(repo.dir, [], ["gate", "suite.yaml", "--base", "HEAD"]);
    expect([exitCode, asked.length], stderr).toEqual([1, 0]);
    expect(repo.summary()).toContain(example("docs/agents.md", "In the plugin `shop`"));
  });
});
