import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { stringify } from "csv-stringify/sync";
import { expect, test } from "vitest";
import { reviewResult } from "../../src/commands/review/result.ts";
import { sampleSize } from "../../src/commands/review/sample.ts";
import { readSheet, writeSheet } from "../../src/commands/review/sheet.ts";
import { seededRandom, shuffled } from "../../src/decide/stats/random.ts";
import { benchgate } from "../support/cli.ts";
import { damaged, readsOrRefuses } from "../support/damage.ts";
import { folder, writeFiles } from "../support/folders.ts";
import { product } from "../support/product.ts";

const SHEET = ".benchgate/review.csv";
const rowsOf = (text: string): any[] => parse(text, { bom: true, columns: true });
const sheetIn = (dir: string) => rowsOf(readFileSync(join(dir, SHEET), "utf8"));

test("the sample is 1,068 at ±3% for a large population, and smaller for a finite one", async () => {
  const sizes = [Infinity, 10_000, 1000, 100, 10, 1].map((size) =>
    sampleSize({ margin: 0.03, confidence: 0.95 }, size),
  );
  expect(sizes).toEqual([1068, 965, 517, 92, 10, 1]);
  expect(sampleSize({ margin: 0.05, confidence: 0.95 })).toBe(385);
  expect((await benchgate(folder(), ["review", "--population", "unlimited"])).stdout).toContain("takes 1,068 trials");
});

test("a sheet holds a blind random sample without errors, and is never written over", async () => {
  const outcomes = Array.from({ length: 1100 }, (_, id) => `t${id},${id >= 1000 ? "error" : id % 4 > 0}`);
  const dir = folder({ "t.csv": `task,passed\n${outcomes.join("\n")}` });
  expect((await benchgate(dir, ["review", "t.csv"])).stdout).toContain("Drew 517 of 1,000 trials");
  const rows = sheetIn(dir);
  const ids = rows.map((row) => Number(row.task.slice(1)));
  expect([new Set(ids).size, Math.max(...ids) < 1000, Math.max(...ids.slice(0, 50)) > 500]).toEqual([517, true, true]);
  expect(JSON.stringify(rows)).not.toMatch(/true|false|pass|fail/);
  expect((await benchgate(dir, ["review", "t.csv"])).stderr).toContain("may contain marks");

  // One pass in three is marked wrong.
  const marked = rows.map((row, at) => ({ ...row, correct: ids[at] % 4 > 1 ? "yes" : "no" }));
  writeFiles(dir, { [SHEET]: stringify(marked, { header: true }), "t.csv": null });
  const { precision } = JSON.parse((await benchgate(dir, ["review", "--marked", SHEET, "--json"])).stdout);
  expect(precision.value).toBe(ids.filter((id) => id % 4 > 1).length / ids.filter((id) => id % 4 > 0).length);
  expect([precision.low < 2 / 3, precision.high > 2 / 3, precision.high - precision.low < 0.07]).toEqual([
    true,
    true,
    true,
  ]);
});

test("a run's sheet shows prompts and answers, and reading it back gives the check's reason", async () => {
  const repo = product({ "broken.txt": "b\n" });
  await repo.run("run", "evals", "--trials", "1");
  await repo.run("review", ".benchgate/out");
  const rows = sheetIn(repo.dir);
  expect(rows.find((row) => row.task === "b")).toMatchObject({
    prompt: "Do b.",
    answer: expect.stringContaining("no idea"),
  });
  repo.write({
    [SHEET]: stringify(
      rows.map((row) => ({ ...row, correct: "yes", note: "fine" })),
      { header: true },
    ),
  });
  const { stdout } = await repo.run("review", ".benchgate/out", "--marked", SHEET);
  expect(stdout).toMatch(
    /wrongly failed [^]*\(precision\) +100.0%[^]*1 disagreement[^]*b: the checks failed it \(".*no idea/,
  );
});

const trial = (task: string, outcome: string, judge: string): any => ({
  task,
  arm: "a",
  index: 0,
  outcome,
  checks: [{ name: "is kind", kind: "judge", status: judge }],
});
const TRIALS = [
  trial("007", "pass", "held"),
  trial("=1+1", "pass", "held"),
  trial("1.10", "fail", "failed"),
  trial("d", "fail", "skipped"),
];
const WRITTEN = writeSheet(
  TRIALS.map((each) => ({ trial: each, prompt: '@SUM("é";\n1)', answer: "-2", transcript: "" })),
  50,
);
const marks = (...words: string[]) => rowsOf(WRITTEN).map((row, at) => ({ ...row, correct: words[at] }));
const readBack = async (content: string | Buffer) =>
  reviewResult(await readSheet(join(folder({ "s.csv": content }), "s.csv"), "s.csv"), 0.95, () => null);
const saved = (rows, options = {}) => stringify(rows, { header: true, ...options });

test("no cell of a sheet can run as a formula", () => {
  expect(
    rowsOf(WRITTEN)
      .flatMap(Object.values)
      .filter((cell) => /^[=+@-]/.test(cell)),
  ).toEqual([]);
});

test.each<[string, string | Buffer]>([
  ["as it was written", saved(marks("yes", "no", "yes", ""))],
  [
    "by a German Excel",
    Buffer.from(saved(marks("WAHR", "FALSCH", "WAHR", ""), { delimiter: ";", record_delimiter: "\r\n" }), "latin1"),
  ],
  ["as Unicode text", Buffer.from(`\uFEFF${saved(marks("Y", "N", "1", "?"), { delimiter: "\t" })}`, "utf16le")],
  [
    "sorted, titled and with its ids turned to numbers",
    `Review\n\n${saved(
      marks("Yes.", "No", "✓", "")
        .map((row) => ({ ...row, task: "7" }))
        .toReversed(),
    )}`,
  ],
])("a sheet saved %s gives the precision and the judge's disagreements", async (_, content) => {
  const result = await readBack(content);
  expect(result).toMatchObject({
    marked: 3,
    unmarked: 1,
    precision: { value: 0.5, n: 2 },
    judgeAgreement: { value: 1 / 3 },
  });
  expect(result.disagreements.map(({ by }) => by)).toEqual(["judge", "judge"]);
});

test.each([
  [saved(marks("", "", "", "")), /no row is marked yet/],
  [saved(marks("mostly")), /^s.csv:2 .*"mostly" under correct is neither yes nor no/],
  [saved([...marks("yes"), ...marks("no")]), /on line 2 too/],
  [saved(marks("yes")).replace("-50-", "-51-"), /^s.csv:2 .*not a key of a review sheet/],
  [saved(marks("yes")).replace("v1-", "v2-"), /newer benchgate/],
])("a sheet that could be misread is refused (%#)", async (content, message) => {
  await expect(readBack(content)).rejects.toThrow(message);
});

test("a damaged sheet gives a refusal, or marks that each have the grades of their own trial", async () => {
  const [dir, text] = [folder(), saved(marks("yes", "no", "yes", ""))];
  const read = async (content: string | Buffer) => {
    writeFiles(dir, { "s.csv": content });
    const sheet = await readSheet(join(dir, "s.csv"), "s.csv");
    return sheet.marks.map(({ reference, passed, judged }) => ({ reference, passed, judged }));
  };
  const whole = await read(text);
  await readsOrRefuses(damaged(Buffer.from(text)), async (content) => {
    for (const mark of await read(content)) expect(whole).toContainEqual(mark);
  });
});

test("the interval for precision covers the truth about 95 times in 100, with half the population marked", () => {
  const random = seededRandom(6);
  const population: any[] = Array.from({ length: 400 }, (_, at) => ({
    passed: at < 300,
    correct: at < 240,
    judged: null,
  }));
  const covered = Array.from({ length: 1000 }, () => {
    const { precision } = reviewResult(
      { marks: shuffled(population, random).slice(0, 200), population: 400 },
      0.95,
      () => null,
    );
    return precision.low <= 0.8 && 0.8 <= precision.high;
  }).filter(Boolean).length;
  expect(covered).toBeGreaterThan(930);
  expect(covered).toBeLessThan(975);
});

test("a sheet of passes gives precision and no pass rate, and takes no reasons from another run", async () => {
  const dir = folder({ "t.csv": "task,passed\na,true\nb,false\nc,false", "later.csv": "task,passed\na,false" });
  await benchgate(dir, ["review", "t.csv", "--passes"]);
  writeFiles(dir, { [SHEET]: `key,correct\n${sheetIn(dir)[0].key},yes` });
  const { stdout } = await benchgate(dir, ["review", "t.csv", "--marked", SHEET, "--json"]);
  expect(JSON.parse(stdout)).toMatchObject({ precision: { value: 1 }, correct: null, agreement: null });
  const { exitCode, stderr } = await benchgate(dir, ["review", "later.csv", "--marked", SHEET]);
  expect([exitCode, stderr]).toEqual([3, expect.stringContaining("not drawn from later.csv")]);
});

test("a sheet named as a workbook, and a margin in points, are refused with what to write", async () => {
  const dir = folder({ "t.csv": "task,passed\na,true" });
  expect((await benchgate(dir, ["review", "t.csv", "--sheet", "marks.xlsx"])).stderr).toContain("name with .csv");
  expect((await benchgate(dir, ["review", "t.csv", "--margin", "3"])).stderr).toContain("or a percentage");
});

test("a grader that passes everything is said to catch nothing, from labels and from a sheet", async () => {
  const rows = (cell) => Array.from({ length: 100 }, (_, id) => `t${id},${cell(id)}`).join("\n");
  const dir = folder({
    "t.csv": `task,passed\n${rows(() => true)}`,
    "labels.csv": `task,label\n${rows((id) => (id < 7 ? "Bad" : "Good"))}`,
    "twice.csv": "task,label\nt1,good\nt1,bad",
  });
  const { stdout } = await benchgate(dir, ["review", "t.csv", "--labels", "labels.csv"]);
  expect(stdout).toMatch(/Caught 0.0% \(0.0% to 35.4%\) of bad answers; wrongly failed 0.0%/);
  expect((await benchgate(dir, ["review", "t.csv", "--labels", "twice.csv"])).stderr).toMatch(/twice.csv:3 .*line 2/);
  await benchgate(dir, ["review", "t.csv"]);
  const marked = sheetIn(dir).map((row, at) => ({ ...row, correct: at < 7 ? "no" : "yes" }));
  writeFiles(dir, { [SHEET]: stringify(marked, { header: true }) });
  expect((await benchgate(dir, ["review", "--marked", SHEET])).stdout).toContain("Caught 0.0%");
});
