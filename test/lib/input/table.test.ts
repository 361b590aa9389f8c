import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { InputError } from "../../../src/lib/input/errors.ts";
import { readTable, toCsv } from "../../../src/lib/input/table/read.ts";
import { folder, writeFiles } from "../../support/folders.ts";

const read = (content: string | Uint8Array, name = "t.csv", required = ["id", "expected_answer"]) =>
  readTable(join(folder({ [name]: content }), name), { required, shownAs: name });
const cells = async (...args: Parameters<typeof read>) => (await read(...args)).rows.map((row) => row.cells);

const CLEAN = 'id,note,expected_answer\n007,,"café, ""noir"""\n1.10,x,"two\nlines"\n';
const ROWS = [
  { id: "007", note: "", expected_answer: 'café, "noir"' },
  { id: "1.10", note: "x", expected_answer: "two\nlines" },
];
const separated = (by: string) => CLEAN.replaceAll(/,(?! )/g, by);

test.each<[string, string | Uint8Array]>([
  ["nothing odd", CLEAN],
  ["a byte order mark", `\uFEFF${CLEAN}`],
  ["UTF-16", Buffer.from(`\uFEFF${separated("\t")}`, "utf16le")],
  ["big-endian UTF-16", Buffer.from(`\uFEFF${CLEAN}`, "utf16le").swap16()],
  ["Windows-1252", Buffer.from(CLEAN, "latin1")],
  ["Windows line ends", CLEAN.replaceAll("\n", "\r\n")],
  ["two kinds of line end", CLEAN.replace("\n", "\r")],
  ["accents as separate characters", CLEAN.normalize("NFD")],
  ["semicolons", separated(";")],
  ["tabs", separated("\t")],
  ["a space after each comma", separated(", ")],
  ["a sep= line", `sep=;\n${separated(";")}`],
  ["a title", `Cases, "May\n\nExported by,id\n${CLEAN}`],
  ["a code fence", `\`\`\`csv\n${CLEAN}\`\`\`\n`],
  ["empty rows", `${CLEAN.replace("\n", "\n  \n")},,\n\n`],
  ["an empty last column", CLEAN.replaceAll(/(answer|")\n/g, "$1,\n")],
  ["names as words in another case", CLEAN.replace("id,note,expected_answer", "ID ,note,Expected Answer")],
])("a table with %s gives the same rows", async (_, content) => {
  expect(await cells(content)).toEqual(ROWS);
});

test("a row knows the line where it starts", async () => {
  const { rows } = await read(`Title\n\n${CLEAN}\n3,,c`);
  expect(rows.map((row) => row.line)).toEqual([4, 5, 8]);
});

test("commas are text in a table of one column", async () => {
  expect(await cells('prompt\nhello, world\n"a, b"', "t.csv", ["prompt"])).toEqual([
    { prompt: "hello, world" },
    { prompt: "a, b" },
  ]);
});

test("JSON Lines give text cells, with every column in every row", async () => {
  const lines = '{"ID": 7, "expected_answer": null}\r\n\r\n{"id": "b", "tags": ["x"], "expected_answer": NaN}';
  expect((await read(lines, "t.JSONL")).rows).toEqual([
    { line: 1, cells: { id: "7", expected_answer: "", tags: "" } },
    { line: 3, cells: { id: "b", expected_answer: "", tags: '["x"]' }, structured: ["tags"] },
  ]);
});

test.each<[string, string | Uint8Array, RegExp]>([
  ["t.csv", " \n", /^t.csv {2}this file is empty/],
  ["t.csv", "id,expected_answr\n1,2", /^t.csv:1 .*no column "expected_answer".*"expected_answr"/],
  ["t.csv", "id,id,expected_answer\n1,2,3", /two columns are named "id"/],
  ["t.csv", "id,expected_answer\n1,2\n3,4,5", /^t.csv:3 .*3 cells and the header has 2/],
  ["t.csv", 'id,expected_answer\n1,2\n3,"4\n5,6', /^t.csv:3 .*quote/],
  ["t.xlsx", Buffer.from("PK\x03\x04\0\0\0\x01\x02"), /not a text file/],
  ["t.jsonl", '{"id":1}\n{"id":', /^t.jsonl:2 .*not valid JSON/],
  ["t.jsonl", "[\n{}\n]", /^t.jsonl:1 .*no list around them/],
  ["t.jsonl", "1", /^t.jsonl:1 .*one JSON object on each line/],
  ["t.jsonl", `{"a":${"[".repeat(201)}`, /200 levels of nesting/],
  ["t.csv", `id,expected_answer\n${",".repeat(4_000_001)}`, /4,000,000 cells/],
])("a bad table is refused with its place and cause (%#)", async (name, content, message) => {
  await expect(read(content, name)).rejects.toThrow(message);
});

test("written cells cannot be formulas, and negative numbers stay numbers", () => {
  expect(toCsv([{ a: "=1+1", b: -2, c: null, d: false, e: "x;=y" }])).toBe('a,b,c,d,e\n\'=1+1,-2,,false,"x;=y"\n');
});

test("whatever is written is read back", async () => {
  const dir = folder();
  const text = fc.string({ unit: fc.constantFrom(...'ab ,;"\t\n|é語'.split("")) }).map((each) => `x${each}x`);
  const property = fc.asyncProperty(fc.array(fc.record({ id: text, value: text }), { minLength: 1 }), async (rows) => {
    writeFiles(dir, { "t.csv": `\uFEFF${toCsv(rows)}` });
    const table = await readTable(join(dir, "t.csv"), { required: ["id", "value"] });
    expect(table.rows.map((row) => row.cells)).toEqual(rows);
  });
  await fc.assert(property, { seed: 1 });
});

test("any text gives rows or a refusal, never a crash", async () => {
  const dir = folder();
  const piece = fc.constantFrom(
    "id",
    "__proto__",
    ",",
    ";",
    '"',
    "\n",
    "\r",
    " ",
    "\0",
    "{",
    "}",
    '{"id":',
    "NaN",
    "é",
  );
  const property = fc.asyncProperty(fc.array(piece), fc.constantFrom("t.csv", "t.jsonl"), async (pieces, name) => {
    writeFiles(dir, { [name]: pieces.join("") });
    const result = await readTable(join(dir, name), { required: ["id"] }).catch((error) => error);
    expect(result instanceof InputError || result.columns.includes("id")).toBe(true);
  });
  await fc.assert(property, { seed: 2, numRuns: 400 });
});

test("a number in JSON Lines keeps its spelling, alone or within a list", async () => {
  const line =
    '{"id": 1.10, "expected_answer": 12345678901234567890, "in": [-1.50, {"a": 1E3}, "2.50", 7], "no": -Infinity }';
  expect((await read(line, "t.jsonl")).rows[0].cells).toEqual({
    id: "1.10",
    expected_answer: "12345678901234567890",
    in: '[-1.50,{"a":1E3},"2.50",7]',
    no: "",
  });
  for (const bad of ['{"id": 007}', "{1.10: 2}", '{"id": 1.}', '{"id": 1.10']) {
    await expect(read(bad, "t.jsonl")).rejects.toThrow("not valid JSON");
  }
});
