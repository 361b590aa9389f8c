import { join } from "node:path";
import { setOutput } from "@actions/core";
import pMap from "p-map";
import { EXIT } from "../../jobs/exit.ts";
import { type GateOptions, gateJob } from "../../jobs/gate.ts";
import type { Run, Shard } from "../../output/model.ts";
import { plural } from "../../scorecard/format.ts";
import { insist } from "../api/client.ts";
import { type Part, download, listParts, requireArtifacts, upload } from "../artifacts.ts";
import { pullBaseline } from "../baseline.ts";
import { type Compared, commitsToCompare } from "../commits.ts";
import { conclude } from "../conclude.ts";
import { type Change, thisRun } from "../event.ts";
import { print } from "../log.ts";
import { isNotice, outcomeOf } from "../outcome.ts";
import { resuming } from "../resume.ts";
import type { Step } from "../step.ts";
import { post, readThread, withAcceptance } from "../thread.ts";

/** Decides on a change, alone or from its shards' logs, and tells its pull request. */
export async function gate(step: Step, trigger: Change): Promise<number> {
  let tip = trigger.kind === "pull" ? trigger.head : undefined;
  const outcome = await outcomeOf(step, async () => {
    if (step.inputs.results)
      return (await import("../results.ts")).compareResults(
        step,
        step.inputs.results,
        await pullBaseline(step, trigger),
      );
    const commits = await commitsToCompare(step, trigger);
    tip &&= commits.tip;
    return runGate(step, trigger, commits, {
      merge:
        step.inputs.mode === "merge" ? await insist("fetch the shards' logs", "", () => fetchShards(step)) : undefined,
    });
  });
  if (trigger.kind === "branch" || trigger.number === undefined) return (await conclude(step, outcome)).exitCode;

  const name = isNotice(outcome.run) ? null : outcome.run.header.suite.name;
  const subject = { number: trigger.number, run: thisRun(), name, tip };
  const thread = await readThread(step, subject);
  const run = withAcceptance(outcome.run, thread);
  const { card, reportUrl, exitCode } = await conclude(step, { ...outcome, run }, step.inputs.acceptLabel);
  // The queue speaks up only to say why it is dropping the pull request. It cancels runs all the time.
  if (trigger.kind === "queue" && (exitCode === EXIT.pass || step.context.signal.aborted)) return exitCode;
  // An upload takes long enough for a label to be set, or for a later run to comment.
  const latest = reportUrl ? await readThread(step, subject) : thread;
  await post(step, latest, { run, card, reportUrl });
  return exitCode;
}

/** Screens a share of the tasks and hands the log on. The verdict is the merging job's. */
export async function screenShard(step: Step, trigger: Change, shard: Shard): Promise<number> {
  const outcome = await outcomeOf(step, async () => {
    requireArtifacts();
    const run = await runGate(step, trigger, await commitsToCompare(step, trigger), { shard });
    await insist("upload the log", "", () => upload(step, `shard-${shard.index}-of-${shard.count}`, step.dirs.out));
    return run;
  });
  if (isNotice(outcome.run)) {
    return (await conclude({ ...step, inputs: { ...step.inputs, artifact: false } }, outcome)).exitCode;
  }
  print(
    `Shard ${shard.index}/${shard.count} ran ${plural(outcome.run.trials.length, "trial")}. The merging job decides.`,
  );
  setOutput("out-dir", outcome.dir);
  return EXIT.pass;
}

async function runGate(
  step: Step,
  trigger: Change,
  { base, head }: Compared,
  sharding: Pick<GateOptions, "shard" | "merge">,
): Promise<Run> {
  const { baseline, candidate, suiteFrom } = step.inputs;
  const choice = await pullBaseline(step, trigger);
  return resuming(step, (options) =>
    gateJob({ ...options, ...choice, ...sharding, base, head, baseline, candidate, suiteFrom }, step.context),
  );
}

async function fetchShards(step: Step): Promise<string[]> {
  const shards = (await listParts(step)).filter(({ part }) => /^shard-\d+-of-\d+$/.test(part));
  const dirOf = ({ part }: Part): string => join(step.dirs.inbox, part);
  await pMap(shards, (shard) => download(shard, dirOf(shard)), { concurrency: 4 });
  return shards.map(dirOf);
}
