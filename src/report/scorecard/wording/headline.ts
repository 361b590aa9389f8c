import type { Reason, Status } from "../../../decide/model.ts";
import { unaccepted } from "../../../decide/verdict.ts";
import { known } from "../../../lib/collections.ts";
import { oneLine } from "../../../lib/text/escape.ts";
import { dollars, percent, plural, whole } from "../../../lib/text/format.ts";
import { comparedTasks, haveDifferentTasks, isImported, leadArm, ranked, sameRate } from "../arms.ts";
import { type Line, type Tone, code, line, names, sentence } from "../document.ts";
import { armComparisonOf, isClearlyLowest } from "../figures/comparison.ts";
import { VERDICT_TONES } from "../metrics.ts";
import type { ArmCard, ScorecardData } from "../model.ts";
import { loadHeadline } from "./load.ts";
import { replayedCount } from "./replay.ts";
import { inSkills } from "./skills.ts";

const SHORT_CAUSE = 100;
const LONGEST_CAUSE = 200;
const MOST_NAMED = 3;

/** Line one: the verdict and its cause, or where nothing is decided, the score. */
export function headlineOf(card: ScorecardData): Line {
  return line`${oneLine(card.suite.name, 80)}: ${gistOf(card)}`;
}

export function toneOf({ kind, verdict, certificates, undone }: ScorecardData): Tone {
  if (verdict !== null) return VERDICT_TONES[verdict];
  if (certificates.length > 0) return certificates.every(({ met }) => met) ? "good" : "warn";
  return undone > 0 && kind !== "table" ? "warn" : "neutral";
}

/** The reason that the headline quotes: as many whole sentences as fit, and the rest, which is still to be said. */
export function reasonInHeadline(card: ScorecardData): { reason: Reason; quoted: string; rest: string } | undefined {
  const reason = decidingReason(card);
  if (!reason || reason.kind === "task") return undefined;
  const text = oneLine(reason.text);
  const ends = [...text.matchAll(/\.(?= [A-Z`]|$)|(?<!\.)$/g)].map(({ index }) => index);
  const end = ends.findLast((index) => index <= SHORT_CAUSE) ?? ends[0] ?? 0;
  return { reason, quoted: text.slice(0, end), rest: end > LONGEST_CAUSE ? text : text.slice(end + 2) };
}

export function idsWith({ tasks }: ScorecardData, status: Status): string[] {
  return tasks.filter((task) => task.status === status).map(({ id }) => id);
}

function gistOf(card: ScorecardData): Line {
  const reason = decidingReason(card);
  const cause = sentence(reasonInHeadline(card)?.quoted ?? reason?.text ?? "No reason was recorded", LONGEST_CAUSE);
  switch (card.verdict) {
    case "regression":
      return reason?.kind === "task" ? regressedTasks(card) : line`regression. ${cause}`;
    case "inconclusive":
    case "skipped":
      return line`${card.verdict}. ${cause}`;
    case "pass":
      return card.kind === "record" ? recorded(card) : passed(card);
    case null:
      if (card.shard)
        return [`shard ${card.shard.index} of ${card.shard.count} is done. No verdict until the shards are merged`];
      return card.kind === "record" ? recorded(card) : scored(card);
  }
}

function decidingReason({ reasons, verdict }: ScorecardData): Reason | undefined {
  return verdict === "pass" || verdict === null ? undefined : unaccepted(reasons, verdict)[0];
}

function regressedTasks(card: ScorecardData): Line {
  const blocking = unaccepted(card.reasons, "regression");
  const ids = [...new Set(known(blocking.map(({ task }) => task)))];
  const verb = card.kind === "record" ? "broke on this branch" : "regressed";
  return line`${whole(ids.length)} of ${plural(card.tasks.length, "task")} ${verb}${inSkills(card, ids)}: ${names(ids, MOST_NAMED)}`;
}

function passed(card: ScorecardData): Line {
  const accepted = card.reasons.filter(({ acceptedBy }) => acceptedBy !== undefined);
  if (accepted.length > 0) {
    const what = accepted.some(({ verdict }) => verdict === "regression") ? "a regression" : "an inconclusive run";
    const people = [...new Set(known(accepted.map(({ acceptedBy }) => acceptedBy)))];
    const ids = [...new Set(known(accepted.map(({ task }) => task)))];
    const where = ids.length > 0 ? line` in ${names(ids, MOST_NAMED)}` : [];
    return line`passes with ${what}${where} accepted by ${names(people, MOST_NAMED)}`;
  }
  const compared = comparedTasks(card);
  const unguarded = compared.filter(({ guarded }) => guarded === false).length;
  const improved = idsWith(card, "improved").length;
  const gap = unguarded > 0 ? `, ${whole(unguarded)} unguarded` : "";
  const gain = improved > 0 ? `, ${whole(improved)} improved` : "";
  const replayed = replayedCount(card);
  if (replayed > 0) {
    const tasks = plural(card.tasks.length, "task");
    const which =
      replayed === card.tasks.length
        ? `the ${tasks}`
        : `${whole(replayed)} of ${tasks}, and the other ${whole(card.tasks.length - replayed)} ran live`;
    return [`no regression${gap}${gain}. The model saw no difference in ${which}`];
  }
  return [`no regression in ${plural(compared.length, "task")}${gap}${gain}`];
}

function recorded(card: ScorecardData): Line {
  const rate = leadArm(card)?.figures.passRate;
  const replayed = replayedCount(card);
  if (replayed > 0)
    return [`recorded ${plural(card.tasks.length, "task")}, ${whole(replayed)} of them replayed unchanged`];
  return [rate ? `recorded ${plural(card.tasks.length, "task")}, ${percent(rate.value)} pass` : "nothing to record"];
}

function scored(card: ScorecardData): Line {
  if (card.bisection) return sentence(card.bisection);
  if (card.load) return loadHeadline(card);
  const { certificates } = card;
  if (certificates.length > 0) {
    return [
      `${certificates.filter(({ met }) => met).length} of ${plural(certificates.length, "pass rate floor")} certified`,
    ];
  }
  const arms = ranked(card.arms).filter(({ figures }) => figures.passRate);
  const [best, second] = arms;
  if (!best) return ["no trial ended in a pass or a fail"];
  if (!second) return line`${code(best.name)} passes ${percent(rateOf(best))} of ${plural(best.tasks, "task")}`;

  const all = `${arms.length} ${isImported(card) ? "systems" : "treatments"}`;
  const { lift } = armComparisonOf(card, best.name, second.name);
  const mayBeChance = (lift?.low ?? 0) > 0 ? "" : ". The gap may be chance";
  if (haveDifferentTasks(card)) {
    const passes = (arm: ArmCard): Line =>
      line`${code(arm.name)} passes ${percent(rateOf(arm))} of ${plural(arm.tasks, "task")}`;
    const others = arms.length === 2 ? passes(second) : [`the top rate of ${all}`];
    return line`${passes(best)}, ${others}. Their task sets differ${mayBeChance}`;
  }
  const isCheapest = isClearlyLowest(card, best.name, "costUsd");
  if (sameRate(rateOf(best), rateOf(second))) {
    const tied = arms.filter((arm) => sameRate(rateOf(arm), rateOf(best))).map(({ name }) => name);
    const cheapest = isCheapest ? line`, and ${code(best.name)} is cheapest` : [];
    return line`${names(tied, MOST_NAMED)} tie at ${percent(rateOf(best))}${cheapest}`;
  }
  if (arms.length === 2) {
    return line`${code(best.name)} passes ${percent(rateOf(best))}, ${code(second.name)} ${percent(rateOf(second))}${mayBeChance}`;
  }
  const costsLeast = arms.every((arm) => costOf(arm) >= costOf(best));
  const cost = costsLeast ? ` and ${isCheapest ? "" : "among the "}cheapest (${dollars(costOf(best))} per task)` : "";
  return line`${code(best.name)} is best (${percent(rateOf(best))} pass)${cost} of ${all}${mayBeChance}`;
}

function rateOf({ figures }: ArmCard): number {
  return figures.passRate?.value ?? Number.NaN;
}

function costOf({ figures }: ArmCard): number {
  return figures.costUsd?.value ?? Number.NaN;
}
