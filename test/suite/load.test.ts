import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { hashFiles } from "../../src/git/snapshot.ts";
import { InputError } from "../../src/lib/input/errors.ts";
import { loadSuite, openRemotes } from "../../src/suite/load.ts";
import { repository } from "../support/cli.ts";
import { type Files, folder, writeFiles } from "../support/folders.ts";

const HEAD = "name: shop\ntreatments:\n  current:\n    agent: { command: cat }\n";
const TASK = "  - id: greet\n    prompt: Say hello.\n    rubric:\n      - run: 'true'\n";
const SUITE = `${HEAD}tasks:\n${TASK}`;

function loadIn(dir: string, cache = folder()) {
  const snapshot = { dir, commit: null, files: hashFiles(dir), warnings: [] };
  return loadSuite(snapshot, "evals/suite.yaml", openRemotes(dir, { cacheDir: cache }));
}

const load = (text: string | Uint8Array, files: Files = {}) => loadIn(folder({ "evals/suite.yaml": text, ...files }));

describe("a mistake is named with its file and line", () => {
  test.for<[string, string, string, Files?]>([
    [
      "a misspelt key",
      SUITE.replace("prompt", "promt"),
      ':7:5  unknown key "promt" in task "greet". Did you mean "prompt"?',
    ],
    [
      "a key in another case",
      SUITE.replace("name", "Name"),
      ':1:1  unknown key "Name" in the suite. Did you mean "name"?',
    ],
    [
      "a misspelt check",
      SUITE.replace("run:", "anwser:"),
      ':9:9  unknown key "anwser" in "rubric" of task "greet". Did you mean "answer"?',
    ],
    ["a misspelt key of a check", SUITE.replace("run: 'true'", "answer: { contians: x }"), 'Did you mean "contains"?'],
    [
      "a misspelt key of an agent",
      SUITE.replace("command", "comand"),
      ':4:14  unknown key "comand" in "agent" of treatment "current". Did you mean "command"?',
    ],
    ["an unknown agent", SUITE.replace("command: cat", "use: codx, model: m"), 'Did you mean "codex"?'],
    ["an agent with no model", SUITE.replace("command: cat", "use: codex"), 'has no "model"'],
    [
      "a misspelt policy",
      `${SUITE}gate: { alpah: 0.1 }`,
      ':10:9  unknown key "alpah" in "gate" of the suite. Did you mean "alpha"?',
    ],
    [
      "a figure out of range",
      `${SUITE}gate: { alpha: 5 }`,
      ':10:9  in "gate.alpha" of the suite: expected at most 0.5, but found 5.',
    ],
    ["a time with no unit", `${SUITE}run: { timeout: 300 }`, 'expected a time such as 90s or 5m, but found "300".'],
    ["no tasks", `${HEAD}tasks: []`, ':5:1  in "tasks" of the suite: The suite has no tasks.'],
    ["an empty list of tasks", `${HEAD}tasks:\n`, "The suite has no tasks."],
    ["a task with no rubric", `${HEAD}tasks:\n  - { id: a, prompt: b }`, ':6:5  task "a" has no "rubric".'],
    ["a task with no check", `${HEAD}tasks:\n  - { id: a, prompt: b, rubric: [] }`, "needs at least one check"],
    ["a duplicate id", SUITE + TASK, ':10:5  duplicate id "greet": it is already used at evals/suite.yaml:6:5.'],
    ["a key given twice", `${SUITE}name: other`, ':10:1  duplicate key "name".'],
    ["a tab", SUITE.replace("    agent", "\tagent"), "Indent with spaces."],
    ["a no-break space", SUITE.replace("name: ", "name:\u00A0"), "no-break space"],
    ["a Markdown fence", `\`\`\`yaml\n${SUITE}\`\`\`\n`, "Markdown fence"],
    ["an unquoted colon", SUITE.replace("Say hello.", "Say: hello"), ":7:13  this is not valid YAML"],
    ["an unquoted negation", SUITE.replace("'true'", "! grep x y"), "YAML drops a `!`"],
    ["an empty file", "", "expected keys and values, but found nothing"],
    ["a missing folder", `${SUITE}    files: nowhere`, ':10:5  no folder "nowhere".'],
    ["a path that leaves the repository", `${SUITE}    hidden: ../../etc`, ':10:5  "../../etc" leaves the repository.'],
    ["an absolute path", SUITE.replace("tasks:", "    skills: [/etc]\ntasks:"), '"/etc" leaves the repository.'],
    ["a judge check with no judge", SUITE.replace("run:", "judge:"), ':9:9  task "greet" has a judge check'],
    [
      "the job's token as a secret",
      SUITE.replace("tasks:", "    secrets: [INPUT_TOKEN]\ntasks:"),
      "the job's own tokens",
    ],
    ["an unknown gated treatment", `${SUITE}gate: { treatment: curent }`, 'Did you mean "current"?'],
    ["a floor on no task", `${SUITE}gate: { floors: [{ tag: api, passRate: 0.5 }] }`, 'no task has the tag "api"'],
    ["a glob that matches nothing", `${HEAD}tasks:\n  - include: t/*.yaml`, ':6:5  no file matches "t/*.yaml"'],
    [
      "a mistake in an included file",
      `${HEAD}tasks:\n  - include: t/*.yaml`,
      "evals/t/a.yaml:2:5  unknown key",
      { "evals/t/a.yaml": TASK.replace("prompt", "promt") },
    ],
    [
      "an include cycle",
      `${HEAD}tasks:\n  - include: a.yaml`,
      "evals/a.yaml → evals/b.yaml → evals/a.yaml",
      { "evals/a.yaml": "- include: b.yaml", "evals/b.yaml": "- include: a.yaml" },
    ],
    ["an extends cycle", SUITE.replace("tasks:", "  a: { extends: b }\n  b: { extends: a }\ntasks:"), "a → b → a"],
  ])("%s", async ([, text, message, files]) => {
    await expect(load(text, files)).rejects.toThrow(message);
  });
});

test("numbers and booleans keep their spelling where text is meant", async () => {
  const { version, tasks, treatments } = await load(
    `name: shop\nversion: 1.10\ntreatments:\n  007: { agent: { command: cat }, env: { PORT: 0080 } }\n  b: { extends: 007 }\n` +
      `tasks:\n  - { id: 007, prompt: 1e3, tags: [1.10, TRUE], rubric: [{ run: true }, { answer: { contains: [0x1F] } }] }`,
  );
  expect(version).toBe("1.10");
  expect(treatments["b"]?.env).toEqual({ PORT: "0080" });
  expect(tasks[0]).toMatchObject({
    id: "007",
    prompt: "1e3",
    tags: ["1.10", "TRUE"],
    rubric: [{ run: "true" }, { answer: { contains: ["0x1F"] } }],
  });
});

test("a suite means the same however it was saved", async () => {
  const text = SUITE.replace("Say hello.", "|\n      Say héllo.\n      Twice.");
  const saved = [
    `\uFEFF${text}`,
    text.replaceAll("\n", "\r\n"),
    text.replaceAll("\n", "\r"),
    Buffer.from(`\uFEFF${text}`, "utf16le"),
    `# Our suite\n\n---\n${text}\n\n---\n`,
    `${text}    tags:\n`,
  ];
  const [clean] = (await load(text)).tasks;
  for (const each of saved) expect((await load(each)).tasks[0]?.fingerprint).toBe(clean?.fingerprint);
  await expect(load(Buffer.from(text, "latin1"))).rejects.toThrow("suite.yaml:8  this text is not UTF-8");
});

test("extends merges maps, replaces lists and lets an empty value take a key away", async () => {
  const { treatments } = await load(`name: shop
treatments:
  child: { extends: plain, env: { B: two }, ignore: [b], agent: { model: big }, build: }
  plain: { agent: { use: codex, model: small }, env: { A: one }, ignore: [a], build: make }
tasks:\n${TASK}`);
  expect(treatments["child"]).toMatchObject({
    agent: { use: "codex", model: "big" },
    env: { A: "one", B: "two" },
    ignore: ["b"],
    secrets: ["OPENAI_API_KEY"],
  });
  expect(treatments["child"]?.build).toBeUndefined();
});

test("a task's fingerprint follows what decides its trials, and nothing else", async () => {
  const text = `${SUITE}    files: given\n    hidden: checks\nlibrary: { path: app }\n`;
  const files = { "evals/given/a": "1", "evals/checks/a": "1", "evals/app/a": "1" };
  const of = async (suite: string, changes: Files = {}) =>
    (await load(suite, { ...files, ...changes })).tasks[0]?.fingerprint;
  const original = await of(text);
  const different = [
    await of(text.replace("hello", "hi")),
    await of(text.replace("'true'", "'false'")),
    await of(`${text}run: { timeout: 1m }`),
    await of(`${text}judge: { model: openai/small }`),
    await of(text.replace("path: app", "path: app, setup: make")),
    ...(await Promise.all(Object.keys(files).map((file) => of(text, { [file]: "2" })))),
  ];
  expect(new Set([original, ...different]).size).toBe(different.length + 1);
  expect(await of(`${text}version: 9\ngate: { alpha: 0.01 }`.replace("    files", "    tags: [x]\n    files"))).toBe(
    original,
  );
  expect(await of(text.replace("given", "moved"), { "evals/moved/a": "1" })).toBe(original);
});

test("tasks and a library come from other repositories, at the commits that their refs name", async () => {
  const shared = repository({ "tasks/greet.yaml": `${TASK}    files: given`, "tasks/given/a": "1", "app/a": "1" });
  shared.git("tag", "v1");
  shared.commit({ "tasks/greet.yaml": "broken" });
  const remote = `repo: ${shared.dir}, ref: v1`;
  const suite = await load(`${HEAD}library: { ${remote}, path: app }\ntasks:\n  - include: { ${remote}, path: tasks }`);
  expect(suite.library?.commit).toBe(shared.first);
  expect(suite.tasks).toMatchObject([{ id: "greet", files: expect.stringMatching(/tasks\/given$/) }]);
  expect(suite.withheld).toEqual(["evals/suite.yaml"]);
});

test("a damaged suite either loads or is refused as bad input, and never crashes", async () => {
  const whole = `${SUITE}    tags: &t [a]\n  - { id: b, prompt: c, tags: *t, rubric: [{ max: { steps: 2 } }] }\ngate: { floors: [{ passRate: 50% }] }\n`;
  const pieces = [
    "",
    " ",
    "\n",
    "\t",
    ": ",
    "- ",
    "[",
    "{",
    "}",
    "*t",
    "&t ",
    "<<: ",
    "!",
    "!!set ",
    "? ",
    "null",
    "007",
    '"',
    "---\n",
    "__proto__",
    "\0",
  ];
  const edit = fc.tuple(fc.nat(whole.length), fc.nat(12), fc.constantFrom(...pieces));
  const dir = folder();
  await fc.assert(
    fc.asyncProperty(fc.array(edit, { minLength: 1, maxLength: 3 }), async (edits) => {
      const text = edits.reduce((each, [at, cut, piece]) => each.slice(0, at) + piece + each.slice(at + cut), whole);
      writeFiles(dir, { "evals/suite.yaml": text });
      const result = await loadIn(dir, dir).catch((error: unknown) => error);
      if (result instanceof InputError) expect(result.message).toMatch(/^evals\/suite\.yaml:\d+:\d+ {2}\S/);
      else expect(result).toHaveProperty("tasks.0.fingerprint");
    }),
    { seed: 2, numRuns: 1500 },
  );
});
