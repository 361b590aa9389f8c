import { known } from "../../lib/collections.ts";
import { RULE } from "../constants.ts";
import { covers, meets } from "../floors.ts";
import type { Floor } from "../policy.ts";
import { ofThisBase } from "../stale.ts";
import { rateOf, totalOf } from "../stats/counts.ts";
import { meanOf, oddsOfFall } from "../stats/odds.ts";
import { mean } from "../stats/sums.ts";
import type { TaskScreen } from "./task.ts";

/** Tasks that may have fallen together: the suite, or those under a floor. */
export interface GroupScreen {
  members: TaskScreen[];
  /** Undefined while its rounds go on. */
  suspect: boolean | undefined;
}

export interface SuiteScreen extends GroupScreen {
  /** The drop that it was screened for. */
  drop: number;
}

type Round = Record<"odds" | "failures" | "untried", number>;

/** Ten stored trials per task cannot tell a base that just meets a floor from one that just misses it. */
const FLOOR_MARGIN = 0.05;
/** The screen looks for a drop to this share of a floor, and for none smaller than to `MILDEST` of the base's rate. */
const UNDER_FLOOR = 0.9;
const MILDEST = 0.85;

/** The suite is two groups: the stronger tasks, which can show a broad drop, and the weak, which can show a collapse. */
export function screenSuite(all: readonly TaskScreen[]): SuiteScreen[] {
  const tasks = all.filter(({ task }) => !task.replayed);
  const { drop, weakest, collapse } = RULE.group;
  const open = [{ members: [], suspect: undefined, drop }];
  if (!tasks.every((task) => task.warm)) return open;
  const passing = tasks.filter((task) => task.base?.passed);
  // Replayed tasks count here, or a weak task would be screened as a strong one whenever it ran alone.
  const best = all.reduce((most, task) => Math.max(most, task.base?.passed ? meanOf(task.belief) : 0), 0);
  const isStrong = (task: TaskScreen): boolean => meanOf(task.belief) >= weakest * best;
  const [strong, weak] = [passing.filter(isStrong), passing.filter((task) => !isStrong(task))];
  // A drop in one or two tasks of a larger suite is not broad, and their own tests cover it.
  const members = tasks.length < all.length && strong.length < RULE.group.fewest ? [] : strong;
  const isBroad = opensBroadly(members);
  if (isBroad === undefined) return open;
  for (const task of tasks) task.goOnWith(isBroad && task.base?.passed && isStrong(task) ? "pairs" : "trials");
  // More rounds of weak tasks would cost much and tell little, so only their first trials are read.
  const collapsed = roundOf(weak, 1, 1 - collapse.drop);
  return [
    { members, suspect: isBroad || screenGroup(members, 1 - drop, "apart"), drop },
    { members: weak, suspect: collapsed && collapsed.odds >= collapse.suspect, drop: collapse.drop },
  ];
}

/** Following up each task of a suite that fell as a whole would cost more than proving that. A task with no pass is tested on its own. */
function opensBroadly(members: readonly TaskScreen[]): boolean | undefined {
  if (members.some(({ drop }) => drop !== undefined)) return false;
  let logOdds = 0;
  for (const member of members) {
    const seen = member.firstOutcomes(member.opening);
    if (!seen) return undefined;
    const odds = oddsOfFall(member.belief, seen.passed, seen.trials - seen.passed, 1 - RULE.group.drop);
    if (seen.passed > 0) logOdds += Math.log(odds);
  }
  return Math.exp(logOdds) >= RULE.mixture.broad;
}

export interface FloorScreen extends GroupScreen {
  floor: Floor;
  /** Only trials of other code say that the base is under the floor, so pairs must show whether it is. */
  baseInDoubt?: boolean;
}

export function screenFloor(floor: Floor, tasks: readonly TaskScreen[]): Omit<FloorScreen, "floor"> {
  const members = tasks.filter(({ task }) => covers(floor, task));
  if (!members.every((task) => task.warm)) return { members, suspect: undefined };
  const base = baseRate(members);
  const isUnchanged = members.every(({ task }) => task.replayed);
  if (base === null || floor.passRate === 0 || isUnchanged) return { members, suspect: false };
  if (base === 0 || base < floor.passRate - FLOOR_MARGIN) {
    if (isUnderOnThisBase(floor, members)) return { members, suspect: false };
    const first = known(members.map((task) => task.firstOutcomes(1)));
    const suspect = first.length < members.length ? undefined : !meets(floor, rateOf(totalOf(first)));
    return { members, suspect, baseInDoubt: true };
  }
  return {
    members,
    suspect: screenGroup(members, Math.min(MILDEST, (UNDER_FLOOR * floor.passRate) / base), "counted"),
  };
}

/** It is under the floor by its own trials, even if it passes every task that it has none of. */
export function isUnderOnThisBase(floor: Floor, tasks: readonly TaskScreen[]): boolean {
  const own = tasks.flatMap(({ base }) => (base ? [ofThisBase(base)] : []));
  return !meets(floor, mean(own.map((counts) => (counts.trials > 0 ? rateOf(counts) : 1))) ?? 0);
}

/** The mean of the stored rates. */
export function baseRate(tasks: readonly TaskScreen[]): number | null {
  return mean(tasks.flatMap(({ base }) => (base ? [rateOf(base)] : [])));
}

/** Gives every member one more trial per round, until the odds that all rates fell to `scale` of themselves are clear. */
function screenGroup(
  members: readonly TaskScreen[],
  scale: number,
  suspects: "counted" | "apart",
): boolean | undefined {
  if (members.length === 0) return false;
  const { suspect, suspectAtEnd, rounds } = RULE.group;
  const shortest = members.reduce((least, task) => Math.min(least, task.opening), Infinity);
  for (let round = 1; ; round++) {
    for (const member of members) member.extendTo(round);
    // A task that has become a suspect has its own explanation, and says nothing more about the others.
    const counted = members.filter(
      (task) => suspects === "counted" || !task.suspect || task.mild || task.length > round,
    );
    const seen = roundOf(counted, round, scale);
    if (!seen) return undefined;
    const { odds, failures, untried } = seen;
    const clear = RULE.group.clear[round === 1 ? "first" : "later"][failures === 0 ? "noFailure" : "withFailure"];
    if (round === rounds) return odds >= suspectAtEnd;
    // Trials that every member has anyway are free to read.
    if (round < shortest) continue;
    if (odds < clear || odds >= suspect) return odds >= suspect;
    // More rounds in an outage would only meet more errors.
    if (untried * 2 > members.length) return false;
  }
}

/** What the members' first so many trials show, once they are all in. */
function roundOf(members: readonly TaskScreen[], round: number, scale: number): Round | undefined {
  let [logOdds, failures, untried] = [0, 0, 0];
  for (const member of members) {
    const seen = member.firstOutcomes(round);
    if (!seen) return undefined;
    failures += seen.trials - seen.passed;
    untried += Number(seen.trials === 0);
    logOdds += Math.log(oddsOfFall(member.belief, seen.passed, seen.trials - seen.passed, scale));
  }
  return { odds: Math.exp(logOdds), failures, untried };
}
