import { METRIC_TABLE } from "../../../decide/metrics.ts";
import type { Reason } from "../../../decide/model.ts";
import { rateOf } from "../../../decide/stats/counts.ts";
import { sum } from "../../../decide/stats/sums.ts";
import { unaccepted } from "../../../decide/verdict.ts";
import { known } from "../../../lib/collections.ts";
import { fraction, percent, plural, points, range } from "../../../lib/text/format.ts";
import type { Certificate } from "../../../results/model.ts";
import { armNamed, comparedTasks, comparisonOf, isPaired, labelOf, leadIndex } from "../arms.ts";
import { type Line, code, line, listed, names, sentence, strong } from "../document.ts";
import { SHOWN_METRICS, shiftText } from "../metrics.ts";
import type { ArmComparison, ScorecardData, FrictionGroup, TaskDifference } from "../model.ts";
import { idsWith } from "./headline.ts";
import { bySkill, hasSkillGroups } from "./skills.ts";

// Each function here gives one finding in words, or none where it does not apply to the run.

const MOST_NAMED = 5;

/** What a green check rules out. */
export function whatPassRulesOut(card: ScorecardData): Line {
  if (card.tasks.every(({ replayed }) => replayed)) {
    return [
      "Each task was replayed from recorded model replies. The model's input and the check results were the same as on the base.",
    ];
  }
  const compared = comparedTasks(card);
  const added = card.tasks.length - compared.length;
  const unguarded = compared.filter(({ guarded }) => guarded === false).length;
  const suspects = idsWith(card, "suspect");
  const drifted = idsWith(card, "drifted");
  if (unguarded === compared.length) {
    return ["This rules out little: every task fails too often on the base for a break to be detected."];
  }
  return [
    unguarded > 0 ? "An unguarded task fails too often on the base for a break to be detected. " : "",
    powerWords(card, unguarded > 0 ? "one of the others" : "a task"),
    added > 0 ? ` ${plural(added, "task has", "tasks have")} no baseline to compare with.` : "",
    ...(suspects.length > 0 ? line` Looked worse, but not proven: ${names(suspects, 3)}.` : []),
    ...(drifted.length > 0 ? line` Worse on the base too: ${names(drifted, 3)}.` : []),
  ];
}

function powerWords({ catchRate, typicalCatchRate }: ScorecardData, task: string): string {
  // A simulation cannot show certainty.
  const chance = (share: number): string => `${Math.min(99, Math.floor(share * 100))}%`;
  if (catchRate === null) return "Neither a task nor the suite as a whole was shown to be worse.";
  const partly = typicalCatchRate === null ? "" : ` (${chance(typicalCatchRate)} for a typical partial break)`;
  return `If ${task} had broken, the chance of catching it was ${chance(catchRate)}${partly}.`;
}

/** A lower pass rate in a passing run must not look like a regression. */
export function chanceWords(card: ScorecardData): Line[] {
  const lift = isPaired(card) && card.verdict === "pass" ? comparisonOf(card, "candidate", "baseline")?.lift : null;
  if (!lift || Math.round(lift.value * 100) >= 0 || card.reasons.some(({ acceptedBy }) => acceptedBy)) return [];
  const why =
    lift.high !== null && lift.high < 0
      ? "Further trials did not prove a regression, so it is chance or a change in the model."
      : `That is within chance for so few trials (95% interval ${range(lift, points)}).`;
  return [[`The pass rate differs by ${points(lift.value)} points. ${why}`]];
}

export function breachRateWords({ certificates }: ScorecardData): Line[] {
  return (certificates[0]?.breachRates ?? []).map(({ check, breaches, trials, upperBound }) => {
    const name = check === "" ? ["A critical check of a holdout task"] : line`The critical check ${code(check, 60)}`;
    const bound = `${Math.ceil(upperBound * 1000) / 10}%`;
    return line`${name} failed in ${breaches} of ${plural(trials, "trial")}. The upper bound on its failure rate is ${bound}.`;
  });
}

export function reasonWords({ text, acceptedBy }: Reason): Line {
  return acceptedBy === undefined ? sentence(text) : line`Accepted by ${code(acceptedBy)}: ${sentence(text)}`;
}

export function frictionWords({ kind, tool, message }: FrictionGroup): Line {
  switch (kind) {
    case "failed":
      return line`${code(tool)} fails with ${code(message)}`;
    case "refused":
      return line`${code(tool)} is refused`;
    case "repeat":
      return line`${code(tool)} is called again with the same input`;
  }
}

export function frictionExtent({ trials, outOf, tasks }: FrictionGroup): Line {
  const where = tasks.length === 1 ? names(tasks, 1) : plural(tasks.length, "task");
  return line`in ${trials} of ${plural(outOf, "trial")} of ${where}`;
}

const FRICTION_TITLES: Record<FrictionGroup["kind"], string> = {
  failed: "New tool error:",
  refused: "New refused tool call:",
  repeat: "New repeated tool call:",
};

export function newFriction({ frictions }: ScorecardData): Line[] {
  return frictions
    .filter(({ isNew }) => isNew)
    .slice(0, 3)
    .map((group) => line`${strong(FRICTION_TITLES[group.kind])} ${frictionWords(group)}, ${frictionExtent(group)}.`);
}

/** A skill that the base's agent loads and the candidate's never does is the likeliest cause of anything else. */
export function lostSkills(card: ScorecardData): Line[] {
  const [before, after] = [armNamed(card, "baseline")?.use, armNamed(card, "candidate")?.use];
  if (!isPaired(card) || !before || !after) return [];
  return before.skills
    .filter(({ name, trials }) => trials > 1 && !after.skills.some((skill) => skill.name === name && skill.trials > 0))
    .map(({ name, trials }) => {
      return line`The skill ${code(name)} was used in 0 of ${plural(after.trials, "trial")}; on the base, in ${trials} of ${before.trials}.`;
    });
}

/** Where a pooled test blocks and so no task is named, the skills whose tasks lost the most passes. */
export function worstSkills(card: ScorecardData): Line[] {
  const [deciding] = unaccepted(card.reasons, "regression");
  if (!isPaired(card) || !hasSkillGroups(card) || !deciding || deciding.task !== undefined) return [];
  const worse = new Map(comparisonOf(card, "candidate", "baseline")?.worse.map((each) => [each.task, each]));
  const falls = bySkill(card.tasks).flatMap(({ skill, tasks }) => {
    const own = known(tasks.map(({ id }) => worse.get(id)));
    if (skill === undefined || own.length === 0) return [];
    const size = sum(own.map(({ from, to }) => rateOf(from) - rateOf(to)));
    return { size, words: line`${code(skill)} (${own.length} of ${plural(tasks.length, "task")})` };
  });
  const words = falls.toSorted((a, b) => b.size - a.size).map((fall) => fall.words);
  return words.length > 0 ? [line`${strong("Skills with tasks that got worse:")} ${listed(words, 3)}.`] : [];
}

export function clearRises(card: ScorecardData): Line[] {
  const shifts = isPaired(card) ? comparisonOf(card, "candidate", "baseline")?.shifts : undefined;
  const decided = card.reasons.filter(({ kind }) => kind === "efficiency").map(({ subject }) => subject);
  const rises = SHOWN_METRICS.flatMap((metric) => {
    const shift = shifts?.[metric];
    if (!shift?.clearRise || decided.includes(metric)) return [];
    const { title, format } = METRIC_TABLE[metric];
    const size = shiftText(metric, shift);
    return [`${title} ${format(shift.from)} → ${format(shift.to)}${size && ` (${size})`}`];
  });
  if (rises.length === 0) return [];
  return [
    line`${strong("Significant increase:")} ${rises.join(", ")}. This does not fail the check unless you set a limit in ${code("gate.maxIncrease")}.`,
  ];
}

export function liftWords(card: ScorecardData, { arm, against, lift }: ArmComparison): Line[] {
  if (!lift) return [];
  const mayBeChance = lift.low !== null && lift.high !== null && lift.low <= 0 && lift.high >= 0;
  const size = strong(`${points(lift.value)} points`, mayBeChance ? undefined : lift.value > 0 ? "good" : "bad");
  const interval = `95% interval ${range(lift, points)} for these tasks only${mayBeChance ? ", so it may be chance" : ""}`;
  if (isPaired(card))
    return [
      line`Pass rate compared with ${code(armNamed(card, against)?.treatment ?? against)}: ${size} (${interval}).`,
    ];
  return [line`${code(arm)} against ${code(against)}: ${size} (${interval}).`];
}

export function differenceWords({ better, worse }: ArmComparison, most = MOST_NAMED): Line[] {
  const moves = (title: string, all: TaskDifference[]): Line[] => {
    const each = all.map(({ task, from, to }) => line`${code(task)} ${fraction(from)} → ${fraction(to)}`);
    return all.length > 0 ? [line`${title} on ${plural(all.length, "task")}: ${listed(each, most)}.`] : [];
  };
  return [...moves("Better", better), ...moves("Worse", worse)];
}

export function faultWords(card: ScorecardData): Line[] {
  const lead = leadIndex(card);
  const [without, injected, faults] = ["clean", "rough", "faults"].map(
    (part) => card.slices.find(({ by, name }) => by === "conditions" && name === part)?.passRates[lead],
  );
  if (!without || !injected) return [];
  const others = faults ? ` Other tasks with injected faults pass ${percent(faults.value)}.` : "";
  const rates = `${percent(injected.value)} with injected typos or faults, and ${percent(without.value)} without`;
  return [[`The pass rate is ${rates}.${others}`]];
}

export function certificateWords(
  card: ScorecardData,
  { arm, floor, passRate, lowerBound, met, moreTrials, breaches }: Certificate,
): Line {
  const status = met ? strong("Certified:", "good") : strong("Not certified:", "warn");
  const whose = card.arms.length > 1 ? line` for ${code(labelOf(card, arm))}` : [];
  const seen =
    passRate === null
      ? "No trial counts toward it."
      : `The pass rate is ${percent(passRate)}, with a lower bound of ${percent(lowerBound)}.`;
  const next =
    moreTrials === null
      ? " More trials at this rate would not certify it."
      : ` About ${plural(moreTrials, "more trial")} per task would certify it.`;
  return line`${status} ${floor}${whose}. ${seen}${met || breaches ? "" : next}`;
}

export function notRunWords({ conditions, undone, verdict }: ScorecardData): Line[] {
  if (undone === 0 || verdict !== null) return [];
  const cause = conditions.hasBudget ? "errors or the budget" : "errors";
  const trials = plural(undone, "trial has", "trials have");
  return [[`${trials} no result because of ${cause}. Such trials count as neither passes nor fails.`]];
}

export function sandboxWords({ conditions: { sandbox }, spent }: ScorecardData): Line[] {
  if (!sandbox || spent.trials === 0) return [];
  if (sandbox.on) return sandbox.note ? [line`${sentence(sandbox.note)}`] : [];
  return [line`${strong("The sandbox was off.")} ${sentence(sandbox.note ?? "")}`];
}

export function useWords(card: ScorecardData): Line[] {
  return card.arms.flatMap(({ name, use }) => {
    if (!use || use.skills.length + use.tools.length === 0) return [];
    const skills = use.skills.map((skill) => line`skill ${code(skill.name)} (${skill.trials})`);
    const tools = use.tools.map((tool) => line`${code(tool.name)} (${tool.trials})`);
    return [line`${labelOf(card, name)}, ${plural(use.trials, "trial")}: ${listed([...skills, ...tools], 12)}`];
  });
}
