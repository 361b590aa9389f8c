import { expect, test } from "vitest";
import { type Files, folder } from "../support/folders.ts";
import { refusalUnderCap } from "../support/memory.ts";
import { suite } from "../support/product.ts";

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
])("%s is refused within 512 MB", async ([, text, message]) => {
  expect(await refusalUnderCap(folder({ "suite.yaml": text! }), ["validate", "."])).toContain(message);
});

const including = (file: string) => `- include: ${file}\n`;
const chain = (length: number, text: (next: string) => string) =>
  Object.fromEntries(Array.from({ length }, (_, n) => [`${n}.yaml`, text(`${n + 1}.yaml`)]));

test.for<[string, Files, RegExp]>([
  ["a cycle of includes", { "0.yaml": including("1.yaml"), "1.yaml": including("0.yaml") }, /0.yaml → 1.yaml → 0.yaml/],
  ["a chain of includes past the limit", chain(20, including), /more than 16 files deep/],
  ["a bomb of includes", { ...chain(14, (next) => including(next).repeat(9)), "14.yaml": "[]" }, /included twice/],
  [
    "a cycle of extends",
    { "suite.yaml": suite({ treatments: { a: { extends: "b" }, b: { extends: "a" } } }) },
    /a → b → a/,
  ],
])("%s is refused within 512 MB", async ([, files, message]) => {
  const dir = folder({ "suite.yaml": suite({ tasks: [{ include: "0.yaml" }] }), ...files });
  expect(await refusalUnderCap(dir, ["validate", "suite.yaml"])).toMatch(message);
});
