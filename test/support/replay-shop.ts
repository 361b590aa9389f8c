// A small product with two skills and a command, for tests and benchmarks of replay. Only its model is scripted.
import { stringify } from "yaml";
import type { Files } from "./folders.ts";
import type { Play } from "./model/script.ts";

export const skill = (name: string, description: string, body: string) =>
  `---\nname: ${name}\ndescription: ${description}\n---\n${body}\n`;

const shop = (price: string, saved: string, note = "") =>
  `${note}echo ${saved} > order.txt; echo "Ordered for ${price}"\n`;

export const SHOP_FILES: Files = {
  "skills/paging/SKILL.md": skill("paging", "Pages through lists", "Pass the cursor on, and wait 30s."),
  "skills/refunds/SKILL.md": skill("refunds", "Gives refunds", "Ask for the order."),
  "shop.sh": shop("12", "hat"),
};

export const SHOP_TASKS = [
  { id: "page", prompt: "List the orders.", rubric: [{ answer: { contains: "Listed" } }] },
  { id: "order", prompt: "Place an order.", rubric: [{ file: "order.txt", contains: "hat" }] },
];

/** It ends as soon as the skill has loaded. */
export const TRIGGER_TASK = { id: "trigger", prompt: "List the orders.", trigger: true, rubric: [{ skill: "paging" }] };

export const SHOP_PLAYS: Play[] = [
  { when: ["List the orders."], moves: [{ skill: "paging" }, { say: "Listed." }] },
  { when: ["Place an order."], moves: [{ bash: 'sh "$BENCHGATE_SOURCE/shop.sh"; ls -la' }, { say: "Placed." }] },
];

/** Each change, with the tasks that must run live for it. */
export const SHOP_CHANGES = {
  "an unused skill's body and a refactor": {
    files: {
      "skills/refunds/SKILL.md": skill("refunds", "Gives refunds", "Ask twice."),
      "shop.sh": shop("12", "hat", "# The shop\n"),
    },
    live: [],
  },
  "a used skill's body": {
    files: { "skills/paging/SKILL.md": skill("paging", "Pages through lists", "Pass the cursor on, and wait 60s.") },
    live: ["page"],
  },
  "a tool's output": { files: { "shop.sh": shop("13", "hat") }, live: ["order"] },
  "an unused skill's description": {
    files: { "skills/refunds/SKILL.md": skill("refunds", "Gives money back", "Ask for the order.") },
    live: ["page", "order"],
  },
  "a break that the model never sees": { files: { "shop.sh": shop("12", "cap") }, live: ["order"] },
} satisfies Record<string, { files: Files; live: string[] }>;

export function shopSuite(treatment: object, rest: object = {}) {
  return stringify({
    name: "shop",
    treatments: { current: { skills: ["skills/*"], ...treatment } },
    tasks: SHOP_TASKS,
    ...rest,
  });
}

/** The tasks that these requests were made for. */
export function tasksAsked(asked: { body: string }[]) {
  return SHOP_TASKS.filter(({ prompt }) => asked.some(({ body }) => body.includes(prompt))).map(({ id }) => id);
}
