import { catchRate } from "../../decide/simulate/catch-rate.ts";
import type { Published } from "../../report/publish.ts";
import { runGate } from "../../scheduler/run-gate.ts";
import { beginRun } from "../shared/open-run.ts";
import type { Session } from "../shared/session.ts";
import { stageArms } from "../shared/stage.ts";
import { runAlone } from "./alone.ts";
import type { Contest } from "./contest.ts";
import { brokenBase, buildReason, decisionOf, nothingStored } from "./decision.ts";
import { runControl, runPreviews } from "./extras.ts";
import { gateHeader } from "./header.ts";
import type { GateOptions } from "./options.ts";
import { gatherDetails, missingShards, readShards } from "./shards.ts";
import type { Sides } from "./sides.ts";

/** Builds both arms and runs the trials that decide. A shard only screens, and leaves the decision to the merge. */
export async function contend(
  session: Session,
  options: GateOptions,
  sides: Sides,
  contest: Contest,
): Promise<Published> {
  const stage = await stageArms(session, contest.suite, [contest.baseline, contest.candidate]);
  const base = stage.broken.get("baseline");
  if (base) return runAlone(session, options, sides, brokenBase(base.problem, base.output), { contest, built: stage });

  const header = gateHeader(session, options, sides, contest, stage);
  const shards = options.merge && readShards(options.merge, session.context.cwd, header);
  const running = await beginRun(session, contest.suite, header, shards);
  const broken = stage.broken.get("candidate");
  const obstacle = broken
    ? buildReason(broken, broken.temporary ? "inconclusive" : "regression")
    : ((shards && missingShards(shards)) ?? nothingStored(running.header));
  if (obstacle) return running.end({ decision: decisionOf(running, "undecided", [obstacle]) });
  if (shards) await gatherDetails(shards, session.options.out);

  const { tasks, policy } = running.header;
  const decision = await runGate({ ...running.on(stage), tasks, policy, shard: options.shard });
  decision.reasons.push(...(await runPreviews(session, running, contest, stage)));
  decision.reasons.push(...(await runControl(session, running, contest)));
  // Where nothing was stored, this run's own trials of the base stood in.
  const known = tasks.map((task, index) => ({ ...task, stored: task.stored ?? decision.tasks[index]?.baseline }));
  return running.end({ decision, catchRate: decision.verdict === "pass" ? catchRate(known, policy) : undefined });
}
