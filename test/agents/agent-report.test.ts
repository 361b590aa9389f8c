import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseReport, trajectoryOf } from "../../src/agents/agent-report.ts";
import { frictionOf } from "../../src/agents/trajectory/friction.ts";
import { RUNS, damaged } from "../support/damage.ts";

const parse = (report: unknown) => parseReport(Buffer.from(JSON.stringify(report)));

describe("an agent's report", () => {
  test("keeps its sound fields where one is not, and names that one", () => {
    expect(parse({ costUsd: "0.4", inputTokens: 10, mine: 1 })).toEqual({
      inputTokens: 10,
      problem: expect.stringContaining("at costUsd"),
      stepsUnreadable: false,
    });
  });

  test("has unknown input where the cached tokens are more than all of it", () => {
    expect(parse({ inputTokens: 10, cachedTokens: 900 })).toMatchObject({ inputTokens: null, cachedTokens: null });
  });

  test("is told of a key in another spelling", () => {
    expect(parse({ input_tokens: 10 }).problem).toBe('unknown key "input_tokens". Did you mean "inputTokens"?');
  });

  test("may be saved with a byte order mark, as UTF-8 or as PowerShell's UTF-16", () => {
    const text = '\uFEFF{"costUsd": 1}\r\n';
    expect(parseReport(Buffer.from(text))).toEqual({ costUsd: 1, stepsUnreadable: false });
    expect(parseReport(Buffer.from(text, "utf16le"))).toEqual({ costUsd: 1, stepsUnreadable: false });
  });

  test("is refused where it is nested without end", () => {
    const report = `{"steps": [{"tool": "a", "input": ${"[".repeat(1e5)}${"]".repeat(1e5)}}]}`;
    expect(parseReport(Buffer.from(report))).toEqual({
      problem: expect.stringContaining("nesting"),
      stepsUnreadable: true,
    });
  });

  test("says what is wrong where damage has cost it a figure, and never throws", () => {
    const figures = { costUsd: 0.25, inputTokens: 1200, outputTokens: 90 };
    const property = fc.property(damaged(Buffer.from(JSON.stringify(figures))), (bytes) => {
      const { problem, ...read } = parseReport(bytes);
      const named = Object.keys(figures).filter((key) => bytes.includes(`"${key}":`));
      if (problem === undefined) expect(Object.keys(read)).toEqual(expect.arrayContaining(named));
    });
    fc.assert(property, RUNS);
  });

  test("gives a trajectory with sound figures, whatever JSON it holds", async () => {
    const step = fc.dictionary(fc.constantFrom("tool", "input", "output", "error", "refused", "skill"), fc.jsonValue());
    const keys = fc.constantFrom(
      "model",
      "inputTokens",
      "cachedTokens",
      "outputTokens",
      "costUsd",
      "fallback",
      "steps",
    );
    const reports = fc.dictionary(keys, fc.oneof(fc.jsonValue(), fc.nat(), fc.array(step)));
    const property = fc.asyncProperty(reports, async (report) => {
      const trajectory = await trajectoryOf(parse(report), { name: "command", prompt: "" });
      expect(frictionOf(trajectory).length).toBeLessThanOrEqual(trajectory.events?.length ?? 0);
      for (const figure of Object.values(trajectory.usage)) expect(figure ?? 0).toBeGreaterThanOrEqual(0);
    });
    await fc.assert(property, { seed: 1, numRuns: 100 });
  });
});
