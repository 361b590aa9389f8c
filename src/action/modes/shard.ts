import { setOutput } from "@actions/core";
import { EXIT } from "../../commands/shared/exit.ts";
import type { Shard } from "../../decide/plans/shard.ts";
import { plural } from "../../lib/text/format.ts";
import { publish } from "../../report/publish.ts";
import { insist } from "../api/client.ts";
import { requireArtifacts, upload } from "../artifacts.ts";
import { commitsToCompare } from "../commits.ts";
import { conclude } from "../conclude.ts";
import type { ChangeTrigger } from "../event.ts";
import { gateChange } from "../gate-change.ts";
import { print } from "../log.ts";
import { isNotice, outcomeOf } from "../outcome.ts";
import type { ActionStep } from "../step.ts";

/** Runs the first round for a share of the tasks and uploads the log. The merge job gives the verdict and the report. */
export async function screenShard(step: ActionStep, trigger: ChangeTrigger, { index, count }: Shard): Promise<number> {
  const outcome = await outcomeOf(step, async () => {
    requireArtifacts();
    const run = await gateChange(step, trigger, await commitsToCompare(step, trigger));
    await insist("upload the log", "", () => upload(step, `shard-${index}-of-${count}`, step.dirs.out));
    return run;
  });
  if (isNotice(outcome.run)) {
    return (await conclude({ ...step, inputs: { ...step.inputs, artifact: false } }, outcome)).exitCode;
  }
  publish(outcome.run);
  print(`Shard ${index}/${count} has ${plural(outcome.run.trials.length, "trial")}. The merge job gives the verdict.`);
  setOutput("out-dir", outcome.dir);
  return EXIT.pass;
}
