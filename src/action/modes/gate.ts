import { EXIT } from "../../commands/shared/exit.ts";
import { commitsToCompare } from "../commits.ts";
import { conclude } from "../conclude.ts";
import { type ChangeTrigger, thisRun } from "../event.ts";
import { pullBaseline, gateChange } from "../gate-change.ts";
import { isNotice, outcomeOf } from "../outcome.ts";
import type { ActionStep } from "../step.ts";
import { postComment, readThread, withAcceptance } from "../thread.ts";

/** Gates a change, alone or from its shards' logs, and comments on its pull request. */
export async function gate(step: ActionStep, trigger: ChangeTrigger): Promise<number> {
  const { results, acceptLabel } = step.inputs;
  let tip = trigger.kind === "pull" ? trigger.head : undefined;
  const outcome = await outcomeOf(step, async () => {
    if (results) {
      const { compareResults } = await import("../results.ts");
      return compareResults(step, results, await pullBaseline(step, trigger));
    }
    const commits = await commitsToCompare(step, trigger);
    tip &&= commits.tip;
    return gateChange(step, trigger, commits);
  });
  if (trigger.kind === "branch" || trigger.number === undefined) return (await conclude(step, outcome)).exitCode;

  const name = isNotice(outcome.run) ? null : outcome.run.header.suite.name;
  const subject = { number: trigger.number, run: thisRun(), name, tip };
  const thread = await readThread(step, subject);
  const run = withAcceptance(outcome.run, thread);
  const { card, reportUrl, exitCode } = await conclude(step, { ...outcome, run }, acceptLabel);
  // In the merge queue, comment only to say why the pull request is removed. The queue often cancels runs.
  if (trigger.kind === "queue" && (exitCode === EXIT.pass || step.context.signal.aborted)) return exitCode;
  // An upload takes long enough for a label to be set, or for a later run to comment.
  const latest = reportUrl ? await readThread(step, subject) : thread;
  await postComment(step, latest, { run, card, reportUrl });
  return exitCode;
}
