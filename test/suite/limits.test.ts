import { expect, test } from "vitest";
import { benchgate } from "../support/cli.ts";
import { folder } from "../support/folders.ts";

const levels = (line: (name: string, below: string) => string) =>
  Array.from({ length: 40 }, (_, level) => line(`l${level + 1}`, `*l${level}`)).join("\n");

test.for([
  [
    "an alias bomb",
    `l0: &l0 [x]\n${levels((name, below) => `${name}: &${name} [${below}, ${below}]`)}`,
    "aliases expand",
  ],
  [
    "a merge bomb",
    `l0: &l0 { x: y }\n${levels((name, below) => `${name}: &${name} { <<: [${below}, ${below}] }`)}`,
    "aliases expand",
  ],
  ["an alias inside its own anchor", "tasks: &loop [*loop]", "no anchor &loop ends before this"],
  ["a million levels", "[".repeat(1_000_000), "nested more than 64 levels"],
  ["half a million items", `[${"a, ".repeat(500_000)}]`, "holds too much"],
  ["an oversized file", `# ${"x".repeat(3_000_000)}`, "over the limit of 2 MB"],
])("%s is refused within a small heap", async ([, text, message]) => {
  const dir = folder({ "suite.yaml": text! });
  const { exitCode, stderr } = await benchgate(dir, ["validate", "."], { NODE_OPTIONS: "--max-old-space-size=256" });
  expect([exitCode, stderr]).toEqual([3, expect.stringContaining(message!)]);
});
