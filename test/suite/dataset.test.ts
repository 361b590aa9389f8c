import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { findPattern } from "../../src/agents/trajectory/pattern.ts";
import { InputError } from "../../src/lib/input/errors.ts";
import { toCsv } from "../../src/lib/input/table/read.ts";
import { expandDataset } from "../../src/suite/dataset/expand.ts";
import { taskSchema } from "../../src/suite/task-schema.ts";
import { repository } from "../support/cli.ts";
import { folder } from "../support/folders.ts";

const TEMPLATE = { id: "case", prompt: "Answer: {{question}}", rubric: [{ answer: { contains: "{{expected}}" } }] };

function expand(content: string | Uint8Array, { dataset = {}, ...task }: any = {}, file = "cases.csv") {
  const template = taskSchema.parse({ ...TEMPLATE, ...task, dataset: { file, ...dataset } });
  return expandDataset(template, { path: join(folder({ [file]: content }), file), shownAs: file });
}

const ids = async (...args: Parameters<typeof expand>) => (await expand(...args)).map(({ id }) => id);
const table = (rows: string[], header = "id,question,expected,tags") => [header, ...rows].join("\n");

describe("a dataset", () => {
  const clean = 'id,question,expected,tags,difficulty\n007,Où est le café?,ici,"fr, food",easy\n1.10,Sum?,42,,\n';

  test("gives a task for each row, with its id, tags and difficulty", async () => {
    expect(await expand(clean, { tags: ["golden"], difficulty: "hard" })).toMatchObject([
      { id: "case-1.10", prompt: "Answer: Sum?", tags: ["golden"], difficulty: "hard" },
      {
        id: "case-007",
        prompt: "Answer: Où est le café?",
        tags: ["golden", "food", "fr"],
        difficulty: "easy",
        rubric: [{ answer: { contains: "ici" } }],
      },
    ]);
  });

  test("gives the same tasks as a spreadsheet saves it, and as JSON Lines", async () => {
    const saved =
      "Past cases;;;;\r\n\r\nID;Question;Expected;Tags;Difficulty\r\n1.10;Sum?;42;;\r\n;;;;\r\n007;Où est le café?;ici;fr|food;Easy\r\n";
    const lines = [
      { id: "007", question: "Où est le café?", expected: "ici", tags: ["fr", "food"], difficulty: "easy" },
      { id: "1.10", question: "Sum?", expected: 42 },
    ];
    const expected = await expand(clean);
    expect(await expand(Buffer.from(saved, "latin1"))).toEqual(expected);
    expect(await expand(Buffer.from(`\uFEFF${saved}`, "utf16le"))).toEqual(expected);
    expect(await expand(lines.map((line) => JSON.stringify(line)).join("\n"), {}, "cases.jsonl")).toEqual(expected);
  });

  test("without ids keeps each task's id when rows move, repeat or get a note", async () => {
    const before = await ids("question,expected\na,1\nb,2\nc,3");
    expect(new Set(before).size).toBe(3);
    expect(await ids("note,expected,question\nx,3,c\n,1,a\ny,2,b\n,1,a")).toEqual(before);
  });

  test("fills in ids, tags and folders, and leaves escaped and nested placeholders as text", async () => {
    const task = { id: "t{{id}}", prompt: "\\{{name}} {{ question }}", tags: ["{{expected}}"], files: "in/{{id}}" };
    expect(await expand(table(["1,{{expected}} $& $1,secret,"]), task)).toMatchObject([
      { id: "t1", prompt: "{{name}} {{expected}} $& $1", tags: ["secret"], files: "in/1" },
    ]);
  });

  test("finds a column by any of its spellings, and by the question that a form asked", async () => {
    const prompt = "{{ID}}: {{What happened?}}, {{Why? Be brief}}";
    const tasks = await expand("id,What happened?,Why? Be brief,expected\n7,late,snow,x", { prompt });
    expect(tasks).toMatchObject([{ id: "case-7", prompt: "7: late, snow" }]);
  });

  test("leaves out a check whose optional cell is empty", async () => {
    const rubric = [...TEMPLATE.rubric, { answer: { lacks: "{{never?}}" } }];
    const tasks = await expand("id,question,expected,never\n1,a,b,\n2,a,b,c", { rubric });
    expect(tasks.map((task) => task.rubric.length)).toEqual([1, 2]);
  });

  test("puts any cell into a regular expression as the text that it is", async () => {
    const cells = fc.sample(fc.stringMatching(/^[!-~]{1,12}$/), { seed: 1, numRuns: 300 });
    const lines = cells.map((expected, id) => JSON.stringify({ id, question: "q", expected }));
    const rubric = [{ answer: { matches: "^{{expected}}$" } }, { tool: { called: "bash", input: "^{{expected}}$" } }];
    const tasks: any[] = await expand(lines.join("\n"), { rubric }, "cases.jsonl");
    for (const [index, cell] of cells.entries()) {
      for (const pattern of [tasks[index].rubric[0].answer.matches, tasks[index].rubric[1].tool.input]) {
        expect([findPattern(pattern, cell), findPattern(pattern, "é".repeat(cell.length))]).toEqual([cell, null]);
      }
    }
  });

  test("never lets a cell become shell code", async () => {
    const cells = ["$(exit 9)", "`false`", "'; exit 9; '", '"; exit 9; "', "a  b *", "line\nbreak"];
    const repo = repository({
      "cases.csv": toCsv(cells.map((cell, id) => ({ id, "The cell": cell }))),
      "suite.yaml": `
        name: cells
        treatments: { echo: { agent: { command: cat > said } } }
        run: { sandbox: off }
        tasks:
          - id: row
            dataset: cases.csv
            prompt: "{{the cell}}"
            rubric:
              - run: test "$(cat said)" = "$BENCHGATE_CELL_THE_CELL"`,
    });
    expect((await repo.run("run", ".", "--trials", "1")).exitCode).toBe(0);
    expect(repo.trials().map(({ outcome }) => outcome)).toEqual(cells.map(() => "pass"));
  });

  test.for<[string, string, object, string]>([
    [
      "a cell in a command",
      table(["1,a,b,"]),
      { rubric: [{ run: "grep {{expected}} f" }] },
      '"$BENCHGATE_CELL_EXPECTED"',
    ],
    ["a misspelt variable", table(["1,a,b,"]), { rubric: [{ run: "echo $BENCHGATE_CELL_EXPECTD" }] }, "Did you mean"],
    ["a misspelt column", "id,qestion,expected\n1,a,b", {}, 'cases.csv:1  this table has no column "question"'],
    [
      "an empty cell in a check",
      table(["1,a,b,", "2,a,,"]),
      {},
      'cases.csv:3  for task "case", a check needs "expected"',
    ],
    ["an empty prompt", table(["1,,b,"]), {}, 'cases.csv:2  for task "case", the prompt needs "question"'],
    ["a row with no check", table(["1,a,,"]), { rubric: [{ answer: { equals: "{{expected?}}" } }] }, "leave no check"],
    ["one id for two rows", table(["1,a,b,", "1,c,d,"]), {}, "cases.csv:3  this row and line 2 differ"],
    ["a row with no id", table([",a,b,"]), {}, 'cases.csv:2  this row has nothing under "id"'],
    ["a difficulty of 3", "question,expected,difficulty\na,b,3", {}, 'cases.csv:2  "3" is not a difficulty'],
    [
      "too many twins",
      table(Array.from({ length: 1000 }, (_, id) => `${id},a,b,`)),
      { perturb: { kinds: ["typos"], variants: 20 } },
      "21000 tasks",
    ],
    ["only a header", table([]), {}, "only a header"],
    ["a template with no column", table(["1,a,b,"]), { prompt: "x", rubric: [{ run: "true" }] }, "uses no column"],
    ["an unknown tag", table(["1,a,b,refund"]), { dataset: { sample: { tags: ["refnd"] } } }, 'Did you mean "refund"'],
    ["a huge cell for a command", table([`1,${"a".repeat(200_000)},b,`]), { rubric: [{ run: "true" }] }, "over 100 KB"],
    [
      "a template that multiplies a cell",
      table([`1,${"a".repeat(1e6)},b,`]),
      { prompt: "{{question}}".repeat(999) },
      "64 million",
    ],
    ["too many rows", table(Array.from({ length: 20_001 }, (_, id) => `${id},a,b,`)), {}, "Add `sample`"],
  ])("with %s is refused, with the cause", async ([, content, task, message]) => {
    const error = await expand(content, task).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toContain(message);
  });
});

describe("a sample", () => {
  const rows = Array.from({ length: 200 }, (_, id) => `${id},q,e,${id < 2 ? "rare" : id < 50 ? "some" : "most"}`);
  const draw = (sample: unknown, from = rows) => expand(table(from), { dataset: { sample } });
  const byTag = (tasks: { tags: string[] }[]) =>
    ["rare", "some", "most"].map((tag) => tasks.filter(({ tags }) => tags.includes(tag)).length);

  test("is the same whatever the order of the rows, and another for another seed", async () => {
    expect(await draw(20, rows.toReversed())).toEqual(await draw(20));
    expect(await draw({ size: 20, seed: 1 })).not.toEqual(await draw(20));
  });

  test("shares its size among the tags, and has even a rare one", async () => {
    expect(byTag(await draw(20))).toEqual([1, 5, 14]);
    expect(byTag(await draw({ perTag: 3 }))).toEqual([2, 3, 3]);
    expect(byTag(await draw({ tags: ["rare", "some"] }))).toEqual([2, 48, 0]);
    expect(await draw(5000)).toHaveLength(200);
  });

  test("loses at most one task to a new row", async () => {
    const before = (await draw(20)).map(({ id }) => id);
    for (let id = 200; id < 220; id++) {
      const after = await draw(20, [...rows, `${id},q,e,most`]);
      expect(after.filter((task) => before.includes(task.id)).length).toBeGreaterThanOrEqual(19);
    }
  });
});
