import { randomUUID } from "node:crypto";
import { type Floor, type Policy, policySchema } from "../decide/policy.ts";
import { fingerprintOfCheck } from "../grading/fingerprint.ts";
import { pickFields, whole } from "../lib/input/fields.ts";
import { fingerprintOf } from "../lib/input/hash.ts";
import type { Task } from "../suite/model.ts";
import { VERSION } from "../version.ts";
import type { Header, TaskInfo } from "./model.ts";

/** A header that knows only what kind of run it is and of which suite. */
export function blankHeader(kind: Header["kind"], name: string): Header {
  return {
    format: 1,
    kind,
    benchgate: VERSION,
    id: randomUUID(),
    key: "",
    startedAt: new Date().toISOString(),
    suite: { name, version: null, path: null },
    arms: {},
    tasks: [],
    previews: [],
    policy: policySchema.parse({}),
    conditions: { library: null, judge: null, timeoutMs: null, concurrency: null, sandbox: null },
    change: null,
    warnings: [],
    alerts: [],
    reproduce: null,
  };
}

const floorFields = pickFields<Floor>({ passRate: true, tag: true, difficulty: true });

const policyFields = pickFields<Policy>({
  alpha: true,
  drop: true,
  confirm: true,
  trials: true,
  floors: (floors) => floors.map(floorFields),
  maxIncrease: whole,
  // So that a run which the budget stopped can resume with a larger one.
  budget: false,
});

/** Two runs with one key may share a log. */
export function runKeyOf(header: Pick<Header, "kind" | "suite" | "arms" | "tasks" | "policy">): string {
  const { kind, suite, arms, tasks, policy } = header;
  return fingerprintOf({
    kind,
    name: suite.name,
    arms: Object.entries(arms).map(([arm, { fingerprint }]) => [arm, fingerprint]),
    tasks: tasks.map(({ id, fingerprint, tags, difficulty }) => [id, fingerprint, tags, difficulty]),
    policy: policyFields(policy),
  });
}

export function taskInfoOf(task: Task): TaskInfo {
  const { id, tags, difficulty, fingerprint, prompt, holdout, derivedFrom, place } = task;
  const critical = task.rubric.filter((check) => check.critical);
  return {
    id,
    tags,
    difficulty,
    critical: critical.length > 0,
    criticalChecks: critical.length > 0 ? critical.map(fingerprintOfCheck) : undefined,
    fingerprint,
    prompt,
    conversation: task.turns || task.user ? fingerprintOf([task.turns, task.user]) : undefined,
    inputs: fingerprintOf([task.hashes.files, task.setup, task.env]).slice(0, 8),
    hidden: task.hashes.hidden?.slice(0, 8),
    file: place.file,
    line: place.line,
    holdout,
    rough: derivedFrom !== undefined || task.faults.length > 0,
    derivedFrom,
  };
}
