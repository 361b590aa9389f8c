import { join } from "node:path";
import { expect, test } from "vitest";
import { ADAPTERS } from "../../src/agents/cli/adapters.ts";
import { readSkill } from "../../src/agents/probe/skill.ts";
import { CLI_NAMES } from "../../src/agents/schema.ts";
import { cliAlone } from "../support/agent-clis.ts";
import { folder } from "../support/folders.ts";
import { SKILL_FORMS, skillFile, skillName } from "./skill-forms.ts";

const FORMS = Object.keys(SKILL_FORMS);
const filesIn = (dir: string) =>
  Object.fromEntries(FORMS.map((form) => [join(dir, skillName(form), "SKILL.md"), skillFile(form)]));

/** What a CLI drops and the probe leaves to the trials. */
const LEFT_TO_TRIALS = {
  "claude-code": [],
  codex: ["empty-quoted-description", "text-metadata"],
  gemini: [],
  opencode: ["number-description", "nested-colon"],
  copilot: ["empty-description", "list-description", "number-description"],
};

test.for(CLI_NAMES)("the probe refuses no skill that the real %s offers to its model", async (use, context) => {
  const rules = ADAPTERS[use].skills;
  const { home, asked } = await cliAlone(context, use, { home: filesIn(rules.dir) });
  const dropped = FORMS.filter((form) => !asked[0]!.body.includes(skillName(form)));
  const refused = FORMS.filter((form) => readSkill(home, join(home, rules.dir, skillName(form)), rules).problem);
  expect.soft(refused.filter((form) => !dropped.includes(form))).toEqual([]);
  expect(dropped.filter((form) => !refused.includes(form))).toEqual(LEFT_TO_TRIALS[use]);
});

test("an agent of your own may read a skill in any form", () => {
  const source = folder(filesIn("."));
  expect(
    FORMS.flatMap((form) => readSkill(source, join(source, skillName(form)), { required: [] }).problem ?? []),
  ).toEqual([]);
});
