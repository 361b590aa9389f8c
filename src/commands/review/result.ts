import { type Estimate, wilson } from "../../decide/stats/intervals.ts";
import type { Mark, MarkedSheet } from "./sheet.ts";

export interface ReviewResult {
  format: 1;
  marked: number;
  unmarked: number;
  /** Null where it is unlimited. */
  population: number | null;
  confidence: number;
  /** Of the trials that were graded a pass, the share marked correct. */
  precision: Estimate | null;
  /** Of all trials, the share marked correct. Null, as is `agreement`, where the sheet has only passes. */
  correct: Estimate | null;
  /** The share where the outcome, and where the judge alone, says what the mark says. */
  agreement: Estimate | null;
  judgeAgreement: Estimate | null;
  /** Of the trials marked wrong, the share that failed; and of those marked correct. */
  caught: Estimate | null;
  wronglyFailed: Estimate | null;
  /** The same by the judge's checks alone, among the trials that it graded. */
  judgeCaught: Estimate | null;
  judgeWronglyFailed: Estimate | null;
  /** Lines of a table of labels that match no graded trial. */
  unmatched: number[];
  disagreements: Disagreement[];
}

export interface Disagreement {
  line: number;
  task: string;
  /** `judge`, or `checks` where only the other checks differ from the mark. */
  by: "judge" | "checks";
  correct: boolean;
  note: string;
  /** The grader's reason, where the run was given. */
  reason: string | null;
}

export function reviewResult(
  sheet: MarkedSheet,
  confidence: number,
  reasonOf: (mark: Mark) => string | null,
): ReviewResult {
  const { population } = sheet;
  const marks = sheet.marks.filter((mark) => mark.correct !== null);
  // The share of the variance that is left, when this much of the population has been seen.
  const unseen = marks.length >= population ? 0 : 1 - (marks.length - 1) / (population - 1);
  const share = (among: Mark[], counts: (mark: Mark) => boolean): Estimate | null => {
    if (among.length === 0) return null;
    const value = among.filter(counts).length / among.length;
    const trials = among.length / unseen;
    const interval =
      unseen === 0 ? { low: value, high: value } : wilson({ passed: value * trials, trials }, confidence);
    return { value, ...interval, n: among.length };
  };
  const isCorrect = (mark: Mark): boolean => mark.correct === true;
  const judgeDiffers = (mark: Mark): boolean => mark.judged !== null && mark.judged !== mark.correct;
  const [passes, judged] = [marks.filter((mark) => mark.passed), marks.filter((mark) => mark.judged !== null)];
  const ofAll = sheet.passesOnly ? [] : marks;
  const [good, bad] = [ofAll.filter(isCorrect), ofAll.filter((mark) => !isCorrect(mark))];
  const failed = (among: Mark[]): Estimate | null => share(among, (mark) => !mark.passed);
  const judgeFailed = (among: Mark[]): Estimate | null =>
    share(
      among.filter((mark) => mark.judged !== null),
      (mark) => !mark.judged,
    );
  return {
    format: 1,
    marked: marks.length,
    unmarked: sheet.marks.length - marks.length,
    population: Number.isFinite(population) ? population : null,
    confidence,
    precision: share(passes, isCorrect),
    correct: share(ofAll, isCorrect),
    agreement: share(ofAll, (mark) => mark.passed === mark.correct),
    judgeAgreement: share(judged, (mark) => !judgeDiffers(mark)),
    caught: failed(bad),
    wronglyFailed: failed(good),
    judgeCaught: judgeFailed(bad),
    judgeWronglyFailed: judgeFailed(good),
    unmatched: sheet.unmatched ?? [],
    disagreements: marks
      .filter((mark) => judgeDiffers(mark) || mark.passed !== mark.correct)
      .map((mark) => ({
        line: mark.line,
        task: mark.task,
        by: judgeDiffers(mark) ? "judge" : "checks",
        correct: isCorrect(mark),
        note: mark.note,
        reason: reasonOf(mark),
      })),
  };
}
