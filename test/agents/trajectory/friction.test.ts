import { describe, expect, test } from "vitest";
import { frictionOf } from "../../../src/agents/trajectory/friction.ts";
import type { ToolCall } from "../../../src/agents/trajectory/model.ts";
import { trajectoryWith } from "./build.ts";

const bash = (command: string, result: Partial<ToolCall> = {}) => ({ tool: "bash", input: { command }, ...result });
const kinds = (...calls: Omit<ToolCall, "kind">[]) => frictionOf(trajectoryWith(calls)).map(({ kind }) => kind);
const failure = (command: string, error: string) => frictionOf(trajectoryWith([bash(command, { error })]))[0];

describe("friction", () => {
  test("counts each step once, as a refusal, a failure or a repeat", () => {
    const failing = bash("make", { error: "no" });
    const refused = bash("rm x", { error: "denied", refused: true });
    expect(kinds(failing, failing, refused, bash("ls"), bash("ls"))).toEqual(["failed", "failed", "refused", "repeat"]);
  });

  test("is not a call made again after an edit, with a new result or with an input that is unknown", () => {
    expect(kinds(bash("npm test"), { tool: "edit", input: { path: "a" } }, bash("npm test"))).toEqual([]);
    expect(kinds(bash("status", { output: "wait" }), bash("status", { output: "done" }))).toEqual([]);
    expect(kinds({ tool: "think", input: null }, { tool: "think", input: null })).toEqual([]);
  });

  test.for([
    ["acme login --user x", "acme login"],
    ["cd app && TOKEN=1 ./bin/acme login", "acme login"],
    ["npm run build | tail", "npm run build"],
    ["cat notes.txt", "cat"],
  ])("labels `%s` as `%s`", ([command, label]) => {
    expect(failure(command!, "no")?.tool).toBe(label);
  });

  test("gives the same trouble the same message in every trial", () => {
    const error = (dir: string, ms: number) =>
      `Exit code 1\nStarting\n\u001B[31mError: cannot open /tmp/${dir}/work/a.json after ${ms}ms\u001B[0m\n  at main`;
    expect(failure("acme", error("x1", 12))?.message).toBe("Error: cannot open …/a.json after … ms");
    expect(failure("acme", error("y2", 340))).toEqual(failure("acme", error("x1", 12)));
  });
});
