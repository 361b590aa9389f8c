import { Account } from "./confirm/account.ts";
import { EfficiencyWager, mayHaveRisen } from "./confirm/efficiency.ts";
import { ErrorsWager, erringTasks } from "./confirm/errors.ts";
import { Pairs } from "./confirm/pairs.ts";
import { FloorWager, GroupWager, TaskWager } from "./confirm/pass-rates.ts";
import { type Accounts, settle } from "./confirm/settle.ts";
import { isShared } from "./critical.ts";
import { type GateTask, METRICS } from "./model.ts";
import type { PlannedTrial } from "./planner.ts";
import type { Floor, Policy } from "./policy.ts";
import { PRIORITY, RULE } from "./rule.ts";
import { type GroupScreen, type SuiteScreen, screenFloor, screenSuite } from "./screen/group.ts";
import { TaskScreen } from "./screen/task.ts";
import { seededRandom, shuffled } from "./stats/random.ts";
import type { TrialLog } from "./trial-log.ts";

/** Where a gate stands: what its log shows, and what it still needs. */
export interface Examination {
  want: PlannedTrial[];
  tasks: TaskScreen[];
  /** The screen is over, so the suspects and their weights are fixed. */
  screened: boolean;
  floors: (GroupScreen & { floor: Floor })[];
  pairs: Pairs;
  accounts: Accounts;
}

/** Screen, then confirm. The screen chooses the suspects and their weights, and only fresh pairs are evidence. */
export function examine(gateTasks: readonly GateTask[], policy: Policy, trials: TrialLog): Examination {
  const tasks = gateTasks.map((task) => new TaskScreen(task, trials, policy.drop));
  const suite = screenSuite(tasks);
  const floors = policy.floors.map((floor) => ({ floor, ...screenFloor(floor, tasks) }));
  const roundsOver = [...suite, ...floors].every(({ suspect }) => suspect !== undefined);
  const screened = roundsOver && tasks.every((task) => task.settled);

  // A suspect's screen is over whatever the other tasks do, so its pairs need not wait for them.
  const accounts: Accounts = {
    task: tasks.filter((task) => task.suspect).map(taskAccount),
    ...(screened ? groupAccounts(tasks, suite, floors, policy) : { suite: [], floor: [], efficiency: [], errors: [] }),
  };
  const pairs = new Pairs();
  for (const task of tasks) if (task.suspect || (roundsOver && task.settled)) askBaseAboutBreach(task, pairs);
  settle(accounts, { tasks, pairs, screened }, policy);

  const want = [...tasks.flatMap((task) => task.wants()), ...pairs.wants()];
  return { want, tasks, floors, pairs, accounts, screened };
}

function taskAccount(task: TaskScreen): Account<TaskWager> {
  const logOdds = Math.log1p(task.odds);
  return new Account(new TaskWager(task), [task], PRIORITY.task + 1 - 1 / (1 + logOdds));
}

function groupAccounts(
  tasks: TaskScreen[],
  suite: SuiteScreen[],
  floors: Examination["floors"],
  { alpha, maxIncrease }: Policy,
): Omit<Accounts, "task"> {
  const working = tasks.filter((task) => !task.failed);
  const erring = erringTasks(tasks);
  return {
    suite: suite.flatMap(({ members, suspect, drop }) => {
      // Suspects answer for themselves, so one broken task is never reported as a broad drop as well.
      const others = suspect ? worstFirst(members.filter((task) => !task.suspect && !task.failed)) : [];
      return others.length > 0 ? [new Account(new GroupWager(others.length, drop), others, PRIORITY.group)] : [];
    }),
    floor: floors
      .filter(({ suspect }) => suspect)
      .map(({ floor, members }) => new Account(new FloorWager(floor, members.length, alpha), members, PRIORITY.group)),
    efficiency: METRICS.flatMap((metric) => {
      const limit = maxIncrease[metric];
      if (limit === undefined || !mayHaveRisen(metric, limit, working)) return [];
      // It may read only some of the tasks, and the first in the file need not be typical.
      const sample = shuffled(working, seededRandom(working.length));
      return [new Account(new EfficiencyWager(metric, limit), sample, PRIORITY.group)];
    }),
    errors: erring.length > 0 ? [new Account(new ErrorsWager(), erring, PRIORITY.group)] : [],
  };
}

/** In a large suite an account reads only some of the tasks, and those that failed in the screen have most to tell. */
function worstFirst(tasks: readonly TaskScreen[]): TaskScreen[] {
  return [
    ...tasks.filter(({ seen }) => seen[0]?.outcome === "fail"),
    ...tasks.filter(({ seen }) => seen[0]?.outcome !== "fail"),
  ];
}

function askBaseAboutBreach(task: TaskScreen, pairs: Pairs): void {
  const breaches = task.trials.breaches(task.id, "candidate");
  if (breaches.every((check) => isShared(check, task.base?.breached))) return;
  for (let place = 0; place < RULE.criticalTrials; place++) pairs.read(task, place, PRIORITY.critical);
}
