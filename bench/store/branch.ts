import type { Decision } from "../../src/decide/model.ts";
import { recordPlanner } from "../../src/decide/plans/record.ts";
import { runInRounds } from "../../src/decide/simulate/simulator.ts";
import type { Random } from "../../src/decide/stats/random.ts";
import type { TrialLog } from "../../src/decide/trial-log.ts";
import { fingerprintOf } from "../../src/lib/input/hash.ts";
import { blankHeader } from "../../src/results/header.ts";
import { blankArm } from "../../src/results/importers/assemble.ts";
import type { ArmInfo, Header, TrialReport } from "../../src/results/model.ts";
import { advance, recordPlanOf } from "../../src/store/advance.ts";
import { type Baseline, baselineOf } from "../../src/store/baseline.ts";
import { DECAY_RUNS } from "../../src/store/decay.ts";
import { findingsOf } from "../../src/store/findings.ts";
import type { StoredRun } from "../../src/store/format.ts";
import { positionOf } from "../../src/store/position.ts";
import { type AcceptOptions, acceptanceOf } from "../../src/store/record.ts";

export interface SimulatedTask {
  id: string;
  rate: number;
  controlRate?: number;
  fingerprint?: string;
  holdout?: boolean;
  /** What each of its trials reports. */
  report?: Omit<TrialReport, "outcome">;
}

export interface Merge extends AcceptOptions {
  arm?: Partial<ArmInfo>;
  version?: string;
}

export interface Recorded {
  run: StoredRun;
  decision: Decision;
  kept: boolean;
}

const [ARM, CONTROL] = ["current", "plain"];
const START = Date.UTC(2026, 0, 1);
const HOUR_MS = 3600 * 1000;
const BLANK = blankHeader("record", "");

/** A base branch with a simulated agent, recorded by the real planner and the real store's rules, but in memory. */
export class SimulatedBranch {
  readonly runs: StoredRun[] = [];
  #merges = 0;

  constructor(
    private readonly random: Random,
    private readonly settings: { suite?: string; branch?: string; hoursApart?: number } = {},
  ) {}

  get baseline(): Baseline {
    return baselineOf(this.runs);
  }

  record(tasks: readonly SimulatedTask[], merge: Merge = {}): Recorded {
    const { branch = "main", hoursApart = 6 } = this.settings;
    const at = new Date(START + this.#merges++ * hoursApart * HOUR_MS);
    const commit = fingerprintOf([branch, at]).padEnd(40, "0");
    const control = tasks.some(({ controlRate }) => controlRate !== undefined) ? CONTROL : undefined;
    const header = this.#header(tasks, merge, commit, at);
    const position = positionOf(
      header,
      { branch, commit, workingTree: false, committedAt: at },
      this.runs.slice(-DECAY_RUNS),
    );
    const assignment = { header, arm: ARM, control, accepted: acceptanceOf(merge, tasks) };
    const planner = recordPlanner(recordPlanOf(position, assignment));
    const byId = new Map(tasks.map((task) => [task.id, task]));
    const logging = { next: (log: TrialLog) => ({ ...planner.next(log), end: () => log.entries }) };
    const { end: trials } = runInRounds(logging, (id, arm) => {
      const task = byId.get(id);
      return {
        ...task?.report,
        outcome: this.random() < ((arm === ARM ? task?.rate : task?.controlRate) ?? 0) ? "pass" : "fail",
      };
    });

    const recording = { ...assignment, trials, seconds: null, undone: [] };
    const run = advance(position, recording);
    const { decision, excluded } = findingsOf(run, position, recording);
    if (!excluded) this.runs.push(run);
    return { run, decision, kept: !excluded };
  }

  #header(tasks: readonly SimulatedTask[], { arm, version }: Merge, commit: string, at: Date): Header {
    const info = { commit, fingerprint: commit, agent: "command" };
    return {
      ...BLANK,
      id: commit,
      startedAt: at.toISOString(),
      suite: { name: this.settings.suite ?? "sdk", version: version ?? null, path: null },
      arms: {
        [ARM]: blankArm({ ...info, treatment: ARM, ...arm }),
        [CONTROL]: blankArm({ ...info, treatment: CONTROL }),
      },
      tasks: tasks.map(({ id, fingerprint = id, holdout }) => ({ id, fingerprint, holdout })),
    };
  }
}
