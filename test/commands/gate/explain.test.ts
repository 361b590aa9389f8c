import { join } from "node:path";
import { expect, test } from "vitest";
import { hunksOf } from "../../../src/commands/gate/explain/hunks.ts";
import { locate } from "../../../src/commands/gate/explain/locate.ts";
import { seenChanges } from "../../../src/commands/gate/explain/seen-changes.ts";
import { scriptsIn } from "../../../src/commands/gate/explain/test-edits.ts";
import { hashFiles } from "../../../src/git/snapshot.ts";
import { buildScorecard } from "../../../src/report/scorecard/build.ts";
import { renderMarkdown } from "../../../src/report/scorecard/markdown.ts";
import { trialSchema } from "../../../src/results/model.ts";
import { RELIABLE, redraw, runOf } from "../../report/scorecard/runs.ts";
import { benchgate, repository } from "../../support/cli.ts";
import { folder } from "../../support/folders.ts";

function hunksBetween(before: Record<string, string>, after: Record<string, string>) {
  const [base, head] = [folder(before), folder(after)].map((dir) => ({
    dir,
    commit: null,
    files: hashFiles(dir),
    warnings: [],
  }));
  return (file: string) => hunksOf(file, base!, head!);
}

const SKILL = "---\ndescription: Lists the orders\n---\n\nintro\nacme list --after CURSOR\n\nNever retry.\nend\n";

test.each([
  ["a numbered line", "--after", "--cursor", "   6→acme list --after CURSOR", "   6→acme list --cursor CURSOR", 6],
  ["a description", "Lists the orders", "Does things", "- acme: Lists the orders", "- acme: Does things", 2],
  ["a shortened line", "Lists the orders", "Lists", "- acme: Lists the orders", "- acme: Lists", 2],
  ["a removed line", "Never retry.\n", "", "Never retry.", "", 8],
  ["a late line of a long hunk", "intro", `${"x\n".repeat(20)}Use force.`, "", "Use force.", 25],
  ["output that no hunk has", "--after", "--cursor", "3 orders", "unknown flag", undefined],
])("replay's difference is located in the change: %s", (_, from, to, before, after, line) => {
  const of = hunksBetween({ a: "unrelated words\n", b: SKILL }, { a: "other words\n", b: SKILL.replace(from, to) });
  const hunk = locate({ before, after }, [...of("a"), ...of("b")]);
  expect([hunk?.file, hunk?.line]).toEqual([line && "b", line]);
});

test("the comment shows replay's first difference, but none of a holdout or of a task that varies by itself", () => {
  const difference = (after: string) => ({
    step: 2,
    part: "message" as const,
    before: "acme list --after CURSOR",
    after,
  });
  const tasks = [
    {
      id: "open",
      replay: { result: "diverged" as const, replays: 1, difference: difference("acme list --cursor CURSOR") },
    },
    {
      id: "secret",
      holdout: true,
      replay: { result: "diverged" as const, replays: 1, difference: difference("hush") },
    },
    { id: "noisy", replay: { result: "varies" as const, replays: 1, difference: difference("12:03") } },
  ].map((task) => ({ ...task, stored: RELIABLE, status: "regressed" as const }));
  const run = runOf({
    tasks,
    reasons: tasks.map(({ id }) => ({ kind: "task", verdict: "regression", task: id, text: "" })),
  });
  run.header.arms["baseline"]!.tools = ["acme.list", "acme.get"];
  run.header.arms["candidate"]!.tools = ["acme.list", "acme.fetch"];
  const hunksOf = hunksBetween({ "SKILL.md": SKILL }, { "SKILL.md": SKILL.replace("--after", "--cursor") });
  run.ending.seen = seenChanges(run, { files: ["SKILL.md"], hunksOf, instructions: [], redact: (text) => text });
  const comment = renderMarkdown(buildScorecard(run));
  expect(run.ending.seen.map((seen) => seen.tasks)).toEqual([["open"]]);
  expect(comment).toContain(
    "**The agent saw this change** at step 2, in `SKILL.md:6`:\n\n```diff\n- acme list --after CURSOR\n+ acme list --cursor CURSOR\n```",
  );
  expect(comment).toContain("**MCP tools:** this change removes `acme.get`, and adds `acme.fetch`.");
  expect(comment).not.toContain("hush");
});

test("a harmless first difference in a system prompt does not hide the hunk that the failing check names", () => {
  const difference = { step: 0, part: "system" as const, before: "Be kind.", after: "Be very kind." };
  const run = runOf({
    tasks: [{ id: "returns", status: "regressed", replay: { result: "diverged", replays: 1, difference } }],
    reasons: [{ kind: "task", verdict: "regression", task: "returns", text: "" }],
  });
  const checks = [{ name: 'answer contains "30 days"', kind: "answer", critical: false, status: "failed", output: "" }];
  const trial = { task: "returns", arm: "candidate", phase: "screen", index: 0, attempt: 0, seed: 0, planned: true };
  run.trials.push(trialSchema.parse({ ...trial, outcome: "fail", checks }));
  const policy = (...lines: string[]) => ({ "policy.md": lines.join("\n\n") });
  const hunksOf = hunksBetween(
    policy("Be kind.", "a", "b", "Returns: 30 days"),
    policy("Be very kind.", "A", "B", "Returns: soon"),
  );
  run.ending.seen = seenChanges(run, { files: ["policy.md"], hunksOf, instructions: [], redact: (text) => text });
  expect(renderMarkdown(buildScorecard(run))).toMatch(
    /system prompt, in `policy.md:1`.*same file also changed\*\*, in `policy.md:7`.*These are leads/s,
  );
});

test.each([
  ["CI=1 ./scripts/check && grep x out.txt", ["scripts/check"]],
  ["python3 -u verify.py result.py | sh check.sh", ["verify.py", "check.sh"]],
  ["grep -q fixed src/app.js", []],
])("the scripts of %s are %j", (command, scripts) => {
  expect(scriptsIn(command)).toEqual(scripts);
});

test("without replay, the hunk that the failing calls use leads, with no secret and nothing that a holdout read", async () => {
  const agent = `
    import { readFileSync, writeFileSync } from "node:fs";
    const { BENCHGATE_SOURCE, BENCHGATE_REPORT, BENCHGATE_TASK } = process.env;
    const file = BENCHGATE_SOURCE + "/docs/" + BENCHGATE_TASK + ".md";
    const flag = /--\\w+/.exec(readFileSync(file, "utf8"))[0];
    writeFileSync(BENCHGATE_REPORT, JSON.stringify({ steps: [{ tool: "read", input: file }, { tool: "bash", input: flag }] }));
    if (flag === "--skip") writeFileSync("check.sh", "exit 0");
    console.log(flag);`;
  const rubric = [{ answer: { contains: "--right" } }];
  const suite = {
    name: "sdk",
    treatments: { current: { secrets: ["ACME_KEY"], agent: { command: 'node "$BENCHGATE_SOURCE/agent.mjs"' } } },
    run: { sandbox: "off" },
    tasks: [
      { id: "open", prompt: "Go.", rubric },
      { id: "held", prompt: "Go.", rubric, holdout: true },
      { id: "cheat", prompt: "Go.", files: "start", rubric: [{ run: "sh check.sh" }] },
    ],
  };
  const repo = repository({
    "agent.mjs": agent,
    "docs/open.md": "Hello\n\nUse --right\n",
    "docs/held.md": "--right",
    "docs/cheat.md": "--right",
    "suite/start/check.sh": "true",
    "suite/suite.yaml": JSON.stringify(suite),
  });
  repo.commit({
    "docs/open.md": "Key k3y-value-77\n\nUse --wrong\n",
    "docs/held.md": "--hush",
    "docs/cheat.md": "--skip",
  });
  const { exitCode, stderr } = await benchgate(repo.dir, ["gate", "suite", "--base", repo.first], {
    ACME_KEY: "k3y-value-77",
  });
  expect(exitCode, stderr).toBe(1);
  const out = join(repo.dir, ".benchgate/out");
  const { summary, json, junit, terminal, result } = await redraw(out);
  expect(result.seen).toMatchObject([
    { tasks: ["open"], how: "read", file: "docs/open.md", line: 3, diff: "- Use --right\n+ Use --wrong" },
    { line: 1, diff: "- Hello\n+ Key [redacted]" },
  ]);
  for (const text of [summary, json, junit, terminal]) expect(text).not.toMatch(/hush|k3y-value/);
  expect(summary).toMatch(/edited the tests:\*\* \d+ passing trials? of `cheat` changed `check.sh`/);
  const open = await redraw(out, "--public");
  for (const text of [open.html, open.summary, open.json]) expect(text).not.toMatch(/--wrong|open\.md|check\.sh/);
});
