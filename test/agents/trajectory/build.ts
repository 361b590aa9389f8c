import type { ToolCall, Trajectory, Usage } from "../../../src/agents/trajectory/model.ts";

export const UNKNOWN_USAGE: Usage = {
  inputTokens: null,
  cachedTokens: null,
  outputTokens: null,
  costUsd: null,
  uncachedCostUsd: null,
};

export function trajectoryWith(calls: Omit<ToolCall, "kind">[] | null, more: Partial<Trajectory> = {}): Trajectory {
  return {
    agent: { name: "test", version: null },
    model: null,
    prompt: "Do the job.",
    events: calls && calls.map((call) => ({ kind: "call", ...call })),
    answer: "",
    usage: UNKNOWN_USAGE,
    fallback: null,
    ...more,
  };
}
