import { expect, test } from "vitest";
import { buildScorecard } from "../../../src/report/scorecard/build.ts";
import { renderMarkdown } from "../../../src/report/scorecard/markdown.ts";
import { manySkills, runOf } from "./runs.ts";

const comment = (...args: Parameters<typeof manySkills>) => renderMarkdown(buildScorecard(runOf(manySkills(...args))));

test("a harmful edit to one skill among 40 is named in line one, and leads both tables", () => {
  const text = comment(["case-27", "case-67"]);
  expect(text.split("\n")[0]).toBe("### ❌ sdk: 2 of 120 tasks regressed in the skill `s27`: `case-27`, `case-67`");
  expect(text).toContain("| `s27` | `case-27` | **regressed** |");
  expect(text).toMatch(/\| skill \| tasks \| regressed .*\n.*\n\| `s27` \| 3 \| \*\*2\*\* \| 3\/3 \| 1\/3 \|/);
  expect(text).not.toContain("tag `skill:");
});

test("a skill's regressed tasks stay together, and more than three skills are counted", () => {
  const text = comment(["case-1", "case-2", "case-3", "case-4", "case-41"]);
  expect(text).toContain("5 of 120 tasks regressed in 4 skills:");
  expect(text).toMatch(/\| `s1` \| `case-1` .*\n\| `s1` \| `case-41` /);
});

test("where the suite as a whole blocks, the first lines name the skill that fell most", () => {
  const reasons = [{ kind: "suite", verdict: "regression" as const, text: "The suite got worse." }];
  const text = comment(["case-3", "case-27", "case-67"], { reasons });
  expect(text.split("\n")[2]).toBe("**Skills with tasks that got worse:** `s27` (2 of 3 tasks), `s3` (1 of 3 tasks).");
});
