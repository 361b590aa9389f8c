import { expect, test } from "vitest";
import { stringify } from "yaml";
import { hashFiles } from "../../src/git/snapshot.ts";
import { loadSuite, openRemotes } from "../../src/suite/load.ts";
import { folder } from "../support/folders.ts";

async function tasksOf(file: string, content: string, task: object) {
  const tasks = [{ id: "t", dataset: file, prompt: "{{q}}", rubric: [{ file: "x" }], ...task }];
  const suite = stringify({ name: "s", treatments: { c: { agent: { command: "cat" } } }, tasks });
  const dir = folder({ "suite.yaml": suite, [file]: content });
  const snapshot = { dir, commit: null, files: hashFiles(dir), warnings: [] };
  return (await loadSuite(snapshot, "suite.yaml", openRemotes(dir, { cacheDir: dir }))).tasks;
}

const fromJson = (cell: unknown, check: object) =>
  tasksOf("d.jsonl", JSON.stringify({ q: "Hi", c: cell }), { rubric: [check, { file: "x" }] });
const fromCsv = (cell: string, check: object) =>
  tasksOf("d.csv", `q,c\nHi,"${cell.replaceAll('"', '""')}"`, { rubric: [check] });

test.for<[unknown, object, object]>([
  [["a", 7], { answer: { lacks: ["z", "{{c}}"] } }, { answer: { lacks: ["z", "a", "7"] } }],
  [["a+", "b"], { file: "x", matches: "^{{c}}$" }, { matches: ["^a\\+$", "^b$"] }],
  [["a", "b"], { tool: { order: "{{c}}" } }, { tool: { order: ["a", "b"] } }],
  ['["a"]', { answer: { contains: "{{c}}" } }, { answer: { contains: '["a"]' } }],
  [[], { answer: { lacks: "{{c?}}" } }, { file: "x" }],
  [[], { answer: { equals: "{{c}}" } }, { answer: { equals: [] } }],
  [{ a: 1 }, { tool: { called: "t", input: "{{c}}" } }, { tool: { input: { a: 1 } } }],
  ["a.b", { tool: { called: "t", input: { pattern: "{{c}}" } } }, { tool: { input: { pattern: "a.b" } } }],
  [{ type: "object" }, { answer: { schema: "{{c}}" } }, { answer: { schema: { type: "object" } } }],
  [
    7,
    { answer: { schema: { const: "{{c}}", minimum: "{{c}}" } } },
    { answer: { schema: { enum: ["7", 7], minimum: 7 } } },
  ],
  [false, { fallback: "{{c}}" }, { fallback: false }],
  ["90s", { run: "true", timeout: "{{c}}" }, { timeout: 90_000 }],
  [1, { run: "true", timeout: "5s" }, { timeout: 5000 }],
])("the JSON cell %j fills %j", async ([cell, check, filled]) => {
  expect((await fromJson(cell, check))[0]?.rubric[0]).toMatchObject(filled);
});

test.for<[string, object, object]>([
  ["['a', 'b']", { answer: { contains: "{{c}}" } }, { answer: { contains: ["a", "b"] } }],
  ["[1, 2]", { answer: { contains: "{{c}}" } }, { answer: { contains: "[1, 2]" } }],
  ["Yes", { fallback: "{{c}}", critical: "{{c}}" }, { fallback: true, critical: true }],
  ["1,200", { max: { tokens: "{{c}}" } }, { max: { tokens: 1200 } }],
  ["-$2.50", { answer: { number: "{{c}}" } }, { answer: { number: -2.5 } }],
  ["0.5", { answer: { number: 1, tolerance: "{{c}}" } }, { answer: { tolerance: 0.5 } }],
  ["2%", { answer: { number: 1, tolerance: "{{c}}" } }, { answer: { tolerance: "2%" } }],
  ["3", { tool: { called: "t", min: 2, max: "{{c}}" } }, { tool: { min: 2, max: 3 } }],
])("the CSV cell %s fills %j", async ([cell, check, filled]) => {
  expect((await fromCsv(cell, check))[0]?.rubric[0]).toMatchObject(filled);
});

test.for<[unknown, object, RegExp]>([
  ["maybe", { fallback: "{{c}}" }, /d.jsonl:1 .*expected true or false, but found "maybe"/],
  [["a"], { tool: { called: "{{c}}" } }, /"c" is a list/],
  [[], { answer: { lacks: "{{c}}" } }, /needs "c", which is empty/],
  [true, { fallback: "{{c}}", critcal: true }, /suite.yaml:\d+.*unknown key "critcal"/],
])("the cell %j in %j is refused", async ([cell, check, message]) => {
  await expect(fromJson(cell, check)).rejects.toThrow(message);
});

test("each cell of the prompt is needed, unless it is marked as optional", async () => {
  const rows = "id,q,order\n1,\u200B,7";
  await expect(tasksOf("d.csv", rows, { prompt: "{{order}}: {{q}}" })).rejects.toThrow('prompt needs "q"');
  expect(await tasksOf("d.csv", rows, { prompt: "{{order}}: {{q?}}" })).toHaveLength(1);
});

test("a .json file and a cell with colour codes give the tasks that JSON Lines gives", async () => {
  const rows = [1, 2].map((id) => ({ id, q: "\u001B[31mred\u001B[0m" }));
  const lines = rows.map((row) => JSON.stringify(row)).join("\n");
  const forms = [
    ["d.jsonl", lines],
    ["d.json", lines],
    ["d.json", JSON.stringify(rows, null, 2)],
    ["d.json", JSON.stringify({ version: 1, cases: rows })],
    ["d.csv", `id,q\n${rows.map(({ id, q }) => `${id},${q}`).join("\n")}`],
  ] as const;
  for (const [file, text] of forms) {
    expect(await tasksOf(file, text, {})).toMatchObject(rows.map(({ id, q }) => ({ id: `t-${id}`, prompt: q })));
  }
  await expect(tasksOf("d.json", '[\n{"q": "a"},\n{"q": ""}\n]', {})).rejects.toThrow("d.json:3 ");
});
