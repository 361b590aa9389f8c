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
  [429, "Your prepayment credits are depleted. Please go to AI Studio to manage your project and billing.", "lasting"],
  [429, "credit_balance_exhausted", "lasting"],
  [429, "Quota exceeded for metric: generate_content_free_tier_requests, limit: 0, model: x", "lasting"],
  [429, "Quota exceeded for metric: generate_content_free_tier_requests, limit: 20, model: x", "passing"],
  [400, "This organization has been disabled.", "lasting"],
  [429, "Your account is not active, please check your billing details on our website.", "lasting"],
  [403, "Consumer 'api_key:x' has been suspended.", "lasting"],
  [undefined, "This request has been flagged for possible cybersecurity risk.", "agent"],
  [403, "This request was blocked due to a misalignment policy violation.", "agent"],
  [undefined, "Invalid prompt: we've limited access to this content for safety reasons.", "agent"],
  [undefined, "Policy-restricted capacity is unavailable. Please try again later.", "passing"],
  [400, "context_length_exceeded", "agent"],
] as const)("a provider's %s %j is %s trouble", ([status, message, kind]) => {
  expect(troubleOf(status, message).kind).toBe(kind);
});
