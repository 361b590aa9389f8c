import { type ToolCall, type Trajectory, UNKNOWN_USAGE } from "../../src/trajectory/model.ts";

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
