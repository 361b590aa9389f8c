import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { type CliName, needAgent, withModel } from "../support/agent-clis.ts";
import { TEST_CACHE_HOME } from "../support/agent-versions.ts";
import { repository } from "../support/cli.ts";
import { folder } from "../support/folders.ts";
import { DEALT } from "../support/model/script.ts";
import { SHOP_CHANGES, SHOP_FILES, SHOP_PLAYS, SHOP_TASKS, TRIGGER_TASK, shopSuite } from "../support/replay-shop.ts";

const NO_KEYS = "unset ANTHROPIC_API_KEY OPENAI_API_KEY GEMINI_API_KEY";
const UNUSED = { task: SHOP_TASKS[0], change: "an unused skill's body and a refactor", requests: 2 } as const;
// A trigger trial ends before the model is shown the skill's body.
const TRIGGER = { task: TRIGGER_TASK, change: "a used skill's body", requests: 1 } as const;

function shopWith(suite: string, plays = SHOP_PLAYS) {
  const repo = repository({ ...SHOP_FILES, "suite.yaml": suite });
  const cache = folder();
  symlinkSync(join(TEST_CACHE_HOME, "benchgate/agents"), join(cache, "agents"));
  const run = (args: string[], before?: string) =>
    withModel(repo.dir, plays, [...args, "suite.yaml", "--cache", cache], before);
  return { repo, run };
}

// bench/replay has every kind of change for every CLI, and long trials with noisy tools.
test.for([
  ...(["claude-code", "codex", "gemini", "opencode"] as CliName[]).map((use) => ({ use, ...UNUSED })),
  { use: "codex" as const, ...TRIGGER },
])("the real $use replays $task.id after an edit to $change", { timeout: 600_000 }, async (given, context) => {
  // Claude Code gets the second wherever the gateway leads to Anthropic itself.
  const env = { npm_config_offline: "true", _CLAUDE_CODE_ASSUME_FIRST_PARTY_BASE_URL: "1" };
  const treatment = { agent: needAgent(context, given.use), env };
  const suite = shopSuite(treatment, { tasks: [given.task], gate: { budget: { trials: 1, costUsd: 1 } } });
  const { repo, run } = shopWith(suite);

  expect((await run(["record"])).asked).toHaveLength(given.requests);
  expect(repo.trials()[0]).toMatchObject({ outcome: "pass", outputTokens: given.requests * DEALT.output });
  expect(repo.result().spent.costUsd).toBeGreaterThan(0);

  repo.write(SHOP_CHANGES[given.change].files);
  expect((await run(["gate", "--base", "HEAD"], NO_KEYS)).asked).toEqual([]);
  // The one recording matches to its end. It would take three to clear the task.
  expect(repo.result().tasks[0].replay).toMatchObject({ result: "too-few", replays: 1 });
});

test(
  "a subscription's token turns replay off, and a trial that is cut short has an unknown cost",
  { timeout: 300_000 },
  async (context) => {
    const treatment = { agent: needAgent(context, "claude-code"), secrets: ["CLAUDE_CODE_OAUTH_TOKEN"] };
    const rest = { tasks: [SHOP_TASKS[0]], run: { timeout: "2s", retries: 0 }, gate: { budget: { trials: 1 } } };
    const { repo, run } = shopWith(shopSuite(treatment, rest), [{ moves: [{ hang: true }] }]);
    await run(["record"], "export CLAUDE_CODE_OAUTH_TOKEN=dummy-token");
    expect(repo.trials()[0]).toMatchObject({ outcome: "error", inputTokens: null, costUsd: null });
    expect(repo.result().conditions.replayOff).toContain("CLAUDE_CODE_OAUTH_TOKEN");
  },
);
