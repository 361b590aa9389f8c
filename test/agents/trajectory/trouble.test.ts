import { expect, test } from "vitest";
import { troubleOf } from "../../../src/agents/trajectory/trouble.ts";

test.for([
  [429, "Rate limit reached", "passing"],
  [429, "You exceeded your current quota, please check your plan and billing details.", "passing"],
  [429, "insufficient_quota", "lasting"],
  [400, "Your credit balance is too low", "lasting"],
  [400, "You have reached your specified API usage limits.", "lasting"],
  [400, "API key not valid. Please pass a valid API key.", "lasting"],
  [502, "Invalid API key upstream", "passing"],
  [undefined, "The requested model gpt-x does not exist", "lasting"],
  [undefined, "ECONNRESET", "passing"],
  [400, "tools.3.custom.input_schema: JSON schema is invalid", "agent"],
  [400, "context_length_exceeded", "agent"],
] as const)("a provider's %s %j is %s trouble", ([status, message, kind]) => {
  expect(troubleOf(status, message).kind).toBe(kind);
});
