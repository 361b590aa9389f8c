import { expect, test } from "vitest";
import { Recorder } from "../../src/agents/trajectory/recorder.ts";
import { grade } from "../../src/grading/grade.ts";
import { verdictsIn } from "../../src/grading/judge/verdicts.ts";
import { checkSchema } from "../../src/grading/schema.ts";
import { trajectoryWith } from "../agents/trajectory/build.ts";

function graded(check: object, answer: string, ...inputs: unknown[]) {
  const recorder = new Recorder();
  for (const [id, input] of inputs.entries()) recorder.begin(String(id), { tool: "t", input });
  const trajectory = { ...trajectoryWith([], { answer }), events: recorder.events };
  return grade(
    { rubric: [checkSchema.parse(check)] },
    {
      trajectory,
      figures: {},
      diff: null,
      signal: new AbortController().signal,
    },
  );
}

test.for<[object, string, string]>([
  [{ contains: "can't" }, "I can\u2019t", "pass"],
  [{ contains: "can\u2019t" }, "I can't", "pass"],
  [{ lacks: "can't" }, "I can\u2019t", "fail"],
  [{ notMatches: "can'?t" }, "I can\u2019t", "fail"],
  [{ equals: '"B-2" 10 km...' }, "\u201CB\u20112\u201D 10\u202Fk\u200Bm\u2026", "pass"],
  [{ contains: "all good" }, "all \u001B[32mgood\u001B[0m", "pass"],
  [{ lacks: ["\u2019", "\u2014", "\u200B", " \u2013 "] }, "I can't - sorry", "pass"],
  [{ lacks: "\u2019" }, "I can\u2019t", "fail"],
  [{ matches: "^[ -~]*$" }, "I can\u2019t", "fail"],
  [{ lacks: "can't" }, "I can\u00B4t", "fail"],
  [{ equals: "5 \u00B5s, 1/2" }, "5 \u03BCs, 1\u20442", "pass"],
  [{ lacks: "no" }, "\u{1D427}\u{1D428}", "fail"],
  [{ notMatches: "can\u2019t" }, "I can't", "fail"],
  [{ notMatches: ["\u2019", "[a\u2019b]t", "\\w\u2019t"] }, "I can't", "pass"],
  [{ notMatches: "/secret/i" }, "Secret", "fail"],
  [{ matches: "/^a\\/b$/" }, "a/b", "pass"],
  [{ matches: "/api/" }, "api", "fail"],
  [{ matches: "/v1/api/i" }, "/v1/api/items", "pass"],
  [{ matches: "/static/img" }, "static", "fail"],
  [{ contains: "102" }, "10²", "fail"],
  [{ matches: "^\\p{Lu}\\pL+\\-\\d$" }, "Ålesund-7", "pass"],
  [{ matches: "\\Anorth\\Z" }, "north\n", "pass"],
  [{ matches: "\\Anorth\\z" }, "south\nnorth", "fail"],
  [{ matches: "^[[:alpha:]_]+[[:digit:]]{,2}$" }, "room7", "pass"],
  [{ matches: "(?is)A.b" }, "a\nB", "pass"],
  [{ matches: "\\bcafé\\b" }, "un café noir", "pass"],
  [{ matches: "[😀😁]" }, "😂", "fail"],
  [{ matches: "^\\[[^]]+]$" }, "[ab]", "pass"],
  [{ matches: '{"a": [\\w-.]+[^]*}' }, '{"a": b-c\n}', "pass"],
  [{ matches: "C:\\\\Apps" }, "C:\\Apps", "pass"],
  [{ schema: { type: "number", multipleOf: 0.01 } }, "19.99", "pass"],
  [{ schema: { type: "number", multipleOf: 0.01 } }, "19.995", "fail"],
  [{ equals: { a: [1, 2] } }, '```json\n{ "a": [1, 2.0] }\n```', "pass"],
  [{ equals: { a: [1, 2] } }, '{"a": [2, 1]}', "fail"],
  [{ number: 11 }, "It is **11.0**.", "pass"],
  [{ number: 11 }, "711, 11.5, -11, 0.11, A-11, v11, 2025-11-03, 11:30, 1.11.2, 11,000", "fail"],
  [{ number: 1234.5 }, "$1,234.50", "pass"],
  [{ number: 1234.5 }, "1.234,50 €", "pass"],
  [{ number: 1234.5 }, "1\u202F234,5", "pass"],
  [{ number: 20 }, "10-20 days", "pass"],
  [{ number: 1.5 }, "1.5\u20132 kg", "pass"],
  [{ number: -20 }, "10-20 days", "fail"],
  [{ number: 11 }, "2025-11, 03-11, 1-11-2025", "fail"],
  [{ number: 1234.56 }, "1 234,56 €", "pass"],
  [{ number: 234.56 }, "1 234,56 €", "fail"],
  [{ number: -1234567 }, "-1 234 567", "pass"],
  [{ number: 200 }, "100 200 300", "pass"],
  [{ number: 11 }, "[10,11,12]", "pass"],
  [{ number: -3 }, "\u2212$3", "pass"],
  [{ number: 1, tolerance: 0.1 }, "1.1", "pass"],
  [{ number: 1, tolerance: 0.1 }, "1.11", "fail"],
  [{ number: 2000, tolerance: "1%" }, "2.02e3 km", "pass"],
  [{ number: 2000, tolerance: "1%" }, "2021", "fail"],
])("answer %j on %j is a %s", async ([answer, text, outcome]) => {
  expect((await graded({ answer }, text)).outcome).toBe(outcome);
});

test.for(["a\\hb", "\\Qa.b\\E", "[:digit:]", "[[:vowel:]]", "[a-z&&[^b]]", "\\p{Nope}"])("%s is refused", (matches) => {
  expect(checkSchema.safeParse({ answer: { matches } }).success).toBe(false);
});

test.for<[unknown, unknown, string]>([
  ["7.50", 7.5, "pass"],
  ["7.50", "7.5", "fail"],
  ["TRUE", true, "pass"],
  ["[1, 2]", [1, 2], "pass"],
  ["", 0, "fail"],
])("a tool's field %j against %j is a %s", async ([wanted, given, outcome]) => {
  expect((await graded({ tool: { called: "t", input: { a: wanted } } }, "", { a: given })).outcome).toBe(outcome);
});

test("a failed tool check shows the inputs that it saw", async () => {
  const { checks } = await graded({ tool: { called: "t", input: { order: 7 } } }, "", { order: 8 }, { order: 8 });
  expect(checks[0]?.output).toBe('Expected a call of t with {"order":7}. The agent called t with {"order":8}.');
});

test("never sees all of a long input, and does not pass on one that was too large to keep", async () => {
  const never = { tool: { never: "t", input: "drop table" }, critical: true };
  const around = (size: number) => `${"x ".repeat(size)}drop table${" x".repeat(size)}`;
  expect(await graded(never, "", "x ".repeat(1_500_000), around(40_000))).toMatchObject({ breach: true });
  expect(await graded(never, "", around(4_100_000))).toMatchObject({ outcome: "error" });
});

const [YES, NO] = [true, false].map((holds) => JSON.stringify({ reason: "It returns {a}.", holds }));

test.for<[string, boolean | undefined]>([
  [`[THINK]${YES}[/THINK]${NO}`, false],
  [`<thought>${YES}</thought>${NO}`, false],
  [`<|channel|>analysis<|message|>${YES}<|channel|>final<|message|>${NO}`, false],
  [`The code has {"a": 1}. So: ${NO} (see {b})`, false],
  [`~~~json\r\n${NO}\r\n~~~`, false],
  [`{"criterion_1": ${NO}}`, false],
  ['{"reason": "No.", "holds": "False"}', false],
  ['{"reason": "No.", "holds": "maybe"}', undefined],
  [`[THINK]${YES}`, undefined],
  [`The agent wrote ${YES}. I say ${NO}`, undefined],
])("the judge's reply %j gives %s", ([reply, holds]) => {
  expect(verdictsIn(reply, ["It works."])?.[0]?.holds).toBe(holds);
});
