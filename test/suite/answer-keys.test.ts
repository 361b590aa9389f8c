import { expect, test } from "vitest";
import { listFiles } from "../../src/git/snapshot.ts";
import { armOf } from "../../src/suite/arm.ts";
import type { Files } from "../support/folders.ts";
import { loadWith, skillFile } from "../support/load-suite.ts";

const EVALS = "skills/price/evals/evals.json";
const load = (tasks: object[], files: Files) =>
  loadWith(tasks, { "skills/price/SKILL.md": skillFile("price"), ...files }, { skills: ["skills/*"] });
const empty = (paths: string[]) => Object.fromEntries(paths.map((path) => [path, "[]"]));

test("a skill's answers are left out of the arm wherever authors keep them, and what it teaches stays", async () => {
  const keys = [
    EVALS,
    "skills/price/evals.json",
    "skills/price/trigger-eval.json",
    "skills/price/Evals/evals.json",
    "skills/price/benchmark/evals.json",
    "skills/price/tests/eval_set.json",
    "skills/price-workspace/iteration-1/eval-1/grading.json",
    "plugins/shop/skills/price/evals/evals.json",
    "testing/price/evals/evals.json",
    "testing/price/evals/expected/1.md",
  ];
  const product = [
    "skills/price/assets/evals.json",
    "skills/price/retrieval.json",
    "skills/price/tests/helper.py",
    "src/price/evals/score.py",
    "evals/evals.json",
  ];
  const suite = await load([{ id: "a", prompt: "Go.", rubric: [{ run: "true" }] }], empty([...keys, ...product]));
  const { counted } = armOf("a", suite.treatments["current"]!, suite.snapshot, suite.withheld);
  expect([...counted.keys()].sort()).toEqual([...product, "skills/price/SKILL.md"].sort());
});

test.for<[string, string[]]>([
  ["evals", ["evals/files/mock/evals/evals.json"]],
  ["evals/files", ["evals/files/mock/evals/evals.json"]],
  [".", ["SKILL.md"]],
  ["evals.json", []],
])("a case whose input is %s gets no eval file of its skill", async ([input, given]) => {
  const { tasks } = await load([{ include: EVALS }], {
    [EVALS]: JSON.stringify([{ prompt: "Go.", files: [input], assertions: ["A."] }]),
    ...empty(["skills/price/evals/trigger_eval.json", "skills/price/evals/files/mock/evals/evals.json"]),
  });
  expect(tasks.flatMap(({ files }) => (files ? listFiles(files) : []))).toEqual(given);
});

test("a task's own `files` come without the evals of a skill among them", async () => {
  const { tasks } = await load(
    [{ id: "a", prompt: "Go.", files: "skills", rubric: [{ run: "true" }] }],
    empty([EVALS]),
  );
  expect(listFiles(tasks[0]!.files!)).toEqual(["price/SKILL.md"]);
});

test("a plugin eval that adds its own folder gets no grader", async () => {
  const { tasks } = await load([{ include: "evals/a/case.yaml" }], {
    "evals/a/case.yaml": "execution: { prompt: Go. }\ncontext: { add_dirs: [.] }",
    "evals/a/graders/g.md": "---\ntype: llm\n---\nSays 42.",
    "evals/a/orders.csv": "1",
  });
  expect(listFiles(tasks[0]!.files!)).toEqual(["orders.csv"]);
});
