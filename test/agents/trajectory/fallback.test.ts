import { describe, expect, test } from "vitest";
import { fallbackOf } from "../../../src/agents/trajectory/fallback.ts";
import { SlowPattern } from "../../../src/agents/trajectory/pattern.ts";
import { trajectoryWith } from "./build.ts";

describe("a fallback", () => {
  const escalate = { tool: "desk.escalate", input: {} };

  test("is the agent's own word, a tool that worked or an answer that matches", () => {
    expect(fallbackOf(trajectoryWith(null, { fallback: true }))).toBe(true);
    expect(fallbackOf(trajectoryWith([escalate]), { tool: "desk.*" })).toBe(true);
    expect(fallbackOf(trajectoryWith([{ ...escalate, error: "down" }]), { tool: "desk.*" })).toBe(false);
    expect(fallbackOf(trajectoryWith([], { answer: "A Colleague will call." }), { matches: "(?i)colleague" })).toBe(
      true,
    );
  });

  test("is unknown where nothing can tell", () => {
    expect(fallbackOf(trajectoryWith([escalate]))).toBeNull();
    expect(fallbackOf(trajectoryWith(null), { tool: "desk.escalate" })).toBeNull();
  });

  test("gives up on a pattern that backtracks for ever", () => {
    const trajectory = trajectoryWith([], { answer: `${"a".repeat(60)}!` });
    expect(() => fallbackOf(trajectory, { matches: "^(a+)+$" })).toThrow(SlowPattern);
  });
});
