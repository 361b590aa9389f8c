import { existsSync } from "node:fs";
import { join } from "node:path";
import { Interrupted, explain } from "../commands/shared/exit.ts";
import { spentOf } from "../decide/attempts.ts";
import type { Decision, Reason } from "../decide/model.ts";
import { InputError, type Place } from "../lib/input/errors.ts";
import { dollars, plural } from "../lib/text/format.ts";
import { FILES } from "../results/files.ts";
import { blankHeader } from "../results/header.ts";
import type { Run } from "../results/model.ts";
import { readLog } from "../results/read.ts";
import { MissingSecrets } from "../suite/secrets.ts";
import { isKept } from "./cache.ts";
import { outsiderOf } from "./event.ts";
import type { ActionStep } from "./step.ts";

/** How a job ended. */
export interface CommandOutcome {
  run: Run;
  /** Where its files go. A notice goes to a folder other than the log's. */
  dir: string;
  /** An exit code that `fail-on` does not override. */
  failure?: number;
  place?: Place;
}

/** An error becomes an inconclusive scorecard, so that no earlier green comment is left in place. */
export async function outcomeOf(step: ActionStep, job: () => Promise<Run>): Promise<CommandOutcome> {
  const outsider = outsiderOf(step.trigger);
  try {
    const run = await job();
    const keyless = run.ending.decision?.reasons.find(({ kind }) => kind === "secrets");
    if (keyless && outsider) keyless.text += ` ${NEXT_STEP[outsider]}`;
    return { run, dir: step.dirs.out };
  } catch (thrown) {
    const error: unknown = step.context.signal.aborted ? step.context.signal.reason : thrown;
    if (error instanceof MissingSecrets && outsider) {
      const why = `No trial ran, because ${OUTSIDERS[outsider]} does not get the secret ${error.names.join(", ")}.`;
      return noticeOf(step, { kind: "secrets", text: `${why} ${NEXT_STEP[outsider]}` });
    }
    const { code, message } = explain(error);
    if (error instanceof Interrupted) {
      return { ...noticeOf(step, { kind: "cancelled", text: `${message} ${progressOf(step)}` }), failure: code };
    }
    const [text = "", ...more] = message.split("\n");
    const notice = noticeOf(step, { kind: "input", text, output: more.join("\n") || undefined });
    return { ...notice, failure: code, place: error instanceof InputError ? error.place : undefined };
  }
}

/** The run only says why nothing was decided. */
export function isNotice({ header }: Run): boolean {
  return header.tasks.length === 0;
}

const OUTSIDERS = { fork: "a fork's pull request", dependabot: "Dependabot" };

const NEXT_STEP = {
  fork: "Once a maintainer has read the change, they can push it to a branch of this repository, or approve the workflow for forks where there is one.",
  dependabot:
    "Add it under Settings, Secrets and variables, Dependabot and re-run the job, or push a commit of your own to this branch.",
};

function noticeOf({ identity, dirs }: ActionStep, reason: Omit<Reason, "verdict">): CommandOutcome {
  const verdict = "inconclusive";
  const decision: Decision = { verdict, reasons: [{ ...reason, verdict }], tasks: [], rounds: 0 };
  const run = {
    header: blankHeader("gate", identity.path),
    trials: [],
    ending: { decision, seconds: null, undone: 0 },
  };
  return { run, dir: dirs.notice };
}

function progressOf({ dirs }: ActionStep): string {
  const log = join(dirs.out, FILES.log);
  const { trials, costUsd } = spentOf(existsSync(log) ? readLog(log) : []);
  if (trials === 0) return "No trial had finished.";
  const done = `${plural(trials, "trial")} had finished${costUsd === null ? "" : `, for ${dollars(costUsd)}`}.`;
  return isKept(dirs.out) ? `${done} Re-run the job to resume from there.` : done;
}
