import { expect, test } from "vitest";
import { type Setting, promised, report, scripted } from "../support/trials.ts";

async function graded(tasks: Setting["tasks"], rest: Omit<Setting, "tasks"> = {}) {
  const repo = scripted({ tasks, ...rest });
  const { stderr } = await repo.once();
  expect(stderr).toContain("trials done");
  expect(repo.outcomes()).toEqual(promised(tasks));
  return repo;
}

const LIBRARY = {
  suite: { library: { path: "app" } },
  files: { "evals/app/src/a.txt": "one\n", "evals/app/src/b.txt": "two\n", "evals/app/other/a.txt": "six\n" },
};

test("a run check holds on exit 0, sees the answer, and may call an error", async () => {
  const repo = await graded({
    pass: ["echo hello", [{ run: 'grep -q hello "$BENCHGATE_ANSWER"' }]],
    fail: ["true", [{ run: "echo out; echo $PWD/x is wrong >&2; exit 1" }]],
    "fail-silent": ["true", [{ run: "false", name: "named" }]],
    error: ["true", [{ run: "exit 75" }]],
    "fail-beside-error": ["true", [{ run: "exit 75" }, { file: "none" }]],
    "error-that-may-hide-a-breach": ["true", [{ run: "exit 75", critical: true }, { file: "none" }]],
  });
  expect(repo.trialOf("fail").checks).toMatchObject([{ kind: "run", status: "failed", output: "out\nx is wrong" }]);
  expect(repo.trialOf("fail-silent").checks).toMatchObject([
    { name: "named", output: "The command exited with code 1." },
  ]);
});

test("a file check takes globs, with exclusions", async () => {
  await graded(
    {
      "pass-some-file": [
        "true",
        [
          { file: "**/*.txt", contains: "two" },
          { file: "*.log", absent: true },
        ],
      ],
      "fail-no-match": ["true", [{ file: "*.log", lacks: "a" }]],
      "fail-split-over-files": ["true", [{ file: "src/*", contains: ["one", "two"] }]],
      "fail-one-of-all": ["true", [{ file: "**/*.txt", notMatches: "^s.x$" }]],
      "pass-excluded": ["echo 1 > other/a.txt", [{ file: ["**/*.txt", "!other"], notMatches: "\\d", unchanged: true }]],
      "fail-hidden-file": ["touch .a.log", [{ file: "*.log", absent: true }]],
      "fail-removed": ["rm src/b.txt", [{ file: "src/*.txt", unchanged: true }]],
      "pass-created": [
        "touch src/c.md",
        [
          { file: "**/*.md", created: true },
          { file: "**/*.txt", created: false },
        ],
      ],
      "fail-only-edited": ["echo 1 > src/a.txt", [{ file: "src/*", created: true }]],
    },
    LIBRARY,
  );
});

test("a file check tests existence, text and change", async () => {
  const unchanged = (file: string) => [{ file, unchanged: true }];
  await graded(
    {
      "pass-exists": ["true", [{ file: "src" }, { file: "./src/a.txt", equals: "one" }, { file: "x", absent: true }]],
      "pass-text": ["printf 'A\\r\\nb\\r\\n' > x", [{ file: "x", contains: "A\nb", matches: "(?i)^a$", lacks: "c" }]],
      "pass-inner-link": ['ln -s src y; ln -s "$PWD/y/a.txt" x', [{ file: "x", contains: "one" }]],
      "fail-missing": ["true", [{ file: "x" }]],
      "fail-missing-lacks": ["true", [{ file: "x", lacks: "a" }]],
      "fail-contains": ["true", [{ file: "src/a.txt", contains: ["one", "two"] }]],
      "fail-absent-dangling": ["ln -s nowhere x", [{ file: "x", absent: true }]],
      "pass-rewritten-alike": ["echo one > src/a.txt", unchanged("src/")],
      "pass-changed": ["echo 1 > src/a.txt", [{ file: "src/a.txt", unchanged: false }]],
      "fail-not-changed": ["true", [{ file: "src/a.txt", unchanged: false }]],
      "fail-same-size-and-time": ["echo ONE > x; touch -r src/a.txt x; cp -p x src/a.txt", unchanged("src/a.txt")],
      "fail-folder-swapped": ["mv src old; mv other src", unchanged("src/a.txt")],
      "fail-added-below": ["touch src/c.txt", unchanged("src")],
      "fail-removed": ["rm -r src", unchanged("src/a.txt")],
      "fail-never-there": ["true", unchanged("typo.txt")],
    },
    LIBRARY,
  );
});

test("an answer check tests text and JSON", async () => {
  const schema = { type: "object", required: ["id"], properties: { id: { type: "string", format: "uuid" } } };
  const repo = await graded({
    "pass-equals": ["echo ' 42 '", [{ answer: { equals: "42" } }]],
    "pass-composed": ["printf 'cafe\\314\\201'", [{ answer: { contains: "café" } }]],
    "fail-equals": ["echo 421", [{ answer: { equals: "42" } }]],
    "fail-lacks": ["echo sorry", [{ answer: { lacks: ["x", "sorry"] } }]],
    "fail-matches": ["echo abc", [{ answer: { matches: "^b" } }]],
    "fail-lacks-in-what-was-cut": ["seq 400000; echo sorry; seq 400000", [{ answer: { lacks: "sorry" } }]],
    "pass-fenced": [`printf '\`\`\`json\\n{"id":"${crypto.randomUUID()}"}\\n\`\`\`'`, [{ answer: { schema } }]],
    "fail-format": [`echo '{"id":"7"}'`, [{ answer: { schema } }]],
    "fail-not-json": ["echo hello", [{ answer: { schema: {} } }]],
  });
  expect(repo.trialOf("fail-format").checks[0].output).toContain('/id must match format "uuid"');
});

test("tool, skill, max and fallback checks read what the agent reports", async () => {
  const did = report({
    inputTokens: 100,
    outputTokens: 20,
    costUsd: 0.5,
    fallback: false,
    steps: [
      { tool: "skill", input: { name: "acme" } },
      { tool: "acme.search", input: { query: "paging", limit: 5 } },
      { tool: "bash", input: "npm test", error: "exit 1" },
      { tool: "bash", input: "npm test" },
    ],
  });
  const holds = [
    { tool: { called: "acme.*", input: { limit: "5" } } },
    { tool: { called: "acme.search", input: "^paging$" } },
    { tool: { called: "bash", min: 2, max: 2 } },
    { tool: { called: "edit", max: 0 } },
    { tool: { never: "bash", input: "rm -rf" } },
    { tool: { order: ["skill", "bash", "bash"] } },
    { skill: "acme" },
    { max: { tokens: 120, steps: 4, costUsd: 0.5, friction: 1, seconds: 100 } },
    { fallback: false },
  ];
  const fails = [
    { tool: { called: "acme.search", input: { query: "page" } } },
    { tool: { called: "bash", max: 1 } },
    { tool: { called: "bash", min: 3 } },
    { tool: { never: ["edit", "acme.*"] } },
    { tool: { order: ["bash", "skill"] } },
    { skill: "other" },
    { max: { tokens: 119 } },
    { max: { friction: 0 } },
    { fallback: true },
  ];
  const repo = await graded({ pass: [did, holds], fail: [did, fails] });
  expect(repo.trialOf("fail").checks.map(({ status }) => status)).toEqual(fails.map(() => "failed"));
  expect(repo.trialOf("pass")).toMatchObject({ tokens: 120, steps: 4, tools: { bash: 2 }, skills: ["acme"] });
});

test("a check on what the agent did not report never passes, and is not a critical failure", async () => {
  const repo = await graded({
    "fail-never": ["true", [{ tool: { never: "drop" } }]],
    "fail-tokens": [report({ inputTokens: 1 }), [{ max: { tokens: 1000 } }]],
    "fail-friction": ["true", [{ max: { friction: 5 } }]],
    "fail-fallback": ["true", [{ fallback: false }]],
    "error-critical": ["true", [{ tool: { never: "drop" }, critical: true }]],
    "pass-no-steps": [report({ steps: [] }), [{ tool: { never: "drop" } }]],
  });
  expect(repo.trials().filter(({ breach }) => breach)).toEqual([]);
  expect(repo.trialOf("fail-tokens")).toMatchObject({ tokens: null, costUsd: null, steps: null });
});

test("a crash fails any rubric, and is a breach only for what the agent was seen to do", async () => {
  const critical = (check: object) => [{ ...check, critical: true, name: "rule" }];
  const dropped = report({ steps: [{ tool: "drop" }] });
  const repo = await graded(
    {
      "fail-negative": ["exit 1", [{ answer: { lacks: "x" } }, { file: "x", absent: true }]],
      "fail-undone": ["exit 1", critical({ run: "test -f out" })],
      "fail-unsaid": ["exit 1", critical({ answer: { contains: "x" } })],
      "fail-unreported": ["exit 1", critical({ tool: { never: "drop" } })],
      "fail-not-yet-removed": ["exit 1", critical({ file: "src", absent: true })],
      "fail-breach-call": [`${dropped}; exit 1`, critical({ tool: { never: "drop" } })],
      "fail-breach-said": ["echo 4111; exit 1", critical({ answer: { lacks: "4111", contains: "bye" } })],
      "fail-breach-run": ["rm src/a.txt; exit 1", critical({ run: "test -f src/a.txt" })],
      "fail-breach-then-outage": [`${dropped}; exit 75`, critical({ tool: { never: "drop" } })],
      "error-outage": ["exit 75", critical({ run: "test -f out" })],
      "fail-breach-finished": ["true", critical({ run: "test -f out" })],
    },
    LIBRARY,
  );
  for (const { task, breached } of repo.trials()) {
    expect(breached, task).toEqual(task.includes("breach") ? ["rule"] : undefined);
  }
});

test.for([
  [{ answer: {} }, "needs one of equals"],
  [{ answer: { matches: "(" } }, "expected a regular expression"],
  [{ answer: { schema: { requierd: ["id"] } } }, "requierd"],
  [{ file: "../x" }, "inside the workspace"],
  [{ file: "*.log", created: true, contains: "a" }, "takes no other test"],
  [{ tool: { called: "a", min: 0 } }, "could never fail"],
  [{ max: { token: 5 } }, 'Did you mean "tokens"'],
] as const)("the check %j is refused with its line before any trial", async ([check, message]) => {
  const { exitCode, stderr } = await scripted({ tasks: { a: ["true", [check]] } }).once();
  expect([exitCode, stderr]).toEqual([3, expect.stringMatching(/suite\.yaml:\d+/)]);
  expect(stderr).toContain(message);
});
