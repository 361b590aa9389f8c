import { expect, test } from "vitest";
import { isTool } from "../../../src/agents/trajectory/calls.ts";

test("a tool's name matches in any letter case, and * stands for any text", () => {
  const fits = (glob: string) => isTool(glob, "acme.search_docs");
  expect(["ACME.search_docs", "acme.*", "*.search*", "*"].map(fits)).toEqual([true, true, true, true]);
  expect(["acme", "search_docs", "acme.*x", "acme.search_docs*docs"].map(fits)).toEqual([false, false, false, false]);
});
