import { runGate } from "../runner/gate.ts";
import { catchRate } from "../simulate/catch-rate.ts";
import { runAlone } from "./gate/alone.ts";
import { type Contest, contestOf, withSecretsExplained } from "./gate/contest.ts";
import { NEW_SUITE, brokenBase, buildReason, decisionOf, nothingStored, unchanged } from "./gate/decision.ts";
import { runControl, runPreviews } from "./gate/extras.ts";
import { gateHeader } from "./gate/header.ts";
import type { GateOptions } from "./gate/options.ts";
import { gatherDetails, joinLogs, missingShards, readShards } from "./gate/shards.ts";
import { type Sides, readSides } from "./gate/sides.ts";
import type { JobContext } from "./options.ts";
import type { Published } from "./steps/publish.ts";
import { beginRun, resumed } from "./steps/running.ts";
import { type Session, withSession } from "./steps/session.ts";
import { type Stage, stageArms } from "./steps/stage.ts";

export type { GateOptions };

/** Did this change make agents worse at the base's tasks? A shard only screens, and leaves the decision to the merge. */
export function gateJob(options: GateOptions, context: JobContext): Promise<Published> {
  return withSession(options, context, async (session) => {
    const sides = await readSides(session, options);
    const contest = contestOf(sides, options);
    if (!contest) {
      const why = sides.baseError ? brokenBase("The base's suite does not load.", sides.baseError.message) : NEW_SUITE;
      return runAlone(session, options, sides, why);
    }
    if (contest.baseline.fingerprint === contest.candidate.fingerprint) return skip(session, options, sides, contest);

    return contend(session, options, sides, contest).catch((error: unknown) => {
      throw withSecretsExplained(error, contest);
    });
  });
}

async function contend(session: Session, options: GateOptions, sides: Sides, contest: Contest): Promise<Published> {
  const built = await stageArms(session, contest.suite, [contest.baseline, contest.candidate]);
  const broken = built.broken.get("baseline");
  if (!broken) return compare(session, options, sides, contest, built);
  return runAlone(session, options, sides, brokenBase(broken.problem, broken.output), { contest, built });
}

async function skip(session: Session, options: GateOptions, sides: Sides, contest: Contest): Promise<Published> {
  const running = beginRun(session, contest.suite, gateHeader(session, options, sides, contest));
  const reasons = [unchanged(contest.change.ignored.length), ...(await runPreviews(session, running, contest))];
  return running.end({ decision: decisionOf(running, "ok", reasons) });
}

async function compare(
  session: Session,
  options: GateOptions,
  sides: Sides,
  contest: Contest,
  stage: Stage,
): Promise<Published> {
  const header = gateHeader(session, options, sides, contest, stage);
  const shards = options.merge && readShards(options.merge, session.context.cwd, header);
  const own = resumed(session, header);
  const logs = [own ?? [], shards ?? []].flat();
  const running = beginRun(session, contest.suite, header, shards && logs.length > 0 ? joinLogs(logs) : own);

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
  return running.end({
    decision,
    catchRate: decision.verdict === "pass" ? catchRate(known, policy) : undefined,
  });
}
