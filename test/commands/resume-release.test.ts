import { expect, test } from "vitest";
import { goOnFrom } from "../../src/commands/shared/resume.ts";
import { blankHeader } from "../../src/results/header.ts";
import { blankArm } from "../../src/results/importers/assemble.ts";
import { startLog } from "../../src/results/write.ts";
import { folder } from "../support/folders.ts";

const headerAt = (agentVersion: string) => ({
  ...blankHeader("gate", "sdk"),
  arms: { candidate: blankArm({ treatment: "current", fingerprint: "same", agent: "codex", agentVersion }) },
});
const trial = { task: "a", arm: "candidate", phase: "screen", index: 0, attempt: 0, seed: 0, planned: true };

function resume(entries: object[], version: string, how: true | "if-same" = true) {
  const out = folder();
  startLog(out, headerAt("1.0.0"), entries as never, { keepDetails: false });
  return goOnFrom({ options: { out, resume: how }, reporter: { status() {} } } as never, headerAt(version))?.entries;
}

test("a resume never pools two releases of an agent", () => {
  const log = [{ ...trial, outcome: "pass" }];
  expect(resume(log, "1.0.0")).toHaveLength(1);
  expect(() => resume(log, "1.1.0")).toThrow("this log is of codex 1.0.0, and 1.1.0 would run now");
  expect(resume(log, "1.1.0", "if-same")).toBeUndefined();
});

test("a resume tries again the pairs in which the base only timed out", () => {
  const hung = { ...trial, arm: "baseline", phase: "confirm", outcome: "fail", cause: "the agent timed out after 3s" };
  const log = [{ ...trial, outcome: "fail" }, ...[0, 1, 2, 3].map((index) => ({ ...hung, index }))];
  expect(resume(log, "1.0.0")).toMatchObject([{ outcome: "fail" }, ...Array(4).fill({ outcome: "error" })]);
});
