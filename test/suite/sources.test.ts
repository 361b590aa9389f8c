import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { listFiles } from "../../src/git/snapshot.ts";
import { testText } from "../../src/grading/text.ts";
import { readJsonFile } from "../../src/suite/json-file.ts";
import { type Files, folder } from "../support/folders.ts";
import { loadWith, skillFile } from "../support/load-suite.ts";
import { needData } from "../support/needs.ts";

const EVALS = "skills/price/evals/evals.json";
const SKILL = { "skills/price/SKILL.md": skillFile("price") };
const json = (data: unknown) => JSON.stringify(data, null, 1);
const loadEvals = (data: unknown, files: Files = {}) =>
  loadWith([{ include: "skills/*/evals/evals.json" }], {
    ...SKILL,
    [EVALS]: typeof data === "string" ? data : json(data),
    ...files,
  });
const holds = (check: any, text: string) => testText(check.answer, text, "it").is === "held";

describe("evals.json", () => {
  const judged = [{ judge: "Adds tax." }];
  test.for<[string, unknown, object[]]>([
    [
      "expectations",
      { evals: [{ id: 1, prompt: "Go.", expected_output: "A sum.", expectations: ["Adds tax."] }] },
      judged,
    ],
    ["assertions in a bare array", [{ id: 1, prompt: "Go.", assertions: [{ id: "1.1", text: "Adds tax." }] }], judged],
    ["one case with no id", { prompt: "Go.", assertions: [{ description: "Adds tax." }] }, judged],
    ["a whole id saved with a point", '[{ "id": 1.0, "prompt": "Go.", "assertions": ["Adds tax."] }]', judged],
    ["keys in another case", { Evals: [{ ID: 1, Prompt: "Go.", expectedBehavior: "Adds tax." }] }, judged],
    [
      "only an expected output",
      [{ prompt: "Go.", expected_output: "A sum.", assertions: [] }],
      [{ judge: expect.stringContaining("A sum.") }],
    ],
    [
      "weights",
      [{ prompt: "Go.", assertions: ["core", "nice", 3].map((weight) => ({ text: String(weight), weight })) }],
      [{ weight: 1 }, { weight: 0.5 }, { weight: 3 }],
    ],
    [
      "a question",
      [
        {
          question: "Go.",
          expected_skill: "price",
          expected_script: null,
          ground_truth: "A sum.",
          expected_behavior: ["Adds tax."],
        },
      ],
      [{ skill: "price" }, { judge: expect.stringContaining("A sum.") }, ...judged],
    ],
    ["no expected skill", [{ question: "Go.", expected_skill: null }], [{ skill: { never: "price" } }]],
    ["a statement under `check`", [{ prompt: "Go.", assertions: [{ name: "tax", check: "Adds tax." }] }], judged],
    [
      "what must not happen",
      [{ prompt: "Go.", assertions: ["Adds tax."], must_not: ["Round down."] }],
      [...judged, { judge: "The agent does not do this: Round down." }],
    ],
    ['the expected skill "none"', [{ question: "Go.", expected_skill: "none" }], [{ skill: { never: "price" } }]],
    [
      "statements on files",
      [
        {
          prompt: "Go.",
          assertions: [
            { type: "contains", value: "tax", file: "a.md" },
            { type: "file_not_exists", path: "b.md" },
          ],
        },
      ],
      [
        { file: "a.md", contains: "tax" },
        { file: "b.md", absent: true },
      ],
    ],
    [
      "typed statements",
      [
        {
          prompt: "Go.",
          assertions: [
            { type: "contains_phrase", phrase: "tax" },
            { type: "not_contains_pattern", pattern: "sk-\\w+" },
          ],
        },
      ],
      [{ answer: { contains: "tax" } }, { answer: { notMatches: "sk-\\w+" } }],
    ],
  ])("with %s", async ([, data, rubric]) => {
    const { tasks, warnings } = await loadEvals(data);
    expect(tasks).toMatchObject([{ id: "price/1", prompt: "Go.", tags: ["skill:price"], rubric }]);
    expect(warnings).toEqual([]);
  });

  test.for<[object, string, string]>([
    [{ type: "Contains", value: "a.b" }, "a.b", "A.b"],
    [{ type: "contains", value: "a.b", case_sensitive: false }, "A.B", "axb"],
    [{ type: "not-icontains", value: "tax" }, "none", "TAX"],
    [{ type: "contains", value: "tax", negate: true }, "none", "tax"],
    [{ type: "regex", pattern: "a.b", flags: "si" }, "A\nB", "ab"],
    [{ type: "not_regex", value: "a.b" }, "ab", "axb"],
  ])("%j passes %j and fails %j", async ([statement, ...answers]) => {
    const { tasks, warnings } = await loadEvals([{ prompt: "Go.", assertions: [statement] }]);
    expect(answers.map((answer) => holds(tasks[0]!.rubric[0], answer))).toEqual([true, false]);
    expect(warnings).toEqual([]);
  });

  test.for([{ type: "not_contains" }, { type: "negative" }, { negate: true }])(
    "the judge is told of %j, which reverses a statement",
    async (keys) => {
      const { tasks, warnings } = await loadEvals([{ prompt: "Go.", assertions: [{ text: "Rounds.", ...keys }] }]);
      expect(tasks[0]!.rubric).toMatchObject([{ judge: expect.stringContaining(JSON.stringify(keys).slice(1, -1)) }]);
      expect(warnings).toHaveLength(1);
    },
  );

  test("keys that contradict each other are named", async () => {
    const evals = [{ prompt: "Go.", question: "Stop.", assertions: ["A."] }];
    const { warnings } = await loadEvals({ skill_name: "ship", evals }, { "skills/ship/SKILL.md": skillFile("ship") });
    expect(warnings.join()).toMatch(/names the skill ship, but is in the skill price.*`question` has no effect beside/);
  });

  test("a skill may be named by its front matter, or without its prefix", async () => {
    const evals = ["acme-pricing", "price"].map((expected_skill) => ({ prompt: "Go.", expected_skill }));
    const { tasks, warnings } = await loadWith([{ include: "testing/evals.json" }], {
      "skills/shop-price/SKILL.md": skillFile("acme-pricing"),
      "testing/evals.json": json({ skill_name: "acme-pricing", evals }),
    });
    expect(tasks).toMatchObject([1, 2].map((id) => ({ id: `shop-price/${id}`, rubric: [{ skill: "shop-price" }] })));
    expect(warnings).toHaveLength(1);
  });

  test("a file outside its skill is matched by its skill_name, and ids keep their spelling", async () => {
    const text =
      '{ "skill_name": "price", "preamble": "Be brief.", "evals": [{ "id": 1.10, "prompt": "Go.", "assertions": ["A."] }] }';
    const { tasks } = await loadWith([{ include: "testing/evals.json" }], { ...SKILL, "testing/evals.json": text });
    expect(tasks).toMatchObject([
      { id: "price/1.10", prompt: "Be brief.\n\nGo.", place: { file: "testing/evals.json", line: 1 } },
    ]);
  });

  test("input files reach the workspace at the paths that the prompt lists", async () => {
    const files = ["evals/files/a.csv", "shop/", { path: "note.txt", content: "hi" }];
    const { tasks } = await loadEvals([{ prompt: "Go.", files, assertions: ["A."] }], {
      "skills/price/evals/files/a.csv": "1",
      "skills/price/evals/shop/b.js": "2",
    });
    expect(listFiles(tasks[0]!.files!)).toEqual(["evals/files/a.csv", "note.txt", "shop/b.js"]);
    expect(tasks[0]!.prompt).toBe("Go.\n\nInput files: evals/files/a.csv, shop, note.txt");
  });

  test("what cannot be honoured is named once, with its place", async () => {
    const one = { prompt: "Go.", assertions: ["A."], notes: "For people.", fixture: "db" };
    const { warnings } = await loadEvals([one, { ...one, files: ["gone.csv"] }]);
    expect(warnings).toEqual([
      `${EVALS}:8:3 and 1 other place: \`fixture\` is not supported, and has no effect.`,
      expect.stringContaining('the input file "gone.csv" does not exist'),
    ]);
  });

  test.for([
    ['[\n{ "assertions": ["A."] }]', ':2:1  case 1 has no "prompt"'],
    ['[\n{ "prompt": "Go." }]', ":2:1  case 1 expects nothing"],
    ['[{ "prompt": "Go.", "assertions": [\n{ "id": 1 }] }]', ':2:1  item 1 of "assertions" in case 1 has no "text"'],
    ['[{ "prompt": "Go.", "assertions": ["A."],\n"assertions": [] }]', ':2:1  duplicate key "assertions"'],
    [
      '[{ "id": 1, "prompt": "a", "assertions": ["A."] },\n{ "id": 1, "prompt": "b", "assertions": ["A."] }]',
      ':2:3  duplicate id "price/1"',
    ],
    ['[{ "prompt": "Go.",\n}]', ":2  this is not valid JSON"],
  ])("%j is refused", async ([text, message]) => {
    await expect(loadEvals(text)).rejects.toThrow(EVALS + message);
  });

  test("benchgate's own tasks may still be in a file of that name", async () => {
    const { tasks } = await loadEvals([{ id: "own", prompt: "Go.", rubric: [{ run: "true" }] }]);
    expect(tasks).toMatchObject([{ id: "own", tags: [] }]);
  });
});

test("the place of every part of any JSON is where that part starts", () => {
  const path = join(folder(), "a.json");
  fc.assert(
    fc.property(fc.array(fc.jsonValue(), { maxLength: 4 }), (items) => {
      const dir = folder({ "a.json": `[\n${items.map((item) => JSON.stringify(item)).join(",\n")}\n]` });
      const file = readJsonFile(join(dir, "a.json"), path);
      expect(items.map((_, index) => file.placeOf([index]).line)).toEqual(items.map((_, index) => index + 2));
    }),
    { seed: 1, numRuns: 40 },
  );
});

test("a trigger case keeps its id when another is put before it", async () => {
  const load = (cases: object[]) =>
    loadWith([{ include: "t/price/trigger.json" }], { ...SKILL, "t/price/trigger.json": json(cases) });
  const wanted = { query: "Price it.", should_trigger: true };
  const [before, after] = [await load([wanted]), await load([{ prompt: "Sing.", should_trigger: "false" }, wanted])];
  expect(after.tasks).toMatchObject([
    { prompt: "Sing.", trigger: true, rubric: [{ skill: { never: "price" } }] },
    { id: before.tasks[0]!.id, rubric: [{ skill: "price" }] },
  ]);
});

test("a repeated trigger case counts once, and one with the opposite outcome is refused", async () => {
  const cases = (...outcomes: boolean[]) => outcomes.map((should_trigger) => ({ query: "Go.", should_trigger }));
  expect((await loadEvals(cases(true, true))).tasks).toHaveLength(1);
  await expect(loadEvals(cases(true, false))).rejects.toThrow("case 2 has an earlier case's query");
});

describe("plugin evals", () => {
  const PLUGIN = { "shop/.claude-plugin/plugin.json": '{ "name": "acme" }' };
  const load = (files: Files) =>
    loadWith([{ include: "shop/evals/*/{prompt.md,case.yaml}" }], {
      ...PLUGIN,
      ...Object.fromEntries(Object.entries(files).map(([path, text]) => [`shop/evals/${path}`, text])),
    });
  const graded = async (grader: string) =>
    (await load({ "a/prompt.md": "Go.", "a/graders/g.md": `---\n${grader}\n---\n` })).tasks[0]!.rubric[0];

  test("both files and the graders make one task", async () => {
    const { tasks, warnings, withheld } = await load({
      "refund/prompt.md": "---\r\ntags: [money]\r\ntimeout_seconds: 30\r\nmax_turns: 5\r\n---\r\nRefund order 7.\r\n",
      "refund/case.yaml": `schema_version: "1.1"\nname: refund\ncontext: { scaffold_script: seed.sh }\ngraders:\n  - { name: loads, type: tool_used, tool: Skill, input_match: '"skill":"pay"' }`,
      "refund/seed.sh": "true",
      "refund/graders/polite.md": "---\ntype: llm\nweight: 2\n---\nIs polite.",
      "refund/graders/saved.md": "---\ntype: file_exists\npath: '*.pdf'\n---",
    });
    expect(tasks).toMatchObject([
      {
        id: "acme/refund",
        prompt: "Refund order 7.",
        timeoutMs: 30_000,
        tags: ["plugin:acme", "money"],
        rubric: [
          { name: "loads", tool: { called: "skill", input: '"name":"pay"' } },
          { name: "polite", weight: 2, judge: expect.stringContaining("Is polite.") },
          { name: "saved", file: ["*.pdf"], created: true },
        ],
      },
    ]);
    expect(listFiles(tasks[0]!.files!)).toEqual([".benchgate-scaffold/seed.sh"]);
    expect(warnings).toEqual([expect.stringContaining("`max_turns` is not supported")]);
    expect(withheld).toContain("shop/evals/refund");
  });

  test("a regex grader passes exactly where JavaScript's own flags and counting say", async () => {
    const texts = ["a", "A\nb", "b\na", "a\nb", "aab", "abab", "aaaa", "a.b$", ""];
    for (const pattern of ["^a", "b$", "a.b", "a+", "[$.]", "aa|b"]) {
      for (const [flags, match] of [
        ["", "contains"],
        ["ims", "contains"],
        ["s", "not_contains"],
        ["", "count:2"],
        ["i", "count:1"],
      ]) {
        const check = await graded(JSON.stringify({ type: "regex", pattern, flags, match }));
        const counts = texts.map((text) => text.match(new RegExp(pattern, `g${flags}`))?.length ?? 0);
        const wanted = counts.map((count) =>
          match === "contains" ? count > 0 : count === Number(match!.split(":")[1] ?? 0),
        );
        expect(
          texts.map((text) => holds(check, text)),
          `${pattern} ${flags} ${match}`,
        ).toEqual(wanted);
      }
    }
  });

  test.for<[string, Files]>([
    ["`mocks`", { "b/mocks/db/query.md": "[]" }],
    ["`history_file`", { "b/case.yaml": "name: b\ncontext: { history_file: h.jsonl }" }],
    ["`baseline`", { "b/graders/h.md": "---\ntype: baseline\nbaseline_file: h.jsonl\n---\nAs good." }],
  ])("a case that needs %s is named and left out", async ([key, files]) => {
    const grader = "---\ntype: llm\n---\nGood.";
    const { tasks, warnings } = await load({
      "a/prompt.md": "Go.",
      "a/graders/g.md": grader,
      "b/prompt.md": "Go.",
      "b/graders/g.md": grader,
      ...files,
    });
    expect(tasks.map(({ id }) => id)).toEqual(["acme/a"]);
    expect(warnings).toEqual([
      expect.stringMatching(`evals/b/prompt.md.*${key} is not supported, so the case is left out`),
    ]);
  });

  test("a misspelt key of a grader is refused with its line", async () => {
    await expect(graded("type: regex\npatern: a")).rejects.toThrow(
      'graders/g.md:3:1  unknown key "patern" in grader "g". Did you mean "pattern"?',
    );
  });
});

describe("evaluation.xml", () => {
  const load = (xml: string) => loadWith([{ include: "shop/evaluation.xml" }], { "shop/evaluation.xml": xml });

  test("the last response must be the answer as it is spelt", async () => {
    const { tasks } = await load(
      "<evaluation>\n<!-- <qa_pair> -->\n<qa_pair><question>A &amp; B?</question><answer>1.50</answer></qa_pair></evaluation>",
    );
    expect(tasks).toMatchObject([{ id: "shop/1", prompt: expect.stringMatching(/^A & B\?/), place: { line: 3 } }]);
    const replies = [
      "So <response> 1.50 </response>",
      "<response>1.5</response>",
      "1.50",
      "<response>1.50</response><response>2</response>",
    ];
    expect(replies.map((reply) => holds(tasks[0]!.rubric[0], reply))).toEqual([true, false, false, false]);
  });

  test.for([
    ["<evaluation>\n<qa_pair></evaluation>", ":2  this is not valid XML"],
    ["<evaluation>\n<qa_pair><question>A?</question></qa_pair></evaluation>", ':2  question 1 has no "answer"'],
  ])("%j is refused", async ([xml, message]) => {
    await expect(load(xml!)).rejects.toThrow(message);
  });
});

describe("public eval files", () => {
  test.for([
    ["marketingskills", 12, 69, 0],
    ["golang", 22, 110, 0],
    ["mongodb", 16, 73, 38],
    ["confluent", 8, 103, 0],
    ["baseten", 16, 44, 0],
  ] as const)("%s has %i cases, %i statements and %i trigger cases", async ([name, ...counts], context) => {
    const dir = needData(context, `evals/${name}`);
    const files = Object.fromEntries(listFiles(dir).map((file) => [file, readFileSync(join(dir, file))]));
    const { tasks } = await loadWith([{ include: "**/*.json" }], files);
    const cases = tasks.filter(({ trigger }) => !trigger);
    const statements = cases.flatMap(({ rubric }) => rubric).filter((check) => check.name === undefined);
    expect([cases.length, statements.length, tasks.length - cases.length]).toEqual(counts);
  });
});
