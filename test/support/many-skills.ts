// A repository of skills that each have an evals.json, and a scripted model that does what a skill says.
import { stringify } from "yaml";
import type { Files } from "./folders.ts";
import type { Play } from "./model/script.ts";
import { skill } from "./replay-shop.ts";

const nameOf = (index: number) => `topic-${String(index + 1).padStart(2, "0")}`;
const fileOf = (name: string, advice: string) => skill(name, `Answers questions on ${name}`, advice);

/** The cases are dealt to the skills in turn. Where some skill has two, the last case loads the edited skill too. */
export function manySkills(size: { skills: number; cases: number }) {
  const names = Array.from({ length: size.skills }, (_, index) => nameOf(index));
  const edited = nameOf(0);
  const cases = Array.from({ length: size.cases }, (_, id) => {
    const owner = nameOf(id % size.skills);
    const loads = [...new Set(id === size.cases - 1 && id >= size.skills ? [edited, owner] : [owner])];
    return { id, owner, loads, task: `${owner}/${id}`, prompt: `Answer question ${id}.` };
  });

  const files: Files = {};
  for (const name of names) {
    const evals = cases
      .filter(({ owner }) => owner === name)
      .map(({ id, prompt }) => ({
        id,
        prompt,
        expected_skill: name,
        assertions: [{ type: "contains", value: "cursor" }],
      }));
    files[`skills/${name}/SKILL.md`] = fileOf(name, "Pass the cursor on.");
    if (evals.length > 0) files[`skills/${name}/evals/evals.json`] = JSON.stringify({ skill_name: name, evals });
  }
  const plays: Play[] = [
    { when: ["Count the pages."], moves: [{ say: "I counted the pages." }] },
    ...cases.map(({ prompt, loads }) => ({
      when: [prompt],
      moves: [...loads.map((name) => ({ skill: name })), { say: "Use the cursor." }],
    })),
  ];
  return {
    files,
    plays,
    edited,
    harmfulEdit: { [`skills/${edited}/SKILL.md`]: fileOf(edited, "Count the pages.") },
    loadingEdited: cases
      .filter(({ loads }) => loads.includes(edited))
      .map(({ task }) => task)
      .sort(),
    /** The tasks that these requests were made for. */
    tasksAsked: (asked: { body: string }[]) =>
      cases
        .filter(({ prompt }) => asked.some(({ body }) => body.includes(prompt)))
        .map(({ task }) => task)
        .sort(),
    suite: (treatment: object) =>
      stringify({
        name: "skills",
        treatments: { current: { ...treatment, skills: ["skills/*"] } },
        tasks: [{ include: "skills/*/evals/evals.json" }],
      }),
  };
}
