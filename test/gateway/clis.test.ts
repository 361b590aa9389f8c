import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { type CliName, needAgent, withModel } from "../support/agent-clis.ts";
import { TEST_CACHE_HOME } from "../support/agent-versions.ts";
import { repository } from "../support/cli.ts";
import { folder } from "../support/folders.ts";
import { SHOP_CHANGES, SHOP_FILES, SHOP_PLAYS, SHOP_TASKS, shopSuite } from "../support/replay-shop.ts";

// bench/replay has every kind of change, and long trials with noisy tools.
test.for<CliName>(["claude-code", "codex", "gemini", "opencode"])(
  "the real %s asks its model nothing for an edit to a skill that the task does not load",
  { timeout: 600_000 },
  async (use, context) => {
    // Claude Code gets the second wherever the gateway leads to Anthropic itself.
    const env = { npm_config_offline: "true", _CLAUDE_CODE_ASSUME_FIRST_PARTY_BASE_URL: "1" };
    const treatment = { agent: needAgent(context, use), env };
    const suite = shopSuite(treatment, { tasks: SHOP_TASKS.slice(0, 1), gate: { budget: { trials: 3 } } });
    const repo = repository({ ...SHOP_FILES, "suite.yaml": suite });
    const cache = folder();
    symlinkSync(join(TEST_CACHE_HOME, "benchgate/agents"), join(cache, "agents"));
    const run = (...args: string[]) => withModel(repo.dir, SHOP_PLAYS, [...args, "suite.yaml", "--cache", cache]);

    expect((await run("record")).asked).toHaveLength(3 * 2);
    repo.write(SHOP_CHANGES["an unused skill's body and a refactor"].files);
    const { exitCode, asked } = await run("gate", "--base", "HEAD");
    expect([exitCode, asked], JSON.stringify(repo.result().tasks)).toEqual([0, []]);
    expect(repo.result()).toMatchObject({ spent: { trials: 0, replays: 3 }, tasks: [{ replayed: true }] });
  },
);
