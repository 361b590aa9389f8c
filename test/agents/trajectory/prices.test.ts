import { describe, expect, test } from "vitest";
import { priced } from "../../../src/agents/trajectory/prices.ts";

const used = { inputTokens: 1_000_000, cachedTokens: 500_000, outputTokens: 100_000, costUsd: null };
const dollars = (costUsd: number, uncachedCostUsd: number) => ({
  costUsd: expect.closeTo(costUsd, 8),
  uncachedCostUsd: expect.closeTo(uncachedCostUsd, 8),
});

describe("a trial's cost", () => {
  // Sonnet 4.5 lists at $3, $0.30 cached and $15, and at more for one request above 200,000 tokens.
  test.for(["claude-sonnet-4-5", "anthropic/claude-sonnet-4-5", "compatible/claude-sonnet-4-5"])(
    "comes from the table for %s, at the price of short requests",
    async (model) => expect(await priced(used, model)).toMatchObject(dollars(3.15, 4.5)),
  );

  test("is the agent's own figure where it gives one, scaled for the cache", async () => {
    expect(await priced({ ...used, costUsd: 6.3 }, "claude-sonnet-4-5")).toMatchObject(dollars(6.3, 9));
  });

  test("follows the suite's prices before the table", async () => {
    const prices = { "claude-sonnet-4-5": { input: 1, output: 10 } };
    expect(await priced(used, "anthropic/claude-sonnet-4-5", prices)).toMatchObject(dollars(2, 2));
  });

  test("is unknown for an unknown model or unknown tokens", async () => {
    for (const model of ["our-own", "constructor", "", "/", null])
      expect((await priced(used, model)).costUsd).toBeNull();
    expect((await priced({ ...used, outputTokens: null }, "claude-sonnet-4-5")).costUsd).toBeNull();
  });
});
