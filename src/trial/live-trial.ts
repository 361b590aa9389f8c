import { randomUUID } from "node:crypto";
import { costOf } from "../decide/attempts.ts";
import { METRICS } from "../decide/metrics.ts";
import type { TrialRequest } from "../decide/model.ts";
import { clockSince } from "../gateway/replay/clock.ts";
import type { Recording } from "../gateway/replay/recording.ts";
import type { Session, SessionOptions } from "../gateway/session.ts";
import { recordOf } from "../lib/collections.ts";
import type { TrialReport } from "../results/model.ts";
import type { Task } from "../suite/model.ts";
import { MissingSecrets, unsetIn } from "../suite/secrets.ts";
import { openAccess } from "./model-access.ts";
import type { PreparedArm } from "./model.ts";
import { runTrial } from "./run-trial.ts";

/** A trial that asks the real model. Its recording goes to the runner's `recorder`, if that wants one. */
export async function liveTrial(arm: PreparedArm, task: Task, request: TrialRequest): Promise<TrialReport> {
  const { env, secrets, gateway, recorder } = arm.runner;
  const unset = unsetIn(env, secrets);
  if (unset.length > 0) throw new MissingSecrets(unset);
  const record = recorder?.wants(task, request) ?? false;
  const { result: report, session } = await withAccess(arm, task, { record }, (own) => runTrial(own, task, request));
  // The gateway has counted the agent's share.
  gateway.allowance.settle(0, costOf({ ...request, ...report, ...(session && { costUsd: 0 }) }) ?? 0);
  const recording = session && recordingOf(session, arm, task, request, report);
  if (recording) await recorder?.keep(task, recording);
  return report;
}

/** Gives the arm tokens that work for this one trial. */
export async function withAccess<Result>(
  arm: PreparedArm,
  task: Task,
  use: Pick<SessionOptions, "record" | "replay">,
  run: (arm: PreparedArm) => Promise<Result>,
): Promise<{ result: Result; session: Session | undefined }> {
  const source = arm.variables["BENCHGATE_SOURCE"]!;
  const access = await openAccess(arm.runner, { treatment: arm.treatment, tasks: [task], source }, use);
  try {
    return { result: await run({ ...arm, access, variables: access.variables }), session: access.session };
  } finally {
    await access.session?.close();
  }
}

function recordingOf(
  { draft, startedAt, commits }: Session,
  arm: PreparedArm,
  task: Task,
  request: TrialRequest,
  report: TrialReport,
): Recording | undefined {
  const { outcome, checks = [] } = report;
  const seconds = report.seconds ?? 0;
  // A replay is quicker, so it would go on past the place where time ran out.
  if (!draft || outcome === "error" || seconds * 1000 >= 0.98 * task.timeoutMs) return undefined;
  return {
    id: randomUUID(),
    arm: arm.fingerprint,
    clock: clockSince(startedAt),
    commits,
    index: request.index,
    seed: request.seed,
    outcome,
    checks: checks.map(({ name, status }) => ({ name, status })),
    costUsd: costOf({ ...request, ...report }),
    figures: recordOf(METRICS, (metric) => Number(report[metric] ?? 0)),
    ...(draft.tooLarge
      ? { parts: [], exchanges: [], tooLarge: true }
      : { parts: draft.parts, exchanges: draft.exchanges }),
  };
}
