import type { TrialRequest } from "../decide/model.ts";
import { fixedPlanner } from "../decide/plans/fixed.ts";
import { sum } from "../decide/stats/sums.ts";
import type { LoadLevel, Run, TrialReport } from "../results/model.ts";
import { runPlan } from "../scheduler/run-plan.ts";
import { Waves } from "../scheduler/waves.ts";
import type { Suite } from "../suite/model.ts";
import { liveTrial } from "../trial/live-trial.ts";
import { type SharedInstance, startSharedInstance } from "../trial/shared-instance.ts";
import { type HeaderParts, headerOf } from "./shared/header.ts";
import { beginRun } from "./shared/open-run.ts";
import type { PreparedArms } from "./shared/prepare-arms.ts";
import type { RunContext } from "./shared/run-context.ts";

interface LoadPlan {
  concurrencies: number[];
  trials: number;
  flags: HeaderParts["flags"];
}

/** `run --load`: one prepared arm at each concurrency in turn. The log has each concurrency as an arm. */
export async function runUnderLoad(
  context: RunContext,
  suite: Suite,
  prepared: PreparedArms,
  { concurrencies, trials, flags }: LoadPlan,
): Promise<Run> {
  const [arm] = prepared.ready.values();
  const nameOf = (concurrency: number): string => `${concurrency} at once`;
  const arms = concurrencies.map((concurrency) => ({ ...prepared.arms[0]!, name: nameOf(concurrency) }));
  const ready = new Map(arms.map(({ name }) => [name, arm!]));
  const header = headerOf(context, { kind: "run", suite, arms, prepared: { ...prepared, ready }, flags });
  header.conditions.concurrency = null;
  const tasks = new Map(suite.tasks.map((task) => [task.id, task]));

  const instance = await startSharedInstance(arm!, suite.tasks);
  try {
    const run = await beginRun(context, suite, header);
    const withServiceCost = costSharer(instance);
    const load: LoadLevel[] = [];
    let undone = 0;
    for (const concurrency of concurrencies) {
      const waves = new Waves(concurrency);
      const runTrial = (request: TrialRequest): Promise<TrialReport> =>
        waves.run(async (beforeAgent) => {
          const report = await liveTrial({ ...instance.arm, beforeAgent }, tasks.get(request.task)!, request);
          // The scheduler would answer a 429 with fewer trials at a time.
          return { ...withServiceCost(report), throttled: undefined };
        });
      const name = nameOf(concurrency);
      const plan = { tasks: inFullWaves(suite, trials, concurrency), arms: [name], trials, phase: "run" };
      const options = { ...run.on({ ...prepared, runTrial }), concurrency, retries: 0, budget: run.budget() };
      undone += (await runPlan(fixedPlanner(plan), options)).length;
      const { sizes } = waves;
      load.push({ arm: name, concurrency, reached: sum(sizes.map((size) => size * size)) / (sum(sizes) || 1) });
    }
    return run.end({ undone, load });
  } finally {
    await instance.stop();
  }
}

/** A last wave that was not full would measure a lower load. */
function inFullWaves({ tasks }: Suite, trials: number, size: number): { id: string; trials: number }[] {
  const total = Math.ceil((tasks.length * trials) / size) * size;
  return tasks.map(({ id }, index) => ({ id, trials: Math.ceil((total - index) / tasks.length) }));
}

/** A shared service's model calls cannot be traced to a trial, so each trial gets what was spent since the last one ended. */
function costSharer(instance: SharedInstance): (report: TrialReport) => TrialReport {
  let counted = 0;
  return (report) => {
    const total = instance.costUsd();
    if (total === undefined || total === null) return report;
    const share = total - counted;
    counted = total;
    // A service that reports its own cost has counted the same requests.
    const isReported = "use" in instance.arm.treatment.agent && instance.arm.treatment.agent.use === "http";
    return { ...report, costUsd: isReported ? (report.costUsd ?? share) : (report.costUsd ?? 0) + share };
  };
}
