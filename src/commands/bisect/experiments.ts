import { outcomesOf } from "../../decide/attempts.ts";
import type { Experiments, Marks, Subset } from "../../decide/bisect/model.ts";
import { RULE } from "../../decide/constants.ts";
import type { Stop } from "../../decide/model.ts";
import type { Planner } from "../../decide/planner.ts";
import { readRange } from "../../decide/trial-range.ts";
import { plural } from "../../lib/text/format.ts";
import type { TrialReport } from "../../results/model.ts";
import type { TaskReplay } from "../../results/replay.ts";
import { runPlan } from "../../scheduler/run-plan.ts";
import type { Task } from "../../suite/model.ts";
import type { PreparedArm } from "../../trial/model.ts";
import type { Replayer } from "../replay/replayer.ts";
import { screenTask } from "../replay/screen.ts";
import { withSlowestReply } from "../replay/slowest.ts";
import type { OpenRun } from "../shared/open-run.ts";
import type { Reporter } from "../shared/options.ts";
import type { PreparedArms } from "../shared/prepare-arms.ts";
import type { PartialArms } from "./partial-arms.ts";

/** One partial change may have errors of its own. So many in a row are the provider's or the machine's. */
const MOST_LOST_ROUNDS = 3;

interface Setting {
  task: Task;
  run: OpenRun;
  prepared: PreparedArms;
  arms: PartialArms;
  mostTrials: number;
  reporter: Reporter;
}

/** The search's questions, answered by real builds, replays and trials. */
export class RealExperiments implements Experiments {
  stop: Stop["stop"] | "errors" | undefined;
  replays = 0;
  isUnseen?: Experiments["isUnseen"];
  /** Trials are numbered across arms, so that no two share a seed. */
  #planned = 0;
  #lostRounds = 0;

  constructor(private readonly setting: Setting) {}

  /** Replay is used from now on, if the task has recordings that the whole change can be compared with. */
  async useReplay(replayer: Replayer): Promise<void> {
    const { task, prepared, arms } = this.setting;
    const baseline = prepared.ready.get("baseline")!;
    const replay = async (candidate: PreparedArm): Promise<TaskReplay> => {
      const screened = new Map([[task.id, await screenTask(replayer, { baseline, candidate }, task)]]);
      const found = (await withSlowestReply(replayer, candidate, [task], screened)).get(task.id)!;
      this.replays += found.replays;
      return found;
    };
    const whole = await replay(prepared.ready.get("candidate")!);
    if (!["cleared", "diverged", "broke"].includes(whole.result)) return;
    this.isUnseen = async (subset) => {
      const arm = (await arms.get(subset))!;
      const { result, earlierPush, outcomes = [] } = arm.name === "candidate" ? whole : await replay(arm);
      return result === "cleared" && !earlierPush && outcomes.length >= RULE.criticalTrials;
    };
  }

  async builds(subset: Subset): Promise<boolean> {
    return (await this.setting.arms.get(subset)) !== undefined;
  }

  async run(subset: Subset, count: number): Promise<Marks[]> {
    const { task, run, prepared, arms, mostTrials, reporter } = this.setting;
    const [arm, from] = [arms.nameOf(subset), this.#planned];
    this.#planned += count;
    const range = { task: task.id, arm, phase: "bisect", planned: false, from, count };
    const planner: Planner<void> = { next: (log) => ({ needed: readRange(log, range).needed, end() {} }) };
    if (await arms.get(subset)) {
      reporter.status(`Trial ${from + 1}: the base with ${plural(subset.length, "hunk")}`);
      const budget = { ...run.budget(), trials: mostTrials };
      await runPlan(planner, {
        ...run.on(prepared),
        budget,
        onProgress: undefined,
        onStop: ({ stop }) => (this.stop = stop),
      });
    }
    const done = outcomesOf(run.entries()).filter(
      (trial) => trial.arm === arm && trial.index >= from && trial.index < from + count,
    );
    this.#lostRounds = done.length > 0 ? 0 : this.#lostRounds + 1;
    if (this.#lostRounds >= MOST_LOST_ROUNDS) this.stop ??= "errors";
    return done.map((trial) => marksOf(trial, task));
  }

  isOver(): boolean {
    // Builds and replays take time too.
    if ((this.setting.run.budget().time ?? Infinity) <= 1) this.stop ??= "time";
    return this.stop !== undefined;
  }
}

function marksOf({ outcome, checks = [] }: TrialReport, { rubric }: Task): Marks {
  const ofChecks = rubric.length > 1 ? rubric.map((_, index) => checks[index]?.status === "held") : [];
  return [outcome === "pass", ...ofChecks];
}
