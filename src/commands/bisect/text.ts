import { type Subset, keyOf, without } from "../../decide/bisect/model.ts";
import { known } from "../../lib/collections.ts";
import { dollars, duration, fraction, percent, plural } from "../../lib/text/format.ts";
import {
  type Block,
  type Line,
  code,
  joined,
  line,
  paragraph,
  sentence,
  table,
} from "../../report/scorecard/document.ts";
import type { Bisection, Suspect } from "./result.ts";

const MORE = "Add --resume to continue, with";
const STOPS: Record<NonNullable<Bisection["stop"]>, string> = {
  trials: `The limit on live trials was reached. ${MORE} a larger --max-trials.`,
  costUsd: `The suite's \`gate.budget.costUsd\` was spent. ${MORE} a larger budget.`,
  time: "The suite's `gate.budget.time` ran out. Add --resume to continue.",
  errors: "Trials kept ending in errors. Add --resume to continue once they are fixed.",
  builds: "Too many parts of the change do not build without the rest.",
  inseparable: "Testing the remaining parts that build would not narrow it down.",
};

export function describeBisection(found: Bisection): Block[] {
  const { result, cause, suspects, stop, error, warnings } = found;
  return [
    { kind: "heading", line: headlineOf(found), tone: result === "open" ? "warn" : result === "none" ? "good" : "bad" },
    ...(stop ? [paragraph(sentence(STOPS[stop]))] : []),
    ...(error ? [{ kind: "output", text: error } as const] : []),
    ...cause.flatMap((each) => hunkBlocks(each, [])),
    ...suspects.flatMap((each) => hunkBlocks(each, [` (${percent(each.probability)} likely)`])),
    evidenceOf(found),
    ...warnings.map((warning) => paragraph(line`Warning: ${sentence(warning)}`)),
    { kind: "small", line: [spendingOf(found)] },
  ];
}

export function headlineOf({ task, result, cause, confidence, regressed, file }: Bisection): Line {
  const [id, sure] = [code(task), `(${percent(confidence)} sure)`];
  const places = (word: string): Line => joined(cause.map(placeOf), word);
  switch (result) {
    case "one":
      return line`${id} regressed because of ${places("")} ${sure}`;
    case "both":
      return line`${id} regressed because of ${places(" and ")} together. Neither does it alone ${sure}`;
    case "either":
      return line`${id} regressed because of ${places(" and ")}. Each does it alone ${sure}`;
    case "none":
      return confidence === null
        ? line`${id} did not regress: in replay, the model saw no difference. Add --live to test it with live trials`
        : line`${id} did not regress: it does about as well with this change as on the base ${sure}`;
    case "open":
      return file === null
        ? line`No cause was proven for ${id}. The chance that it regressed is ${percent(regressed)}`
        : line`${id} regressed because of ${code(file, Infinity)}, but no hunk was proven`;
  }
}

function placeOf({ file, line: at }: Suspect): Line {
  return [code(at === null ? file : `${file}:${at}`, Infinity)];
}

function hunkBlocks(suspect: Suspect, after: Line): Block[] {
  const { note, diff } = suspect;
  const title = paragraph(line`${placeOf(suspect)}${note === null ? [] : line`: ${code(note, Infinity)}`}${after}`);
  return diff === "" ? [title] : [title, { kind: "diff", text: diff }];
}

/** The versions that a reader can check the answer by. */
function evidenceOf({ hunks, cause, versions, check }: Bisection): Block {
  const all = Array.from({ length: hunks }, (_, hunk) => hunk);
  const pair = (what: Line, parts: Subset): [Line, Subset][] => [
    [line`the base with only ${what}`, parts],
    [line`the change without ${what}`, without(all, parts)],
  ];
  const named: [Line, Subset][] = [
    [["the base"], []],
    [["the whole change"], all],
    ...cause.flatMap((each) => pair(cause.length > 1 ? placeOf(each) : ["this hunk"], [each.hunk])),
    ...(cause.length > 1
      ? pair(
          ["both"],
          cause.map(({ hunk }) => hunk),
        )
      : []),
  ];
  const rows = versions
    .map((version) => ({ ...version, at: named.findIndex(([, subset]) => keyOf(subset) === keyOf(version.hunks)) }))
    .filter(({ at, state, trials }) => at >= 0 && (state !== "built" || trials > 0))
    .sort((a, b) => a.at - b.at)
    .map((version) => [
      named[version.at]![0],
      [
        { built: fraction(version), broken: "does not build or run", unseen: "same as the base, by replay" }[
          version.state
        ],
      ],
    ]);
  return table([{ title: "version" }, { title: check === null ? "passed" : `passed the check "${check}"` }], rows);
}

function spendingOf({ hunks, files, versions, spent }: Bisection): string {
  const broken = versions.filter(({ state }) => state === "broken").length;
  const used = known([
    plural(spent.trials, "live trial"),
    spent.replays > 0 ? plural(spent.replays, "replay") : null,
    broken > 0 ? plural(broken, "failed build") : null,
    spent.costUsd === null ? "cost unknown" : dollars(spent.costUsd),
    duration(spent.seconds),
  ]);
  return `${plural(hunks, "hunk")} in ${plural(files, "file")}: ${used.join(", ")}.`;
}
