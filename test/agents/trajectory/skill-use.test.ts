import { expect, test } from "vitest";
import { skillsLoadedBy } from "../../../src/agents/trajectory/skill-use.ts";

const text = (name: string) => `---\ndescription: Pages\nname: ${name}\n---\nText.\n`;
const BOTH = { output: text("a") + text("b") };

test.for([
  ["cat s/a/SKILL.md s/b/SKILL.md", BOTH, ["a", "b"]],
  ["sed -n 1,200p s/a/SKILL.md && sed -n 1,200p 's/b/SKILL.md'", BOTH, ["a", "b"]],
  ["cat s/{a,b}/SKILL.md", { output: "" }, ["a", "b"]],
  ["cat s/*/SKILL.md", BOTH, ["a", "b"]],
  ["for f in s/a/SKILL.md s/b/SKILL.md; do cat $f; done", BOTH, ["a", "b"]],
  ["cd s/a && cat SKILL.md", { output: text("a") }, ["a"]],
  ["cat s/a/SKILL.md && grep absent .", { error: "Exit code 1\nText." }, ["a"]],
  ["pwd && cat s/a/SKILL.md && false", { error: `Exit code 1\n/work\n${text("a")}` }, ["a"]],
  ["cat s/a/SKILL.md s/b/SKILL.md", { error: `${text("a")}cat: s/b/SKILL.md: No such file or directory` }, ["a"]],
  ["npm test && cat s/a/SKILL.md", { error: "Exit code 1\n1 failed" }, undefined],
  ["cat s/a/SKILL.md || true", { output: "cat: s/a/SKILL.md: No such file or directory" }, undefined],
  ["cat s/a/SKILL.md", { error: "Denied", refused: true }, undefined],
  ["ls s/a/SKILL.md; cat README.md", { output: "s/a/SKILL.md" }, undefined],
  ["cat notes.md > s/a/SKILL.md", { output: "" }, undefined],
  ["sed -i s/x/y/ s/a/SKILL.md", { output: "" }, undefined],
] as const)("`%s`, which gives %j, loads the skills %j", ([command, result, skills]) => {
  expect(skillsLoadedBy({ kind: "call", tool: "bash", input: { command }, ...result })).toEqual(skills);
});
