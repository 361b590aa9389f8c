import { expect, test } from "vitest";
import { trialNumber } from "../../../src/results/trial-number.ts";
import { read, tally } from "./samples.ts";

const HEADER = "system,task,trial,passed,error,input_tokens,output_tokens,cost_usd,seconds,tags";
const CLEAN = `${HEADER}\na,x,1,true,false,69966,1537,0.084,29.554,api|slow\na,x,2,false,false,,,,,api|slow\na,x,3,false,true,,,,,api|slow\n`;
const trials = async (text: string, name = "t.csv") => (await read({ [name]: text })).trials;

test("a row is a trial, an error is neither pass nor fail, and an empty cell is unknown", async () => {
  const run = await read({ "t.csv": CLEAN });
  expect(run.header.tasks).toMatchObject([{ id: "x", tags: ["api", "slow"] }]);
  expect(run.trials).toMatchObject([
    { arm: "a", outcome: "pass", index: 0, tokens: 71503, costUsd: 0.084, seconds: 29.554 },
    { outcome: "fail", index: 1, tokens: null, costUsd: null, seconds: null },
    { outcome: "error", index: 2 },
  ]);
});

const german = CLEAN.replaceAll(",", ";").replaceAll(".", ",");

test.each([
  ["decimal commas", german],
  [
    "thousands points and German truth",
    german.replace("69966", "69.966").replaceAll("true", "WAHR").replaceAll("false", "FALSCH"),
  ],
  ["spaces between thousands", german.replace("69966", "69\u00A0966")],
  ["quoted decimal commas", CLEAN.replaceAll(/\d+\.\d+/g, (number) => `"${number.replace(".", ",")}"`)],
  ["thousands commas", CLEAN.replace("69966", '"69,966"')],
  ["units", CLEAN.replace("0.084", "$0.084").replace("29.554", "29.554 s")],
  ["exponents", CLEAN.replace("0.084", "8.4E-02")],
  ["yes and no", CLEAN.replaceAll("true", "Yes").replaceAll("false", "no")],
  ["ones and zeros", CLEAN.replaceAll("true", "1").replaceAll("false", "0")],
  ["n/a", CLEAN.replaceAll(",,,,,", ",n/a,NaN,#N/A,-,")],
  ["other names", CLEAN.replace("system", "Treatment").replace("passed", "Outcome").replace("cost_usd", "Cost (USD)")],
  ["the header again, as where two files were joined", CLEAN.replace("\na,x,2", `\n${HEADER}\na,x,2`)],
])("a trial table with %s gives the same trials", async (_, text) => {
  expect(await trials(text)).toEqual(await trials(CLEAN));
});

test("two columns are enough, as CSV or JSON Lines", async () => {
  expect(tally(await read({ "main.csv": "task,outcome\nx,pass\nx,FAIL\nx,error" }))).toEqual({ main: [1, 1, 1] });
  const lines =
    '{"task": "x", "passed": true, "seconds": 1.234, "tags": ["a"]}\r{"task": "x", "passed": null, "error": "503"}';
  expect(await trials(lines, "t.jsonl")).toMatchObject([{ seconds: 1.234 }, { outcome: "error", cause: "503" }]);
});

test.each([
  ["from 1", ["1", "2"], ["1", "2"]],
  ["from 0, out of order", ["1", "0"], ["1", "0"]],
  ["by name", ["first", "b7"], ["first", "b7"]],
  ["not at all", ["", ""], ["1", "2"]],
  ["in part", ["", "1"], ["on line 2", "1"]],
])("trials that a table numbers %s keep its numbers", async (_, given, shown) => {
  const rows = given.map((number) => `x,${number},true`);
  expect((await trials(["task,trial,passed", ...rows].join("\n"))).map(trialNumber)).toEqual(shown);
});

test("a retry after an error is the same trial", async () => {
  const run = await read({ "t.csv": `${CLEAN}a,x,3,true,false` });
  expect([run.trials.at(-1), run.ending.undone]).toMatchObject([{ index: 2, attempt: 1 }, 0]);
});

test.each([
  ["task;passed;seconds\nx;true;1.234", /^t.csv:2 .*could be 1.234 or 1234/],
  [`${CLEAN}a,x,1,true`, /^t.csv:5 .*on line 2 too/],
  [`${CLEAN}A,x,4,true`, /^t.csv:5 .*"A" is spelt "a" on line 2/],
  [`${CLEAN},x,4,true`, /^t.csv:5 .*no system/],
  [`${CLEAN}Total,,6,,,69966`, /^t.csv:5 .*row of units or totals/],
  [`${CLEAN}a,x,4,0.5`, /^t.csv:5 .*"0.5" in column passed is neither/],
  [CLEAN.replace("0.084", "#DIV/0!"), /^t.csv:2 .*column cost_usd is not a number/],
  [CLEAN.replace("0.084", "-3"), /^t.csv:2 .*not a number of 0 or more/],
  [HEADER, /no trials here: the table has a header and no rows/],
])("a row that could be misread is refused with its line (%#)", async (text, message) => {
  await expect(trials(text)).rejects.toThrow(message);
});

const warnings = async (text: string, options = {}) => (await read({ "t.csv": text }, options)).header.warnings;

test("systems that an ignored column tells apart are not pooled", async () => {
  await expect(trials("Variant,task,passed\na,x,true\nb,x,false")).rejects.toThrow("`Variant`");
  await expect(trials("agent,model,task,passed\na,m,x,true\nb,m,x,false")).rejects.toThrow("`agent`");
  expect(await warnings("agent,system,task,passed\na,v1,x,true\n,v1,x,true\nb,v2,x,false")).toEqual([]);
  await expect(trials("agent,task,trial,passed\na,x,1,true\nb,x,1,false")).rejects.toThrow(/`agent`.*named `system`/);
});

test("a fail with a message under error gets a warning, since it leaves the pass rate", async () => {
  expect(await warnings("task,passed,error\nx,true,\nx,false,expected 3")).toEqual([
    expect.stringMatching(/1 row.*line 3/),
  ]);
  expect(await warnings("task,passed,error\nx,,503\nx,false,true\nx,false,")).toEqual([]);
});

test("input tokens that leave out the cache are refused", async () => {
  await expect(trials("task,passed,input_tokens,cached_tokens\nx,true,10,500")).rejects.toThrow("must include them");
});

test("a pass mark that cannot apply is not ignored in silence", async () => {
  expect(await warnings(CLEAN, { passAt: 0.5 })).toEqual([expect.stringContaining("change nothing in `t.csv`")]);
});

test("figures in JSON Lines are read as Python writes them", async () => {
  const line = '{"task": 1.10, "passed": 1.0, "steps": 3.0, "tokens": 1.000, "cost_usd": 1e-05, "seconds": 1.230}';
  expect(await trials(line, "t.jsonl")).toMatchObject([
    { task: "1.10", outcome: "pass", steps: 3, tokens: 1, costUsd: 0.00001, seconds: 1.23 },
  ]);
});
