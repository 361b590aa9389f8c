import { isAcceptable } from "../../../decide/accept.ts";
import type { Reason, Status } from "../../../decide/model.ts";
import { unaccepted } from "../../../decide/verdict.ts";
import { known } from "../../../lib/collections.ts";
import { oneLine } from "../../../lib/text/escape.ts";
import { percent, plural } from "../../../lib/text/format.ts";
import { cellIn, comparisonOf, hasManyArms, isPaired, leadArm } from "../arms.ts";
import { type Block, type Line, code, joined, line, names, paragraph, sentence, strong } from "../document.ts";
import type { ArmComparison, Scorecard } from "../model.ts";
import { bisectBlocks } from "./bisect.ts";
import { conditionsOf, spendingOf } from "./conditions.ts";
import { type DisplayLimits, leftOut, list, output, truncated, titled } from "./display-limits.ts";
import { firedWords, unfiredWords } from "./faults.ts";
import * as findings from "./findings.ts";
import { headlineOf, idsWith, reasonInHeadline, toneOf } from "./headline.ts";
import { loadBlocks } from "./load.ts";
import { neverPassedWords, regressedWords } from "./regressed.ts";
import { replayedCount, whyLiveWords } from "./replay.ts";
import { seenBlocks, testEditWords, toolListChange } from "./seen.ts";
import { bySkill, hasSkillGroups, otherSlices, skillTable } from "./skills.ts";
import {
  byUrgency,
  figureTable,
  errorLineOf,
  passKTable,
  previewTable,
  sliceTable,
  taskTable,
  versionTable,
} from "./tables.ts";
import { withDefinitions } from "./terms.ts";

export interface Links {
  reportUrl?: string;
  /** The label that accepts a regression, where there is a pull request to put it on. */
  acceptLabel?: string;
}

/** The parts of a scorecard, which the comment, the terminal and the report each arrange in their own way. */
export interface Outline {
  heading: Block;
  /** What must be read: alerts, and what the verdict rests on. */
  lead: Block[];
  /** What the agent saw of the change, and what it did differently. */
  cause: Block[];
  changed: Block[];
  findings: Block[];
  figures: Block[];
  /** Warnings about the run itself. */
  notes: Block[];
  tasks: Block[];
  breakdown: Block[];
  conditions: Block[];
  closing: Block[];
}

const CHANGED: (Status | null)[] = ["regressed", "suspect", "undecided", "drifted", "improved"];
const MOST_OUTPUTS = 3;

export function outlineOf(card: Scorecard, limits: DisplayLimits, links: Links = {}): Outline {
  const found = (...finders: ((card: Scorecard) => Line[])[]): Block[] =>
    finders.flatMap((find) => find(card)).map(paragraph);
  return {
    heading: { kind: "heading", line: headlineOf(card), tone: toneOf(card) },
    lead: leadOf(card, limits, links),
    cause: [...seenBlocks(card, limits), ...found(toolListChange, findings.lostSkills, findings.newFriction)],
    changed: changedTasks(card, limits),
    findings: [
      ...loadBlocks(card),
      list(neverPassedWords(card), limits),
      ...found(testEditWords, findings.clearRises),
      ...changeOf(card, limits),
      ...bisectBlocks(card),
    ],
    figures: figuresOf(card, limits),
    notes: [
      ...findings.sandboxWords(card),
      ...unfiredWords(card),
      ...truncated(card.warnings.map(warning), limits),
    ].map(paragraph),
    tasks: allTasks(card, limits),
    breakdown: breakdownOf(card, limits),
    conditions: [
      list(
        conditionsOf(card).map(({ name, value }) => line`${name}: ${value}`),
        { ...limits, items: limits.items + 10 },
      ),
      ...titled(
        ["Caveats:"],
        card.caveats.map((caveat) => [caveat]),
        limits,
      ),
    ],
    closing: closingOf(card, links),
  };
}

/** Nothing blocks, and nothing was accepted. */
export function isCleanPass(card: Scorecard): boolean {
  return isPaired(card) && card.verdict === "pass" && card.reasons.every(({ acceptedBy }) => acceptedBy === undefined);
}

/** The regressed tasks explain the whole verdict, so the suite's figures can be folded away. */
export function onlyTasksRegressed({ verdict, reasons }: Scorecard): boolean {
  return verdict === "regression" && unaccepted(reasons, "regression").every(({ kind }) => kind === "task");
}

export function foldTitle(card: Scorecard): string {
  const rate = leadArm(card)?.figures.passRate;
  const parts = [
    rate && `pass rate ${percent(rate.value)}${replayedCount(card) > 0 ? " in the live tasks" : ""}`,
    plural(card.spent.trials, "trial"),
    card.spent.replays > 0 ? plural(card.spent.replays, "replay") : null,
    card.conditions.replayOff ? "replay off" : null,
    card.conditions.sandbox?.on === false && card.spent.trials > 0 ? "sandbox off" : null,
    card.warnings.length > 0 ? plural(card.warnings.length, "warning") : null,
  ];
  return `Scorecard: ${known(parts).join(", ")}`;
}

function leadOf(card: Scorecard, limits: DisplayLimits, links: Links): Block[] {
  const said = reasonInHeadline(card);
  // A task's own row says what its reason would.
  const inTable = ({ kind, acceptedBy, ofScore }: Reason): boolean =>
    kind === "task" && !ofScore && acceptedBy === undefined;
  // A record's own reasons say since when a task is broken, and those of drift only repeat them.
  const isRepeat = (reason: Reason): boolean => (card.kind === "record" ? reason.kind === "drift" : inTable(reason));
  const reasons = card.reasons.flatMap((reason) => {
    if (reason === said?.reason) return said.rest === "" ? [] : { ...reason, text: said.rest };
    return isRepeat(reason) ? [] : reason;
  });
  const outputs = known(card.reasons.map(({ output }) => output?.trim() || null)).slice(0, MOST_OUTPUTS);
  const lines = [
    ...(isCleanPass(card) ? [joined([findings.whatPassRulesOut(card), ...reportLink(links)], " ")] : []),
    ...truncated(reasons.map(findings.reasonWords), limits),
    ...findings.worstSkills(card),
    ...truncated(card.alerts.map(warning), limits),
    ...findings.notRunWords(card),
    ...truncated(
      [...card.certificates.map((each) => findings.certificateWords(card, each)), ...findings.breachRateWords(card)],
      limits,
    ),
  ];
  return [...lines.map(paragraph), ...outputs.map((text) => output(text, limits))];
}

function changedTasks(card: Scorecard, limits: DisplayLimits): Block[] {
  const shown: (Status | null)[] = isCleanPass(card) ? ["improved"] : CHANGED;
  const tasks = card.spent.trials > 0 ? byUrgency(card).filter(({ status }) => shown.includes(status)) : [];
  if (tasks.length === 0) return [];
  const rest = { ...card, tasks: tasks.slice(limits.items) };
  const unlisted = known(CHANGED).flatMap((status) => {
    const ids = idsWith(rest, status);
    if (ids.length === 0) return [];
    return [paragraph(line`Also ${status}: ${names(ids, status === "regressed" ? limits.names : limits.items)}.`)];
  });
  const outputs = tasks
    .filter(({ status }) => status === "regressed")
    .slice(0, Math.min(MOST_OUTPUTS, limits.items))
    .flatMap((task): Block[] => {
      const text = cellIn(card, task, leadArm(card)?.name)?.failure?.output ?? "";
      if (errorLineOf(text) === oneLine(text)) return [];
      return [{ kind: "fold", title: `Output for ${oneLine(task.id, 80)}`, blocks: [output(text, limits)] }];
    });
  const areFew = card.kind === "gate" && tasks.length <= Math.min(limits.sentences ?? 0, limits.items);
  if (areFew && tasks.every(({ status }) => status === "regressed")) {
    return [{ kind: "list", items: tasks.map((task) => regressedWords(card, task)) }, ...outputs];
  }
  return [...withDefinitions(taskTable(card, tasks.slice(0, limits.items))), ...unlisted, ...outputs];
}

function changeOf({ change, previews, verdict }: Scorecard, limits: DisplayLimits): Block[] {
  const edits = (change?.edits ?? []).map((edit) => sentence(edit));
  const deciding = change?.edits.includes("Changes `library`.")
    ? "Only those where just the library changed affect"
    : "They do not affect";
  return [
    ...titled(line`${strong("This change edits the suite.")} The edits apply once it is merged:`, edits, limits),
    ...(previews.length > 0
      ? [
          paragraph(line`${strong("New and edited tasks")}, as this change defines them. ${deciding} the verdict.`),
          previewTable(previews.slice(0, limits.items)),
          ...leftOut(previews.length - limits.items, "task"),
        ]
      : []),
    ...(verdict === "skipped" ? ignoredFiles(change?.ignored ?? [], limits) : []),
  ];
}

function figuresOf(card: Scorecard, limits: DisplayLimits): Block[] {
  if (card.load || !leadArm(card)?.figures.passRate) return [];
  const control = comparisonOf(card, "candidate", "control");
  const lifts = hasManyArms(card) ? [] : liftsOf(card, isPaired(card) ? known([control]) : card.comparisons, limits);
  const passK = isPaired(card) ? null : passKTable(card);
  return known([
    ...withDefinitions(figureTable(card)),
    ...findings.chanceWords(card).map(paragraph),
    passK,
    ...lifts,
    ...[...findings.faultWords(card), ...firedWords(card)].map(paragraph),
  ]);
}

function liftsOf(card: Scorecard, comparisons: ArmComparison[], limits: DisplayLimits): Block[] {
  const listsMoves = card.kind === "run" || card.kind === "table";
  return comparisons
    .slice(0, limits.items)
    .flatMap((each) => [
      ...findings.liftWords(card, each).map(paragraph),
      list(listsMoves ? findings.differenceWords(each) : [], limits),
    ]);
}

function allTasks(card: Scorecard, limits: DisplayLimits): Block[] {
  if (card.bisection) return [versionTable(card)];
  if (
    card.tasks.every(({ cells, replayed }) => !replayed && cells.every(({ trials, errors }) => trials + errors === 0))
  )
    return [];
  const tasks = byUrgency(card);
  const skills = hasSkillGroups(card) ? bySkill(tasks) : [];
  return [
    skillTable(card, skills.slice(0, limits.tasks)),
    ...leftOut(skills.length - limits.tasks, "skill"),
    ...withDefinitions(taskTable(card, tasks.slice(0, limits.tasks), { wide: true })),
    ...leftOut(tasks.length - limits.tasks, "task"),
  ];
}

function breakdownOf(card: Scorecard, limits: DisplayLimits): Block[] {
  const slices = card.spent.trials > 0 ? otherSlices(card) : [];
  return [
    ...titled(["Why these tasks ran live, and were not only replayed:"], whyLiveWords(card), limits),
    ...(hasManyArms(card) ? liftsOf(card, card.comparisons, limits) : []),
    sliceTable(card, slices.slice(0, limits.items)),
    ...leftOut(slices.length - limits.items, "part"),
    ...titled(["Skills and tools, with the number of trials that used each:"], findings.useWords(card), limits),
    ...(card.verdict === "skipped" ? [] : ignoredFiles(card.change?.ignored ?? [], limits)),
  ];
}

function closingOf(card: Scorecard, links: Links): Block[] {
  const { reproduce, reasons } = card;
  const label = unaccepted(reasons).some(isAcceptable) && links.acceptLabel;
  const steps = [
    ...(label ? [line`Intended? Add the label ${code(label)}`] : []),
    ...(isCleanPass(card) ? [] : reportLink(links)),
    ...(reproduce ? [line`Reproduce: ${code(reproduce, 1000)}`] : []),
  ];
  return [{ kind: "small", line: spendingOf(card) }, ...(steps.length > 0 ? [paragraph(joined(steps, " · "))] : [])];
}

function ignoredFiles(files: string[], limits: DisplayLimits): Block[] {
  return files.length > 0 ? [paragraph(line`Changed, but ignored: ${names(files, limits.items)}.`)] : [];
}

function reportLink({ reportUrl }: Links): Line[] {
  return reportUrl ? [[{ link: "Report", url: reportUrl }]] : [];
}

function warning(text: string): Line {
  return line`⚠️ ${sentence(text)}`;
}
