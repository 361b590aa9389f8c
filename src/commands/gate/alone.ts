import type { Reason } from "../../decide/model.ts";
import type { Published } from "../../report/publish.ts";
import { runFixed } from "../../scheduler/run-fixed.ts";
import { armOf, treatmentOf } from "../../suite/arm.ts";
import { headerOf } from "../shared/header.ts";
import { beginRun } from "../shared/open-run.ts";
import type { Session } from "../shared/session.ts";
import { type Stage, restage } from "../shared/stage.ts";
import type { Contest } from "./contest.ts";
import { buildReason, decisionOf } from "./decision.ts";
import { flagsOf } from "./header.ts";
import type { GateOptions } from "./options.ts";
import type { Sides } from "./sides.ts";

/** Runs the head by its own suite, once a task, where there is no working base to compare it with. */
export async function runAlone(
  session: Session,
  options: GateOptions,
  sides: Sides,
  why: Reason,
  { contest, built }: { contest?: Contest; built?: Stage } = {},
): Promise<Published> {
  const { snapshot } = sides.head;
  const suite = contest?.headSuite ?? sides.head.suite;
  const arm = contest?.headArm ?? armOf("candidate", treatmentOf(suite, options.candidate), snapshot, suite.withheld);
  const stage = options.shard ? undefined : await restage(session, suite, arm, built);
  const header = headerOf(session, { kind: "gate", suite, arms: [arm], stage, flags: flagsOf(options, sides) });
  header.warnings.push(...(contest?.warnings ?? []));
  const running = await beginRun(session, suite, { ...header, change: contest?.change ?? null, shard: options.shard });
  if (!stage) return running.end({});

  const status = why.kind === "new-suite" ? "new" : "undecided";
  const broken = stage.broken.get("candidate");
  if (broken) return running.end({ decision: decisionOf(running, status, [buildReason(broken, "inconclusive"), why]) });

  const { tasks, policy } = running.header;
  const { undone } = await runFixed({
    ...running.on(stage),
    tasks,
    arms: ["candidate"],
    trials: 1,
    phase: "screen",
    budget: policy.budget,
  });
  const text = `Errors or the budget left ${undone} of ${tasks.length} tasks without an outcome.`;
  const errors: Reason[] = undone > 0 ? [{ kind: "errors", verdict: "inconclusive", text }] : [];
  return running.end({ decision: decisionOf(running, status, [...errors, why]), undone });
}
