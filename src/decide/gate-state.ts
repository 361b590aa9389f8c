import { type AloneCheck, checkAlone } from "./confirm/alone.ts";
import { type Confirmations, advanceConfirmations } from "./confirm/alpha-allocation.ts";
import { EfficiencyTest, mayHaveRisen } from "./confirm/efficiency.ts";
import { ErrorsTest, tasksWithErrors } from "./confirm/errors.ts";
import { PairReader } from "./confirm/pairs.ts";
import { FloorTest, GroupTest, TaskTest } from "./confirm/pass-rates.ts";
import { Confirmation } from "./confirm/sequential-test.ts";
import { PRIORITY, RULE } from "./constants.ts";
import { isShared } from "./critical-checks.ts";
import { METRICS } from "./metrics.ts";
import type { GateTask } from "./model.ts";
import type { PlannedTrial } from "./planned-trial.ts";
import type { Policy } from "./policy.ts";
import { type FloorScreen, type SuiteScreen, screenFloor, screenSuite } from "./screen/group.ts";
import { TaskScreen } from "./screen/task.ts";
import { ofThisBase } from "./stale.ts";
import { countsOf } from "./stats/counts.ts";
import { seededRandom, shuffled } from "./stats/random.ts";
import { breachesOf } from "./summary.ts";
import type { TrialLog } from "./trial-log.ts";

/** The state of a gate: what its log shows, and what it still needs. */
export interface GateState {
  needed: PlannedTrial[];
  tasks: TaskScreen[];
  /** The screen is over, so the suspects and their weights are fixed. */
  screened: boolean;
  floors: FloorScreen[];
  pairs: PairReader;
  confirmations: Confirmations;
  /** Empty until every pair has ended. */
  alone: AloneCheck[];
}

/** Screen, then confirm. The screen chooses the suspects and their weights, and only fresh pairs are evidence. */
export function gateStateOf(gateTasks: readonly GateTask[], policy: Policy, trials: TrialLog): GateState {
  const tasks = gateTasks.map((task) => new TaskScreen(task, trials, policy.drop));
  const suite = screenSuite(tasks.filter(({ task }) => !task.replayed));
  const floors = policy.floors.map((floor) => ({ floor, ...screenFloor(floor, tasks) }));
  const roundsOver = [...suite, ...floors].every(({ suspect }) => suspect !== undefined);
  const screened = roundsOver && tasks.every((task) => task.settled);

  // A suspect's screen is over whatever the other tasks do, so its pairs need not wait for them.
  const confirmations: Confirmations = {
    task: tasks.filter((task) => task.suspect).map(taskConfirmation),
    ...(screened
      ? groupConfirmations(tasks, suite, floors, policy)
      : { suite: [], floor: [], efficiency: [], errors: [] }),
  };
  const pairs = new PairReader();
  for (const task of tasks) if (task.suspect || (roundsOver && task.settled)) askBaseAboutBreach(task, pairs);
  advanceConfirmations(confirmations, { tasks, pairs, screened }, policy);

  const needed = [...tasks.flatMap((task) => task.neededTrials()), ...pairs.neededTrials()];
  const unexplained = confirmations.task
    .filter(({ proven, test: { task } }) => !proven && !pairs.failed.has(task) && countsOf(task.seen).passed === 0)
    .map(({ test }) => test.task);
  const alone = needed.length === 0 ? checkAlone(unexplained, pairs, policy.alpha) : [];
  needed.push(...alone.flatMap((check) => check.needed));
  return { needed, tasks, floors, pairs, confirmations, screened, alone };
}

function taskConfirmation(task: TaskScreen): Confirmation<TaskTest> {
  const logOdds = Math.log1p(task.odds);
  return new Confirmation(new TaskTest(task), [task], PRIORITY.task + 1 - 1 / (1 + logOdds));
}

function groupConfirmations(
  tasks: TaskScreen[],
  suite: SuiteScreen[],
  floors: GateState["floors"],
  { alpha, maxIncrease }: Policy,
): Omit<Confirmations, "task"> {
  const working = tasks.filter((task) => !task.failed);
  return {
    suite: suite.flatMap(({ members, suspect, drop }) => {
      // Suspects answer for themselves, so one broken task is never reported as a broad drop as well.
      const others = suspect ? worstFirst(members.filter((task) => !task.suspect && !task.failed)) : [];
      return others.length > 0 ? [new Confirmation(new GroupTest(others.length, drop), others, PRIORITY.group)] : [];
    }),
    floor: floors
      .filter(({ suspect }) => suspect)
      .map(
        ({ floor, members, baseInDoubt }) =>
          new Confirmation(new FloorTest(floor, members.length, alpha, baseInDoubt), members, PRIORITY.group),
      ),
    efficiency: METRICS.flatMap((metric) => {
      const limit = maxIncrease[metric];
      // The limit is on the whole suite, and the tasks that replay cleared have not moved.
      const live = working.filter(({ task }) => !task.replayed);
      if (limit === undefined || !mayHaveRisen(metric, (limit * working.length) / live.length, live)) return [];
      // It may read only some of the tasks, and the first in the file need not be typical.
      const sample = shuffled(working, seededRandom(working.length));
      return [new Confirmation(new EfficiencyTest(metric, limit), sample, PRIORITY.group)];
    }),
    errors: tasksWithErrors(tasks).map((group) => new Confirmation(new ErrorsTest(), group, PRIORITY.group)),
  };
}

/** In a large suite a test reads only some of the tasks, and those that failed in the screen have most to tell. */
function worstFirst(tasks: readonly TaskScreen[]): TaskScreen[] {
  const failed = ({ seen }: TaskScreen): number => Number(seen[0]?.outcome === "fail");
  return tasks.toSorted((a, b) => failed(b) - failed(a));
}

/** A breach that other code on the branch had is likelier to be the base's too, so the search for it goes on longer. */
function askBaseAboutBreach(task: TaskScreen, pairs: PairReader): void {
  const {
    base,
    task: { stored },
  } = task;
  const onBase = [stored, base].flatMap((each) => (each && ofThisBase(each).breached) ?? []);
  const unshared = (): string[] =>
    task.trials.breaches(task.id, "candidate").filter((check) => !isShared(check, onBase));
  if (unshared().length === 0) return;
  for (let from = 0; from < RULE.knownBreachPairs; from += RULE.criticalTrials) {
    const batch = Array.from({ length: RULE.criticalTrials }, (_, at) =>
      pairs.read(task, from + at, PRIORITY.critical),
    );
    if (!batch.every((pair) => typeof pair === "object")) return;
    onBase.push(...batch.flatMap(({ baseline }) => breachesOf(baseline)));
    if (!unshared().some((check) => isShared(check, stored?.breached))) return;
  }
}
