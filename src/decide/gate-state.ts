import { groupBy, sortedSet } from "../lib/collections.ts";
import { type AloneCheck, checkAlone } from "./confirm/alone.ts";
import { type Confirmations, advanceConfirmations } from "./confirm/alpha-allocation.ts";
import { BreachTest } from "./confirm/breach-rate.ts";
import { efficiencyConfirmations } from "./confirm/efficiency.ts";
import { ErrorsTest, tasksWithErrors } from "./confirm/errors.ts";
import { PairReader } from "./confirm/pairs.ts";
import { FloorTest, GroupTest, TaskTest } from "./confirm/pass-rates.ts";
import { ScoreTest, tasksWithLowerScores } from "./confirm/scores.ts";
import { Confirmation } from "./confirm/sequential-test.ts";
import { slowTrialsConfirmations } from "./confirm/slow-trials.ts";
import { PRIORITY, RULE } from "./constants.ts";
import { isShared } from "./critical-checks.ts";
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
  const suite = screenSuite(tasks);
  const floors = policy.floors.map((floor) => ({ floor, ...screenFloor(floor, tasks) }));
  const roundsOver = [...suite, ...floors].every(({ suspect }) => suspect !== undefined);
  const screened = roundsOver && tasks.every((task) => task.settled);

  // A suspect's screen is over whatever the other tasks do, so its pairs need not wait for them.
  const confirmations: Confirmations = {
    task: tasks.filter((task) => task.suspect).map(taskConfirmation),
    ...(screened
      ? groupConfirmations(tasks, suite, floors, policy)
      : { suite: [], score: [], breach: [], floor: [], efficiency: [], errors: [] }),
  };
  const pairs = new PairReader();
  for (const task of tasks) if (task.suspect || (roundsOver && task.settled)) askBaseAboutBreach(task, pairs);
  const maybeBroad = suite.some(({ suspect }) => suspect !== false);
  advanceConfirmations(confirmations, { tasks, pairs, screened, maybeBroad }, policy);

  const needed = [...tasks.flatMap((task) => task.neededTrials()), ...pairs.neededTrials()];
  const unexplained = confirmations.task
    .filter(
      ({ proven, test: { task } }) =>
        !proven && task.reliable && !pairs.failed.has(task) && countsOf(task.seen).passed === 0,
    )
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
      // Suspects have their own tests, so one broken task is never reported as a broad drop as well.
      const others = suspect ? worstFirst(members.filter((task) => (!task.suspect || task.mild) && !task.failed)) : [];
      return others.length > 0 ? [new Confirmation(new GroupTest(others.length, drop), others, PRIORITY.group)] : [];
    }),
    score: tasksWithLowerScores(working).map(
      (group) => new Confirmation(new ScoreTest(), shuffled(group, seededRandom(group.length)), PRIORITY.group),
    ),
    floor: floors
      .filter(({ suspect }) => suspect)
      .map(
        ({ floor, members, baseInDoubt }) =>
          new Confirmation(new FloorTest(floor, members.length, alpha, baseInDoubt), members, PRIORITY.group),
      ),
    breach: breachConfirmations(tasks),
    efficiency: [...efficiencyConfirmations(working, maxIncrease), ...slowTrialsConfirmations(working, maxIncrease)],
    errors: tasksWithErrors(tasks).map((group) => new Confirmation(new ErrorsTest(), group, PRIORITY.group)),
  };
}

/** In a large suite a test reads only some of the tasks, and those that failed in the screen are the most informative. */
function worstFirst(tasks: readonly TaskScreen[]): TaskScreen[] {
  const failed = ({ seen }: TaskScreen): number => Number(seen[0]?.outcome === "fail");
  return tasks.toSorted((a, b) => failed(b) - failed(a));
}

/** One test for each critical check that the screen saw breached. */
function breachConfirmations(tasks: readonly TaskScreen[]): Confirmation<BreachTest>[] {
  const onBase = sortedSet(tasks.flatMap(({ base }) => (base && ofThisBase(base).breached) ?? []));
  const onBranch = sortedSet(tasks.flatMap(({ task }) => task.stored?.breached ?? []));
  const found = tasks
    .filter(({ task }) => !task.replayed)
    .flatMap((task) => sortedSet(task.screened.flatMap(breachesOf)).map((check) => ({ task, check })));
  return [...groupBy(found, ({ check }) => check)].map(([check, each]) => {
    const seenOn = isShared(check, onBase) ? "base" : isShared(check, onBranch) ? "branch" : undefined;
    const members = each.map(({ task }) => task);
    return new Confirmation(new BreachTest(check, members.length, seenOn), members, PRIORITY.critical);
  });
}

/** The breach may have come too late for a test of its own, or the budget may end before the screen does. */
function askBaseAboutBreach(task: TaskScreen, pairs: PairReader): void {
  const onBase = [task.task.stored, task.base].flatMap((each) => (each && ofThisBase(each).breached) ?? []);
  if (task.trials.breaches(task.id, "candidate").every((check) => isShared(check, onBase))) return;
  for (let place = 0; place < RULE.criticalTrials; place++) pairs.read(task, place, PRIORITY.critical);
}
