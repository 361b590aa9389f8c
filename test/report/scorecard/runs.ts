import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { decided, firstAttempt, saveEnded } from "../../../bench/report/synthetic-run.ts";
import type { Reason, Status, Stored } from "../../../src/decide/model.ts";
import { verdictOf } from "../../../src/decide/verdict.ts";
import { FILES } from "../../../src/results/files.ts";
import { blankHeader } from "../../../src/results/header.ts";
import { blankArm } from "../../../src/results/importers/assemble.ts";
import type { Ending, Header, Run, TaskInfo, TrialRecord } from "../../../src/results/model.ts";
import { benchgate } from "../../support/cli.ts";
import { folder } from "../../support/folders.ts";

export const HOSTILE = [
  "<img src=x onerror=alert(1)></script></details>",
  "**bold** [link](https://example.com) `tick` | a\\|b",
  "@octocat #12 :tada:",
  "::error::boom ##[error]boom",
  "=1+1 ]]> &amp;",
  "bell\u0007 \u001b[31mred\u202e",
  "分页订单",
];

export const failing = (name: string, output: string, critical = false) => ({
  checks: [{ name, kind: "run", critical, status: "failed" as const, output }],
});

/** `P` passes, `F` fails and `E` ends in an error. Lower case is a trial that was not planned. */
export function trialsOf(task: string, arm: string, outcomes: string, more: Partial<TrialRecord> = {}): TrialRecord[] {
  return outcomes.split("").map((letter, index) => ({
    ...firstAttempt(task, arm, index),
    planned: letter === letter.toUpperCase(),
    outcome: /p/i.test(letter) ? "pass" : /f/i.test(letter) ? "fail" : "error",
    ...more,
  }));
}

export interface Sketch {
  kind?: Header["kind"];
  arms?: string[];
  tasks: (Partial<TaskInfo> & { id: string; status?: Status })[];
  trials?: TrialRecord[][];
  /** Without reasons, nothing is decided. */
  reasons?: Reason[];
  header?: Partial<Header>;
  ending?: Partial<Ending>;
}

export const RELIABLE: Stored = { passed: 10, trials: 10 };

export function runOf({
  kind = "gate",
  arms = ["baseline", "candidate"],
  tasks,
  trials = [],
  reasons,
  ...more
}: Sketch): Run {
  const arm = (name: string) => {
    const treatment = kind !== "gate" ? name : name === "control" ? "plain" : "current";
    return [name, blankArm({ treatment })];
  };
  const statuses = tasks.map(({ id, status = "ok" }) => decided(id, status));
  return {
    header: {
      ...blankHeader(kind, "sdk"),
      arms: Object.fromEntries(arms.map(arm)),
      tasks: tasks.map((task) => ({ fingerprint: null, ...task })),
      ...more.header,
    },
    trials: trials.flat(),
    ending: {
      decision: reasons ? { verdict: verdictOf(reasons), reasons, tasks: statuses, rounds: 1 } : null,
      seconds: 1,
      undone: 0,
      ...more.ending,
    },
  };
}

export function save(run: Run) {
  const dir = folder();
  saveEnded(run, dir);
  return dir;
}

/** Everything that `benchgate report` draws of a folder or a table. */
export async function redraw(path: string, ...flags: string[]) {
  const out = folder();
  const { stdout, stderr, exitCode } = await benchgate(out, ["report", path, "--out", out, ...flags]);
  expect([stderr, exitCode]).toEqual(["", 0]);
  const read = (name: string) => readFileSync(join(out, name), "utf8");
  const json = read(FILES.result);
  const texts = { terminal: stdout, summary: read(FILES.summary), junit: read(FILES.junit), html: read(FILES.report) };
  return { ...texts, json, result: JSON.parse(json), report: join(out, FILES.report) };
}

export const drawn = (sketch: Sketch, ...flags: string[]) => redraw(save(runOf(sketch)), ...flags);

/** A gate of 120 tasks, dealt in turn to 40 skills. */
export function manySkills(broken: string[], more: Partial<Sketch> = {}): Sketch {
  const ids = Array.from({ length: 120 }, (_, index) => `case-${index}`);
  return {
    tasks: ids.map((id, i) => ({ id, tags: [`skill:s${i % 40}`], status: broken.includes(id) ? "regressed" : "ok" })),
    trials: ids.flatMap((id) => [
      trialsOf(id, "baseline", "P"),
      trialsOf(id, "candidate", broken.includes(id) ? "F" : "P"),
    ]),
    reasons: broken.map((task) => ({ kind: "task", verdict: "regression", task, text: `${task} regressed.` })),
    ...more,
  };
}
