import { describe, expect, test } from "vitest";
import { ADAPTERS } from "../../src/agents/cli/adapters.ts";
import { parseLine } from "../../src/agents/cli/json-fields.ts";
import { StreamState } from "../../src/agents/cli/stream-state.ts";
import { cliAlone, needAgent, withModel } from "../support/agent-clis.ts";
import { RUN, oneTask } from "../support/agent-suites.ts";

const failed = (code: string, message: string) => ({
  events: [{ type: "response.failed", response: { error: { code, message } } }],
});
const geminiReply = (parts: object[], finishReason?: string) => ({
  events: [{ candidates: [{ content: { role: "model", parts }, finishReason }] }],
});

const NO_FREE_TIER =
  "You exceeded your current quota, please check your plan and billing details.\n" +
  "* Quota exceeded for metric: generativelanguage.googleapis.com/generate_content_free_tier_requests, limit: 0";

describe("with a scripted provider, the real", () => {
  test.for([
    [
      "codex",
      "a model at capacity",
      failed("server_is_overloaded", "Busy."),
      { outcome: "error", throttled: true },
      "Busy.",
    ],
    ["codex", "a refusal in any words", failed("cyber_policy", "Not this."), { outcome: "fail" }, "Not this."],
    ["gemini", "a reply that is cut off", geminiReply([{ text: "Half" }]), { outcome: "error" }, "cut short"],
    ["gemini", "a blocked reply", geminiReply([], "SAFETY"), { outcome: "fail" }, "safety"],
  ] as const)("%s knows whose doing %s is", async ([use, , move, trial, cause], context) => {
    const repo = oneTask({ treatment: { agent: needAgent(context, use) } });
    await withModel(repo.dir, [{ moves: [{ events: [...move.events] }] }], RUN);
    expect(repo.trials()).toMatchObject([{ ...trial, cause: expect.stringContaining(cause) }]);
  });

  test.for([
    ["codex", "at capacity", failed("server_is_overloaded", "Busy."), true],
    ["gemini", "without a finish reason", geminiReply([{ text: "Half" }]), false],
  ] as const)(
    "%s says %j where no gateway is used, which is passing trouble",
    async ([use, cause, move, throttled], context) => {
      const { stdout } = await cliAlone(context, use, { plays: [{ moves: [move] }] });
      const stream = new StreamState();
      for (const line of stdout.split("\n")) ADAPTERS[use].read(parseLine(line), stream);
      expect(stream.trouble).toMatchObject({ kind: "passing", throttled, message: expect.stringContaining(cause) });
      expect(stream.gaveUp).toBeUndefined();
    },
  );

  test.for([
    ["gemini", "depleted credit", 429, "Your prepayment credits are depleted.", "balance is empty"],
    ["gemini", "a plan with no quota", 429, NO_FREE_TIER, "no quota for this model"],
    ["claude-code", "a disabled organisation", 400, "This organization has been disabled.", "account is disabled"],
  ] as const)("%s stops the run at %s", async ([use, , status, message, advice], context) => {
    const repo = oneTask({ treatment: { agent: needAgent(context, use) }, run: { retries: 2 } });
    const { exitCode, stderr } = await withModel(repo.dir, [{ moves: [{ status, message }] }], RUN);
    expect(exitCode).toBe(3);
    expect(stderr).toContain(advice);
  });
});
