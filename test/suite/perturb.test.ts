import { join } from "node:path";
import fc from "fast-check";
import { distance } from "fastest-levenshtein";
import { expect, test } from "vitest";
import { InputError } from "../../src/lib/input/errors.ts";
import { expandDataset } from "../../src/suite/dataset/expand.ts";
import { derive } from "../../src/suite/perturb/derive.ts";
import { taskSchema } from "../../src/suite/task-schema.ts";
import { repository } from "../support/cli.ts";
import { folder } from "../support/folders.ts";

const KINDS = ["typos", "case", "layout", "missing", "reformat"];
const PROMPT = `Please refund this order, then write approved into out/Result.txt with \`acme refund --full\`.
Reply with "Thank you kindly" and mention Teapot Deluxe.

Order: A-1042
Placed: 2025-03-04
Amount: $1234.50
Phone: +1 202 555 0100
Comment: the handle came off on the second day of ordinary use

\`\`\`sh
Mode:  leave   these words alone
\`\`\`
`;

const task = (perturb: unknown, more = {}) =>
  taskSchema.parse({ id: "refund", prompt: PROMPT, rubric: [{ run: "grep approved A-1042" }], perturb, ...more });
const prompts = (perturb: object, more = {}) =>
  derive(task({ variants: 20, ...perturb }, more)).map((each) => each.prompt);

test("each kind derives a perturbed copy with the same rubric, the same way every time", () => {
  const derived = derive(task(KINDS));
  expect(derived.map(({ id }) => id)).toEqual(KINDS.map((kind) => `refund~${kind}`));
  expect(new Set([PROMPT, ...derived.map(({ prompt }) => prompt)]).size).toBe(6);
  for (const each of derived) expect(each).toMatchObject({ derivedFrom: "refund", rubric: task(KINDS).rubric });
  expect(derive(task(KINDS))).toEqual(derived);
  expect(derive(task({ kinds: KINDS, seed: 1 }))).not.toEqual(derived);
});

test("code, quotations, paths, kept phrases and what the rubric looks for are never spoiled", () => {
  const fence = "\n```sh\nMode:  leave   these words alone\n```\n";
  const literals = [
    "`acme refund --full`",
    '"Thank you kindly"',
    "out/Result.txt",
    "Teapot Deluxe",
    "approved",
    "A-1042",
  ];
  const all = prompts({ kinds: KINDS, rate: 1, keep: ["Teapot Deluxe"] });
  expect(all.length).toBeGreaterThan(40);
  for (const prompt of all) for (const literal of [fence, ...literals]) expect(prompt).toContain(literal);
});

test("typos are small slips in the share of words that was asked for", () => {
  const words = Array.from({ length: 40 }, () => "letter");
  for (const prompt of prompts({ kinds: ["typos"], rate: 0.25 }, { prompt: words.join(" ") })) {
    const slips = prompt.split(" ").filter((word) => word !== "letter");
    expect(slips).toHaveLength(10);
    for (const slip of slips) expect(distance(slip, "letter")).toBeLessThanOrEqual(2);
  }
});

test("case changes only letter case, and layout only white space", () => {
  for (const prompt of prompts({ kinds: ["case"] })) expect(prompt.toLowerCase()).toBe(PROMPT.toLowerCase());
  for (const prompt of prompts({ kinds: ["layout"] }))
    expect(prompt.replaceAll(/\s/g, "")).toBe(PROMPT.replaceAll(/\s/g, ""));
});

test("a missing field is one whole line, and only a named one where some are named", () => {
  const gone = (prompt: string) =>
    PROMPT.split("\n")
      .filter((line) => !prompt.includes(line))
      .map((line) => line.split(":")[0]);
  expect(
    prompts({ kinds: ["missing"] })
      .map((prompt) => gone(prompt).join())
      .sort(),
  ).toEqual(["Amount", "Phone", "Placed"]);
  expect(prompts({ kinds: ["missing"], fields: ["order"] }).map(gone)).toEqual([["Order"]]);
});

test("reformatted dates, amounts and phone numbers keep their meaning", () => {
  for (const prompt of prompts({ kinds: ["reformat"] })) {
    expect(prompt).toMatch(/4 Mar 2025|Mar 4, 2025|2025\/03\/04/);
    expect(prompt).toMatch(/USD 1,234\.50|1,234\.50 USD/);
    expect(prompt).toMatch(/\+1\.?202\.?555\.?0100/);
  }
  for (const prompt of prompts({ kinds: ["reformat"], fields: ["placed"] })) {
    expect(prompt).toContain("Amount: $1234.50");
    expect(prompt).not.toContain("2025-03-04");
  }
});

test("a dataset's cell is left out where it stands, not wherever its text occurs", async () => {
  const more = { dataset: "c.csv", prompt: "Send {{count?}} of item 1 to {{city}}." };
  const path = join(folder({ "c.csv": "id,count,city\na,1,Lyon\nb,,Nice" }), "c.csv");
  const rows = await expandDataset(task({ kinds: ["missing"], fields: ["count"] }, more), { path, shownAs: "c.csv" });
  expect(rows.flatMap(derive)).toMatchObject([{ id: "refund-a~missing", prompt: "Send  of item 1 to Lyon." }]);
});

test("a kind that can change nothing, or an unknown field, is refused", () => {
  expect(() => prompts({ kinds: ["missing"] }, { prompt: "Say hello." })).toThrow('"missing" cannot change task');
  expect(() => prompts({ kinds: ["missing"], fields: ["Fone"] })).toThrow('Did you mean "Phone"?');
});

test("any prompt gives well-formed twins that differ from it, or a clear refusal", () => {
  const piece = fc.oneof(
    fc.string({ unit: "grapheme" }),
    fc.constantFrom("```", "`", '"', "\n", " word ", "Key: v\n", "2025-02-30"),
  );
  const text = fc.array(piece, { minLength: 1 }).map((pieces) => `x${pieces.join("")}`);
  const holds = (prompt: string, kind: string) => {
    try {
      return prompts({ kinds: [kind], variants: 2 }, { prompt }).every(
        (each) => each !== prompt && each.isWellFormed(),
      );
    } catch (error) {
      return error instanceof InputError;
    }
  };
  fc.assert(fc.property(text, fc.constantFrom(...KINDS), holds), { seed: 1, numRuns: 300 });
});

test("a run shows an agent that only copes with clean prompts failing the perturbed ones", async () => {
  const repo = repository({
    "suite.yaml": `
      name: greetings
      treatments: { strict: { agent: { command: grep -qx "Please greet everyone" && echo hello } } }
      run: { sandbox: off }
      tasks:
        - { id: greet, prompt: Please greet everyone, perturb: [typos, case], rubric: [answer: { equals: hello }] }`,
  });
  await repo.run("run", ".", "--trials", "1");
  expect(repo.outcomes()).toEqual({ greet: "pass", "greet~typos": "fail", "greet~case": "fail" });
  expect(repo.summary()).toContain("with injected typos or faults");
});
