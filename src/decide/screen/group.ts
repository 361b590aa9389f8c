import { mean } from "../../stats/intervals.ts";
import { meanOf, oddsOfFall } from "../../stats/odds.ts";
import { covers } from "../floors.ts";
import type { Floor } from "../policy.ts";
import { RULE } from "../rule.ts";
import type { TaskScreen } from "./task.ts";

/** Tasks that may have fallen together: the suite, or those under a floor. */
export interface GroupScreen {
  members: TaskScreen[];
  /** Undefined while its rounds go on. */
  suspect: boolean | undefined;
}

/** Ten stored trials a task cannot tell a base that just meets a floor from one that just misses it. */
const FLOOR_DOUBT = 0.05;
/** The screen looks for a fall to this share of a floor, and for none smaller than to `MILDEST` of the base's rate. */
const UNDER_FLOOR = 0.9;
const MILDEST = 0.85;

export function screenSuite(tasks: readonly TaskScreen[]): GroupScreen {
  if (!tasks.every((task) => task.warm)) return { members: [], suspect: undefined };
  const known = tasks.filter((task) => task.base?.passed);
  const best = known.reduce((most, task) => Math.max(most, meanOf(task.belief)), 0);
  const members = known.filter((task) => meanOf(task.belief) >= RULE.group.weakest * best);
  return { members, suspect: screenGroup(members, 1 - RULE.group.drop, "apart") };
}

export function screenFloor(floor: Floor, tasks: readonly TaskScreen[]): GroupScreen {
  const members = tasks.filter(({ task }) => covers(floor, task));
  if (!members.every((task) => task.warm)) return { members, suspect: undefined };
  const base = baseRate(members);
  if (!base || floor.passRate === 0 || base < floor.passRate - FLOOR_DOUBT) return { members, suspect: false };
  return {
    members,
    suspect: screenGroup(members, Math.min(MILDEST, (UNDER_FLOOR * floor.passRate) / base), "counted"),
  };
}

/** The mean of the stored rates. */
export function baseRate(tasks: readonly TaskScreen[]): number | null {
  return mean(tasks.flatMap(({ base }) => (base ? [base.passed / base.trials] : [])));
}

/** Gives every member one more trial a round, until the odds that all rates fell to `scale` of themselves are plain. */
function screenGroup(
  members: readonly TaskScreen[],
  scale: number,
  suspects: "counted" | "apart",
): boolean | undefined {
  if (members.length === 0) return false;
  const { suspect, suspectAtEnd, rounds } = RULE.group;
  for (let round = 1; ; round++) {
    for (const member of members) member.extendTo(round);
    let [logOdds, failures] = [0, 0];
    for (const member of members) {
      const seen = member.firstOutcomes(round);
      if (!seen) return undefined;
      // A task that has become a suspect has its own explanation, and says nothing more about the others.
      if (suspects === "apart" && member.suspect && member.length <= round) continue;
      failures += seen.trials - seen.passed;
      logOdds += Math.log(oddsOfFall(member.belief, seen.passed, seen.trials - seen.passed, scale));
    }
    const odds = Math.exp(logOdds);
    const clear = RULE.group.clear[failures === 0 ? "spotless" : round === 1 ? "first" : "later"];
    if (round === rounds) return odds >= suspectAtEnd;
    if (odds < clear || odds >= suspect) return odds >= suspect;
    // More rounds in an outage would only meet more errors.
    if (members.filter((member) => member.firstOutcomes(round)?.trials === 0).length * 2 > members.length) return false;
  }
}
