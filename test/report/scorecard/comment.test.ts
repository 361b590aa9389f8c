import { expect, test } from "vitest";
import { regressed } from "../../../bench/report/synthetic-run.ts";
import { buildScorecard } from "../../../src/report/scorecard/build.ts";
import { renderMarkdown } from "../../../src/report/scorecard/markdown.ts";
import { RELIABLE, type Sketch, drawn, failing, runOf, trialsOf } from "./runs.ts";

const PASS: Sketch = {
  tasks: [
    { id: "a", stored: RELIABLE },
    { id: "b", stored: { passed: 2, trials: 10 }, status: "unguarded" },
  ],
  trials: [trialsOf("a", "candidate", "P"), trialsOf("b", "candidate", "F")],
  reasons: [],
  ending: { catchRate: 0.953 },
};

const BROKEN: Sketch = {
  tasks: [
    { id: "a", stored: RELIABLE },
    { id: "b", stored: RELIABLE, status: "regressed" },
  ],
  trials: [
    trialsOf("a", "candidate", "P"),
    trialsOf("b", "baseline", "ppp"),
    trialsOf(
      "b",
      "candidate",
      "Fffff",
      failing("npm test", `${"> starting up\n".repeat(20)}Error: expected next_cursor\nbye`),
    ),
  ],
  reasons: [regressed("b")],
  header: { reproduce: "benchgate gate suites/sdk --base 4f2a9c1" },
};

const unfolded = (summary: string) =>
  summary
    .replace(/<details>.*?<\/details>/gs, "")
    .split("\n")
    .filter(Boolean);
const commentOf = (sketch: Sketch, options = {}) => renderMarkdown(buildScorecard(runOf(sketch)), options);

test("a pass is two lines and a fold, and says what it rules out", async () => {
  const { summary } = await drawn(PASS);
  expect(unfolded(summary)).toEqual([
    "### ✅ sdk: no regression in 2 tasks, 1 unguarded",
    "An unguarded task fails too often on the base for a break to be detected. If one of the others had broken, the chance of catching it was 95%.",
  ]);
  expect(summary.match(/<details>/g)).toHaveLength(1);
});

test("a regression names the task, its counts and the error line of its check, and ends with the command", async () => {
  const { summary, terminal } = await drawn(BROKEN);
  const lines = unfolded(summary);
  expect(lines[0]).toBe("### ❌ sdk: 1 of 2 tasks regressed: `b`");
  expect(lines[1]).toBe(
    "- `b` passed **0 of 5** trials (base: 3 of 3). It fails the check `npm test`: Error: expected next_cursor",
  );
  // The suite's figures are folded away, so only the two commands and the run's cost follow.
  expect(lines.slice(2).map((line) => line.slice(0, 14))).toEqual([
    "Find the cause",
    "<sub>9 trials,",
    "Reproduce: `be",
  ]);
  expect(summary).toContain("> starting up");
  expect(lines.at(-1)).toBe("Reproduce: `benchgate gate suites/sdk --base 4f2a9c1`");
  expect(terminal).toMatch(/b +regressed +10\/10 +3\/3 +0\/5 +npm test: Error: expected next_cursor/);
});

test("the label is offered only where it would help, and whoever set it is named without a mention", () => {
  const links = { acceptLabel: "benchgate-accept", reportUrl: "https://example.com/a (1)" };
  expect(commentOf(BROKEN, links)).toContain(
    "Add the label `benchgate-accept` · [Report](https://example.com/a%20%281%29)",
  );
  const outage = { ...BROKEN, reasons: [{ kind: "errors", verdict: "inconclusive" as const, text: "Errors." }] };
  expect(commentOf(outage, links)).not.toContain("label");

  const accepted = commentOf({ ...BROKEN, reasons: [{ ...regressed("b"), acceptedBy: "dev" }] }, links);
  expect(unfolded(accepted)[0]).toBe("### ✅ sdk: passes with a regression in `b` accepted by `dev`");
  expect(accepted).not.toMatch(/label|@dev|no regression/);
});

test("a skipped gate lists the ignored files, the edits and the previews, and shows no figures", async () => {
  const { summary, result, junit } = await drawn({
    tasks: [{ id: "a", stored: RELIABLE }],
    trials: [trialsOf("c", "preview", "F", failing("grep", "no match"))],
    reasons: [{ kind: "unchanged", verdict: "skipped", text: "The arms are the same." }],
    header: {
      change: { files: [], ignored: ["web/index.md"], edits: ["Adds the task `c`."] },
      previews: [{ id: "c", fingerprint: null }],
    },
  });
  const shown = unfolded(summary).join("\n");
  expect(shown).toMatch(/^### ⚪ sdk: skipped\. The arms are the same\n/);
  for (const words of ["`web/index.md`", "- Adds the task `c`.", "do not affect the verdict", "| `c` | new | 0/1 |"]) {
    expect(shown).toContain(words);
  }
  expect(shown).not.toContain("pass rate");
  expect(result.arms.candidate.passRate).toBeNull();
  expect(result.tasks[1]).toMatchObject({ id: "c", status: "new", candidate: { passed: 0, trials: 1 } });
  expect(junit).toContain('failures="0" errors="0"');
});

test("a failed build shows its output, and fails in JUnit though no task ran", async () => {
  const { summary, junit } = await drawn({
    tasks: [{ id: "a", stored: RELIABLE, status: "undecided" }],
    reasons: [{ kind: "build", verdict: "regression", text: "The build failed.", output: "a.ts(1): ```oops" }],
  });
  expect(summary).toMatch(/^### ❌ sdk: regression\. The build failed\n\n````text\na\.ts\(1\): ```oops\n````\n/);
  expect(summary).not.toContain("|");
  expect(junit).toMatch(/<failure type="build" message="The build failed.">a\.ts/);
});

test("a notice with no tasks is a headline and the rest of its words, each said once", () => {
  const text =
    "The secrets are missing. This pull request comes from a fork, so a maintainer has to approve the run before it can use them.";
  const summary = commentOf({ arms: [], tasks: [], reasons: [{ kind: "secrets", verdict: "inconclusive", text }] });
  expect(unfolded(summary).slice(0, 2)).toEqual(["### ⚠️ sdk: inconclusive. The secrets are missing", text.slice(25)]);
  expect(summary).not.toMatch(/\||<details>/);
});

test("spending is a lower bound where an error did not tell its cost", () => {
  const trials = [trialsOf("a", "candidate", "P", { costUsd: 2 }), trialsOf("b", "candidate", "E")];
  expect(commentOf({ ...PASS, trials })).toContain("2 trials, at least $2.00");
});

test("a line of output that only announces the next is shown with it", () => {
  const output = `Expected "good" in the answer, which reads:\nbad\n${"and more\n".repeat(20)}`;
  const trials = [trialsOf("b", "candidate", "F", failing("answer", output))];
  expect(unfolded(commentOf({ ...BROKEN, trials }))[1]).toContain("which reads: bad and more");
});

test("a pass does not count tasks that had no baseline", () => {
  const [heading, assurance] = unfolded(commentOf({ ...PASS, tasks: [{ id: "a" }, { id: "b", status: "new" }] }));
  expect(heading).toMatch(/no regression in 1 task$/);
  expect(assurance).toMatch(/95%\. 1 task has no baseline to compare with\.$/);
});

test("a term is explained under the table that shows it, and only there", () => {
  const tasks = [...BROKEN.tasks, { id: "c", stored: RELIABLE, status: "drifted" as const }];
  const trials = [...BROKEN.trials, trialsOf("c", "candidate", "Ff", { friction: 2 })];
  const summary = commentOf({ ...BROKEN, tasks, trials });
  expect(unfolded(summary)[5]).toBe("<sub>Drifted: worse on the base too, so not caused by this change.</sub>");
  expect(summary).toContain("<sub>Friction: failed, repeated or refused tool calls per trial.</sub>");
  expect(commentOf(BROKEN)).not.toMatch(/Drifted:|Friction:/);
});

test("a shard gives no verdict", () => {
  const summary = commentOf({ ...PASS, reasons: undefined, header: { shard: { index: 2, count: 8 } } });
  expect(summary).toMatch(/^### ⚪ sdk: shard 2 of 8 is done\. No verdict/);
});

test("alerts, remarks and improvements stand outside a pass's fold, and the fold says that the sandbox was off", () => {
  const conditions = { library: null, judge: null, timeoutMs: null, concurrency: null };
  const summary = commentOf({
    tasks: [{ id: "a", stored: { passed: 1, trials: 10 }, status: "improved" }],
    trials: [trialsOf("a", "candidate", "Ppp")],
    reasons: [{ kind: "critical", verdict: "pass", task: "a", text: "The base breaches it too." }],
    header: {
      alerts: ["`z` is still broken."],
      conditions: { ...conditions, sandbox: { on: false, note: "Install it." } },
    },
  });
  expect(unfolded(summary).join("\n")).toMatch(
    /1 improved.*breaches it too.*`z` is still broken.*✨ improved.*1\/10 \| 3\/3/s,
  );
  expect(summary).toMatch(/sandbox off<\/summary>.*The sandbox was off\.\*\* Install it\./s);
});

test("friction is new only where the base is known not to meet it", () => {
  const frictions = [{ kind: "failed" as const, event: 0, tool: "acme login", message: "unknown flag" }];
  const withBase = (...baseline: ReturnType<typeof trialsOf>[]) =>
    commentOf({ ...BROKEN, trials: [...baseline, trialsOf("b", "candidate", "Fff", { frictions })] });
  expect(withBase(trialsOf("b", "baseline", "pp", { frictions: [] }))).toContain(
    "**New tool error:** `acme login` fails with `unknown flag`, in 3 of 3 trials of `b`.",
  );
  expect(withBase(trialsOf("b", "baseline", "pp", { frictions }))).not.toContain("New tool error");
  expect(withBase()).not.toContain("New tool error");
});

test("a skill that only the base uses is pointed out", () => {
  const trials = [
    trialsOf("b", "baseline", "pp", { skills: ["acme"] }),
    trialsOf("b", "candidate", "Fff", { skills: [] }),
  ];
  expect(commentOf({ ...BROKEN, trials })).toContain(
    "The skill `acme` was used in 0 of 3 trials; on the base, in 2 of 2.",
  );
});

test("a clear rise in cost is shown, but not noise, nor what a warm cache explains", () => {
  const costing = (factors: number[], uncached?: number) =>
    commentOf({
      tasks: factors.map((_, i) => ({ id: `t${i}`, stored: { ...RELIABLE, costUsd: 1, uncachedCostUsd: uncached } })),
      trials: factors.map((costUsd, i) => trialsOf(`t${i}`, "candidate", "P", { costUsd, uncachedCostUsd: uncached })),
      reasons: [],
    });
  expect(costing([1.5, 1.6, 1.7, 1.6])).toContain(
    "**Significant increase:** cost per task $1.00 → $1.60 (+60%). This does not fail",
  );
  expect(costing([0.7, 2.5, 0.9, 1.4])).not.toContain("Significant increase");
  expect(costing([1.5, 1.6, 1.7, 1.6], 2)).not.toContain("Significant increase");
});

test("the lift over the control has an interval, and tasks with injected typos are compared with their originals", () => {
  const storedControl = { passed: 2, trials: 10 };
  const summary = commentOf({
    arms: ["baseline", "candidate", "control"],
    tasks: [
      { id: "a", storedControl },
      { id: "a~typos", storedControl, rough: true, derivedFrom: "a" },
      { id: "other", storedControl, rough: true },
    ],
    trials: ["PPPP", "PFFF", "PPFP"].map((outcomes, i) =>
      trialsOf(["a", "a~typos", "other"][i]!, "candidate", outcomes),
    ),
    reasons: [],
  });
  expect(summary).toMatch(
    /Pass rate compared with `plain`: \*\*\+47 points\*\* \(95% interval \+\d+ to \+\d+ for these tasks only\)/,
  );
  expect(summary).toContain(
    "25% with injected typos or faults, and 100% without. Other tasks with injected faults pass 75%.",
  );
});

test("certificates say how many more trials would clear a floor", () => {
  const certificate = { arm: "x", floor: "suite ≥ 90%", passRate: 1, lowerBound: 0.6, met: false, moreTrials: 22 };
  const sketch = { kind: "run" as const, arms: ["x"], tasks: [{ id: "a" }], trials: [trialsOf("a", "x", "PPPPP")] };
  const summary = commentOf({ ...sketch, ending: { certificates: [certificate] } });
  expect(summary).toMatch(
    /^### ⚠️ sdk: 0 of 1 pass rate floor certified\n.*About 22 more trials per task would certify it/s,
  );
});

test("a holdout's check, output, friction and errors are in the report alone", async () => {
  const frictions = [{ kind: "failed" as const, event: 0, tool: "hush tool", message: "hush message" }];
  const { summary, terminal, junit, json, html } = await drawn({
    tasks: [
      { id: "h", holdout: true, status: "regressed", stored: { ...RELIABLE, friction: 0 } },
      { id: "g", holdout: true },
    ],
    trials: [
      trialsOf("h", "candidate", "Fff", { ...failing("hush check", "hush output", true), frictions }),
      trialsOf("g", "candidate", "E", { cause: "hush judge gave no verdict" }),
    ],
    reasons: [
      { kind: "critical", verdict: "regression", task: "h", subject: "hush check", text: "`h` breached hush check." },
      { kind: "errors", verdict: "inconclusive", text: "Errors left `g` open: hush judge gave no verdict" },
    ],
  });
  for (const text of [summary, terminal, junit, json]) expect(text).not.toContain("hush");
  expect(summary).toMatch(/^### ❌ sdk: regression\. `h` failed a critical check/);
  expect(html).toContain("hush output");
});

test.each([64_000, 30_000, 5000, 600])(
  "1,000 tasks are cut to %i bytes, keeping the verdict and the regressions",
  (limit) => {
    const ids = Array.from({ length: 1000 }, (_, i) => `任务-${i}`);
    const bad = ids.filter((_, i) => i % 4 === 3);
    const summary = commentOf(
      {
        tasks: ids.map((id) => ({ id, stored: RELIABLE, status: bad.includes(id) ? "regressed" : "ok" })),
        trials: ids.map((id) =>
          trialsOf(id, "candidate", "F", failing("check", "a long line of output\n".repeat(200))),
        ),
        reasons: bad.map(regressed),
      },
      { limit },
    );
    expect(Buffer.byteLength(summary)).toBeLessThanOrEqual(limit);
    expect(summary).toMatch(/^### ❌ sdk: 250 of 1,000 tasks regressed: `任务-3`/);
    if (limit >= 30_000) expect(bad.filter((id) => !summary.includes(`\`${id}\``))).toEqual([]);
    expect(summary.split("<details>").length).toBe(summary.split("</details>").length);
    expect(summary.split("```").length % 2).toBe(1);
  },
);
