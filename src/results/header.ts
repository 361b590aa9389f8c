import { randomUUID } from "node:crypto";
import { policySchema } from "../decide/policy.ts";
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

export function taskInfoOf(task: Task): TaskInfo {
  const { id, tags, difficulty, fingerprint, prompt, holdout, derivedFrom, place } = task;
  return {
    id,
    tags,
    difficulty,
    critical: task.rubric.some((check) => check.critical),
    fingerprint,
    prompt,
    file: place.file,
    line: place.line,
    holdout,
    rough: derivedFrom !== undefined || task.faults.length > 0,
    derivedFrom,
  };
}
