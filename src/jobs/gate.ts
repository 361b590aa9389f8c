import { type Contest, contestOf, withSecretsExplained } from "./gate/contest.ts";
import { NEW_SUITE, brokenBase, decisionOf, unchanged } from "./gate/decision.ts";
import { gateHeader } from "./gate/header.ts";
import type { GateOptions } from "./gate/options.ts";
import { type Sides, readSides } from "./gate/sides.ts";
import type { JobContext } from "./options.ts";
import type { Published } from "./steps/publish.ts";
import { beginRun } from "./steps/running.ts";
import { type Session, withSession } from "./steps/session.ts";

export type { GateOptions };

/**
 * Did this change make agents worse at the base's tasks? Most pull requests change nothing that matters, so what runs
 * trials is only loaded for those that do.
 */
export function gateJob(options: GateOptions, context: JobContext): Promise<Published> {
  return withSession(options, context, async (session) => {
    const sides = await readSides(session, options);
    const contest = contestOf(sides, options);
    if (!contest) {
      const why = sides.baseError ? brokenBase("The base's suite does not load.", sides.baseError.message) : NEW_SUITE;
      return (await import("./gate/alone.ts")).runAlone(session, options, sides, why);
    }
    if (contest.baseline.fingerprint === contest.candidate.fingerprint) return skip(session, options, sides, contest);

    const { contend } = await import("./gate/contend.ts");
    return contend(session, options, sides, contest).catch((error: unknown) => {
      throw withSecretsExplained(error, contest);
    });
  });
}

async function skip(session: Session, options: GateOptions, sides: Sides, contest: Contest): Promise<Published> {
  const running = await beginRun(session, contest.suite, gateHeader(session, options, sides, contest));
  const remarks = contest.preview
    ? await (await import("./gate/extras.ts")).runPreviews(session, running, contest)
    : [];
  return running.end({ decision: decisionOf(running, "ok", [unchanged(contest.change.ignored.length), ...remarks]) });
}
