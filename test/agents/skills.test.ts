import { describe, expect, test } from "vitest";
import { DEFAULT_AGENTS } from "../../src/agents/defaults.ts";
import { decidedBySkills } from "../../src/grading/checks/skill.ts";
import { type CliName, needAgent, withModel } from "../support/agent-clis.ts";
import { RUN, oneTask } from "../support/agent-suites.ts";
import { skillFile } from "../support/load-suite.ts";

describe.for(Object.keys(DEFAULT_AGENTS) as CliName[])("the real %s, with a scripted model,", (use) => {
  test(
    "stops a trigger trial once the skill loads, and finds shared files but no evals",
    { timeout: 240_000 },
    async (context) => {
      const cases = [
        { id: "wanted", query: "LOAD it.", should_trigger: true },
        { id: "unwanted", query: "LOAD it anyway.", should_trigger: false },
      ];
      const list =
        "cd ~/.[ac]*/skills/acme && cat ../../tools/LIST.md ../../tools/more.md > $OLDPWD/seen; ls >> $OLDPWD/seen";
      const rubric = [
        { skill: { never: "acme" } },
        { file: "seen", contains: ["the list", "the rest", "SKILL.md"], lacks: "evals" },
      ];
      const repo = oneTask({
        treatment: { agent: needAgent(context, use), skills: ["skills/*"] },
        tasks: [{ include: "skills/*/evals/trigger.json" }, { id: "other", prompt: "Look around.", rubric }],
        files: {
          "skills/acme/SKILL.md": skillFile("acme", "See `../../tools/LIST.md`."),
          "skills/acme/evals/trigger.json": JSON.stringify(cases),
          "tools/LIST.md": "the list, and [more](more.md)",
          "tools/more.md": "the rest",
        },
      });
      // A trial that went on after the skill had loaded would wait for this model until its time ran out.
      const plays = [
        { when: ["LOAD it"], moves: [{ skill: "acme" }, { hang: true as const }] },
        { moves: [{ bash: list }, { say: "Done." }] },
      ];
      const { stderr } = await withModel(repo.dir, plays, RUN);
      expect(repo.outcomes(), stderr).toEqual({
        "acme/trigger-wanted": "pass",
        "acme/trigger-unwanted": "fail",
        other: "pass",
      });
      expect(repo.trials().find(({ outcome }) => outcome === "fail").checks).toMatchObject([
        { output: "The agent used acme." },
      ]);
    },
  );
});

test.for<[object[], string[], boolean]>([
  [[{ skill: "a" }], ["b"], false],
  [[{ skill: "a" }], ["shop:a"], true],
  [[{ skill: "a" }, { skill: { never: "b" } }], ["a"], false],
  [[{ skill: "a" }, { skill: { never: "b" } }], ["b"], true],
  [[{ skill: { never: "a" }, critical: true }, { skill: { never: "b" } }], ["b"], false],
  [[{ skill: "a" }, { answer: { contains: "x" } }], ["a"], false],
])("%j after the skills %j is decided: %s", ([rubric, skills, decided]) => {
  const calls = skills.map((skill) => ({ kind: "call" as const, tool: "skill", input: {}, skills: [skill] }));
  expect(
    decidedBySkills(
      rubric.map((check) => ({ critical: false, ...check })),
      calls,
    ),
  ).toBe(decided);
});
