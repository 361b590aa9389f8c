import type { Published } from "../../report/publish.ts";
import { beginRun } from "../shared/open-run.ts";
import type { JobContext } from "../shared/options.ts";
import { type Session, withSession } from "../shared/session.ts";
import { type Contest, contestOf, withSecretsExplained } from "./contest.ts";
import { NEW_SUITE, brokenBase, decisionOf, unchanged } from "./decision.ts";
import { gateHeader } from "./header.ts";
import type { GateOptions } from "./options.ts";
import { type Sides, readSides } from "./sides.ts";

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
      return (await import("./alone.ts")).runAlone(session, options, sides, why);
    }
    if (contest.baseline.fingerprint === contest.candidate.fingerprint) return skip(session, options, sides, contest);

    const { contend } = await import("./contend.ts");
    return contend(session, options, sides, contest).catch((error: unknown) => {
      throw withSecretsExplained(error, contest);
    });
  });
}

async function skip(session: Session, options: GateOptions, sides: Sides, contest: Contest): Promise<Published> {
  const running = await beginRun(session, contest.suite, gateHeader(session, options, sides, contest));
  const remarks = contest.preview ? await (await import("./extras.ts")).runPreviews(session, running, contest) : [];
  return running.end({ decision: decisionOf(running, "ok", [unchanged(contest.change.ignored.length), ...remarks]) });
}
