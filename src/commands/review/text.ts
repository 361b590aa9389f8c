import { quote } from "shlex";
import type { Estimate } from "../../decide/stats/intervals.ts";
import { rounded } from "../../decide/stats/sums.ts";
import { oneLine } from "../../lib/text/escape.ts";
import { percent, plural, range, whole } from "../../lib/text/format.ts";
import { type Block, type Line, code, line, paragraph, table } from "../../report/scorecard/document.ts";
import type { Disagreement, ReviewResult } from "./result.ts";
import type { Accuracy, Drawn } from "./sample.ts";

const MOST_SHOWN = 20;
const tenths = (share: number | null | undefined): string => percent(share, 1);

export function sizeBlocks(needed: number, accuracy: Accuracy): Block[] {
  return [paragraph([`A margin of ${accuracyText(accuracy)} takes ${plural(needed, "trial")}.`])];
}

export function drawnBlocks({ sheet, needed, drawn, trials }: Drawn, accuracy: Accuracy): Block[] {
  const enough =
    drawn < needed
      ? `too few: ${accuracyText(accuracy)} takes ${whole(needed)}`
      : `enough for ${accuracyText(accuracy)}`;
  return [
    paragraph([`Drew ${whole(drawn)} of ${plural(trials, "trial")}, ${enough}.`]),
    paragraph(line`Write yes or no under ${code("correct")} in ${code(sheet, Infinity)}, then run:`),
    paragraph([code(`benchgate review --marked ${quote(sheet)}`, Infinity)]),
  ];
}

export function reviewBlocks(result: ReviewResult): Block[] {
  const { precision, marked, unmarked, unmatched, population, disagreements } = result;
  const headline = headlineOf(result);
  const figures: [string, Estimate | null][] = [
    ["bad answers caught", result.caught],
    ["good answers wrongly failed", result.wronglyFailed],
    ["bad answers caught by the judge alone", result.judgeCaught],
    ["good answers wrongly failed by the judge alone", result.judgeWronglyFailed],
    ["passes marked correct (precision)", precision],
    ["all trials marked correct", result.correct],
    ["the outcome agrees with the mark", result.agreement],
    ["the judge agrees with the mark", result.judgeAgreement],
  ];
  const more = disagreements.length - MOST_SHOWN;
  return [
    { kind: "heading", tone: "neutral", line: [headline] },
    paragraph([
      `${plural(marked, "trial")} marked${population === null ? "" : `, out of ${whole(population)}`}.`,
      unmarked > 0
        ? ` ${plural(unmarked, "row")} not marked yet: skipping the hard ones would make these figures look too good.`
        : "",
      unmatched.length > 0
        ? ` ${plural(unmatched.length, "label")} matched no graded trial, such as line ${unmatched[0]}.`
        : "",
    ]),
    table(
      [
        { title: "" },
        { title: "share", numeric: true },
        { title: `${percent(result.confidence)} interval` },
        { title: "of", numeric: true },
      ],
      figures.flatMap(([name, each]) =>
        each ? [[[name], [tenths(each.value)], [range(each, tenths)], [whole(each.n)]]] : [],
      ),
    ),
    paragraph([
      disagreements.length === 0
        ? "The grades agree with every mark."
        : `${plural(disagreements.length, "disagreement")}:`,
    ]),
    { kind: "list", items: disagreements.slice(0, MOST_SHOWN).map(disagreementLine) },
    ...(more > 0 ? [paragraph([`${whole(more)} more are in the output of --json.`])] : []),
  ];
}

/** Agreement is not the headline: where few answers are bad, a judge that passes them all agrees nearly always. */
function headlineOf({ caught, wronglyFailed, precision }: ReviewResult): string {
  const shown = (share: Estimate): string => `${tenths(share.value)} (${range(share, tenths)})`;
  if (!caught && !wronglyFailed) {
    return precision ? `Precision ${shown(precision)}` : "No marked trial was graded a pass, so precision is unknown";
  }
  return [
    caught ? `Caught ${shown(caught)} of bad answers` : "No answer is marked bad, so the share caught is unknown",
    ...(wronglyFailed ? [`wrongly failed ${shown(wronglyFailed)} of good ones`] : []),
  ].join("; ");
}

function disagreementLine({ line: at, task, by, correct, note, reason }: Disagreement): Line {
  const said = `the ${by} ${correct ? "failed" : "passed"} it${reason ? ` ("${oneLine(reason, 200)}")` : ""}`;
  const marked = `marked ${correct ? "correct" : "wrong"}${note ? ` ("${oneLine(note, 200)}")` : ""}`;
  return line`Line ${at} of the file, ${code(task)}: ${said}; ${marked}`;
}

function accuracyText({ margin, confidence }: Accuracy): string {
  return `±${rounded(margin * 100)}% at ${rounded(confidence * 100)}% confidence`;
}
