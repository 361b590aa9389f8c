import { exactPercent } from "../../../decide/reasons/text.ts";
import { known } from "../../../lib/collections.ts";
import { oneLine } from "../../../lib/text/escape.ts";
import { dollars, duration, plural, shortCommit } from "../../../lib/text/format.ts";
import { armNamed, isImported, labelOf } from "../arms.ts";
import { type Line, code, joined, line } from "../document.ts";
import type { ArmCard, ScorecardData } from "../model.ts";
import { replayWords } from "./replay.ts";

/** The conditions that the figures were measured under. What is unknown is left out. */
export function conditionsOf(card: ScorecardData): { name: string; value: Line }[] {
  const { library, judge, timeoutMs, concurrency, sandbox, startedAt, benchgate, alpha } = card.conditions;
  const limits = known([
    timeoutMs === null ? null : `${duration(timeoutMs / 1000)} per trial`,
    concurrency === null ? null : `${plural(concurrency, "trial")} at a time`,
    card.verdict === null ? null : `false alarms at most ${exactPercent(alpha)} (alpha)`,
  ]);
  const pin = library && code(library.commit ? shortCommit(library.commit) : library.fingerprint);
  const conditions: [string, Line][] = [
    ...card.arms.map((arm): [string, Line] => [labelOf(card, arm.name), armWords(arm)]),
    ["suite version", card.suite.version === null ? [] : [oneLine(card.suite.version, 80)]],
    [
      "library",
      pin ? line`${library.repo ? code(library.repo) : "a folder"} at ${pin}, which each trial starts from` : [],
    ],
    ["judge", judge === null ? [] : [code(judge)]],
    ["limits", limits.length > 0 ? [limits.join(", ")] : []],
    ["sandbox", sandbox ? [sandbox.on ? "on" : "off"] : []],
    ["replay", card.conditions.replayOff ? [`off: ${oneLine(card.conditions.replayOff, 200)}`] : []],
    [isImported(card) ? "imported" : "date", [dateOf(startedAt)]],
    ["benchgate", [oneLine(benchgate, 40)]],
  ];
  return conditions.filter(([, value]) => value.length > 0).map(([name, value]) => ({ name, value }));
}

/** What this run took, and between which commits. */
export function spendingOf(card: ScorecardData): Line {
  const { trials, costUsd, seconds } = card.spent;
  const cost = costUsd === null ? "cost unknown" : `${card.spentIsPartial ? "at least " : ""}${dollars(costUsd)}`;
  const user =
    card.userCostUsd === undefined
      ? ""
      : ` (simulated user: ${card.userCostUsd === null ? "unknown" : dollars(card.userCostUsd)})`;
  const spent = known([plural(trials, "trial"), cost + user, seconds === null ? null : duration(seconds)]).join(", ");
  const commits = known(["baseline", "candidate"].map((name) => sourceOf(armNamed(card, name))));
  const replayed = replayWords(card);
  const words = replayed ? `${replayed}: ${spent}.` : trials === 0 ? "No trials run." : `${spent}.`;
  return [words, commits.length === 2 ? ` ${commits.join(" → ")}` : ""];
}

function armWords(arm: ArmCard): Line {
  const agent = known([arm.agent, arm.agentVersion]).join(" ");
  const source = sourceOf(arm);
  const parts = [
    agent ? line`agent ${code(agent)}` : null,
    arm.model ? line`model ${code(arm.model)}` : null,
    source ? [`at ${source}`] : null,
  ];
  return joined(known(parts), ", ");
}

function sourceOf(arm: ArmCard | undefined): string | null {
  if (arm?.workingTree) return "working tree";
  return arm?.commit ? shortCommit(arm.commit) : null;
}

function dateOf(timestamp: string): string {
  return oneLine(timestamp.replace(/T(\d\d:\d\d).*Z$/, " $1 UTC"), 40);
}
