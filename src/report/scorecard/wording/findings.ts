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

// Each function here gives one finding in words, or none where the run has nothing to say of it.

const MOST_NAMED = 5;

/** What a green check rules out. */
export function whatPassRulesOut(card: ScorecardData): Line {
  if (card.tasks.every(({ replayed }) => replayed)) {
    return ["In every recorded trial the model was shown the same as before, and the checks gave the same results."];
  }
  const compared = comparedTasks(card);
  const added = card.tasks.length - compared.length;
  const unguarded = compared.filter(({ guarded }) => guarded === false).length;
  const suspects = idsWith(card, "suspect");
  const drifted = idsWith(card, "drifted");
  if (unguarded === compared.length) {
    return ["No task is reliable enough on the base to block alone, so this rules out little."];
  }
  return [
    powerWords(card),
    unguarded > 0 ? ` ${plural(unguarded, "task is", "tasks are")} too unreliable to guard.` : "",
    added > 0 ? ` ${plural(added, "task has", "tasks have")} no baseline to be compared with.` : "",
    ...(suspects.length > 0 ? line` Looked worse, but not proven: ${names(suspects, 3)}.` : []),
    ...(drifted.length > 0 ? line` Worse on the base too: ${names(drifted, 3)}.` : []),
  ];
}

function powerWords({ catchRate, typicalCatchRate }: ScorecardData): string {
  // A simulation cannot show certainty.
  const inHundred = (share: number): number => Math.min(99, Math.floor(share * 100));
  if (catchRate === null) return "No task, nor the suite as a whole, was shown to be worse.";
  return typicalCatchRate === null
    ? `A guarded task that broke would have been caught ${inHundred(catchRate)} times in 100.`
    : `A typical fall in a guarded task would have been caught ${inHundred(typicalCatchRate)} times in 100, and a total break ${inHundred(catchRate)}.`;
}

/** A lower pass rate in a passing run must not be left to read as a fall. */
export function chanceWords(card: ScorecardData): Line[] {
  const lift = isPaired(card) && card.verdict === "pass" ? comparisonOf(card, "candidate", "baseline")?.lift : null;
  if (!lift || Math.round(lift.value * 100) >= 0 || card.reasons.some(({ acceptedBy }) => acceptedBy)) return [];
  const why =
    lift.high !== null && lift.high < 0
      ? "Further trials did not prove a regression, so it is chance or drift."
      : `That is within chance for so few trials (95% interval ${range(lift, points)}).`;
  return [[`The pass rate differs by ${points(lift.value)} points. ${why}`]];
}

export function breachRateWords({ certificates }: ScorecardData): Line[] {
  return (certificates[0]?.breachRates ?? []).map(({ check, breaches, trials, upperBound }) => {
    const name = check === "" ? ["A critical check of a holdout task"] : line`The critical check ${code(check, 60)}`;
    const bound = `${Math.ceil(upperBound * 1000) / 10}%`;
    return line`${name} was breached in ${breaches} of ${plural(trials, "trial")}. The upper bound on its rate is ${bound}.`;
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

export function newFriction({ frictions }: ScorecardData): Line[] {
  return frictions
    .filter(({ isNew }) => isNew)
    .slice(0, 3)
    .map((group) => line`${strong("New friction:")} ${frictionWords(group)}, ${frictionExtent(group)}.`);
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
    line`${strong("Clear rise:")} ${rises.join(", ")}. This does not block; ${code("gate.maxIncrease")} sets limits that do.`,
  ];
}

export function liftWords(card: ScorecardData, { arm, against, lift }: ArmComparison): Line[] {
  if (!lift) return [];
  const mayBeChance = lift.low !== null && lift.high !== null && lift.low <= 0 && lift.high >= 0;
  const size = strong(`${points(lift.value)} points`, mayBeChance ? undefined : lift.value > 0 ? "good" : "bad");
  const interval = `95% interval ${range(lift, points)} for these tasks only${mayBeChance ? ", so it may be chance" : ""}`;
  if (isPaired(card))
    return [line`Lift over ${code(armNamed(card, against)?.treatment ?? against)}: ${size} (${interval}).`];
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
  const [clean, rough, faults] = ["clean", "rough", "faults"].map(
    (part) => card.slices.find(({ by, name }) => by === "conditions" && name === part)?.passRates[lead],
  );
  if (!clean || !rough) return [];
  const others = faults ? ` Tasks with faults pass ${percent(faults.value)}.` : "";
  return [[`Clean against rough: ${percent(clean.value)} pass clean, and ${percent(rough.value)} rough.${others}`]];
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
      : `It passes ${percent(passRate)}, with a lower bound of ${percent(lowerBound)}.`;
  const next =
    moreTrials === null
      ? " More trials at this rate would not clear it."
      : ` About ${plural(moreTrials, "more trial")} a task would clear it.`;
  return line`${status} ${floor}${whose}. ${seen}${met || breaches ? "" : next}`;
}

export function notRunWords({ conditions, undone, verdict }: ScorecardData): Line[] {
  if (undone === 0 || verdict !== null) return [];
  const cause = conditions.hasBudget ? "Errors or the budget" : "Errors";
  return [[`${cause} left ${plural(undone, "trial")} undone. They count as neither passes nor fails.`]];
}

export function sandboxWords({ conditions: { sandbox }, spent }: ScorecardData): Line[] {
  if (!sandbox || spent.trials === 0) return [];
  if (sandbox.on) return sandbox.note ? [line`${sentence(sandbox.note)}`] : [];
  return [line`${strong("The sandbox was off.")} ${sentence(sandbox.note ?? "")}`];
}

export function useWords(card: ScorecardData): Line[] {
  return card.arms.flatMap(({ name, use }) => {
    if (!use || use.skills.length + use.tools.length === 0) return [];
    const skills = use.skills.map((skill) => line`skill ${code(skill.name)} in ${skill.trials}`);
    const tools = use.tools.map((tool) => line`${code(tool.name)} in ${tool.trials}`);
    return [line`${labelOf(card, name)}, of ${plural(use.trials, "trial")}: ${listed([...skills, ...tools], 12)}`];
  });
}
