import { rounded } from "../../decide/stats/sums.ts";
import { recordOf } from "../../lib/collections.ts";
import { jsonText } from "../../lib/text/escape.ts";
import type { Run, TrialRecord } from "../../results/model.ts";
import { readDetail } from "../../results/transcript.ts";
import { trialNumber } from "../../results/trial-number.ts";
import type { Scorecard } from "../scorecard/model.ts";
import { renderTerminal } from "../scorecard/terminal.ts";
import type { TrialChecks, ReportData, Transcript, TrialRow } from "./model.ts";
import { renderPage } from "./page.ts";
import { shown, transcriptOf } from "./transcript.ts";
import { byDisplayPriority, examplePairs } from "./trial-selection.ts";

/** `report.html`: the prebuilt page, joined with this run's data. */
export function renderReport(run: Run, card: Scorecard): Buffer {
  return renderPage({
    title: card.headline,
    bundle: "report",
    data: { ...reportData(run, card) },
    fallback: renderTerminal(card, { color: false, width: 120 }),
  });
}

/** These keep the file quick to write and to open, however large the run. */
const LIMITS = {
  rows: 20_000,
  transcripts: 500,
  promptBytes: 1e6,
  gradeBytes: 3e6,
  transcriptBytes: 6e6,
  withRestBytes: 9e6,
};
const ROW_FIGURES = ["tokens", "costUsd", "seconds", "steps", "friction"] as const;
const LONGEST = { prompt: 8000, output: 2000 };

function reportData(run: Run, card: Scorecard): ReportData {
  const pairs = examplePairs(card, run.trials);
  const trials = byDisplayPriority(card, run.trials, pairs).slice(0, LIMITS.rows);
  const positions = new Map(trials.map((trial, position) => [trial, position]));
  const grades = pack(trials, LIMITS.gradeBytes, Infinity, isGraded, gradeOf);
  const transcripts = transcriptsOf(run, trials, card);
  const promptLimit = Math.min(LONGEST.prompt, Math.floor(LIMITS.promptBytes / card.tasks.length));

  return {
    overview: {
      card,
      isPublic: "isPublic" in run,

      leftOut: { rows: run.trials.length - trials.length, checks: grades.leftOut, transcripts: transcripts.leftOut },
    },
    trials: trials.map(rowOf),
    prompts: run.header.tasks.map(({ prompt }) => (prompt === undefined ? null : shown(prompt, promptLimit))),
    grades: grades.kept,
    transcripts: transcripts.kept,
    contrasts: pairs.flatMap(({ fail, pass }) => {
      const position = positions.get(fail);
      return position === undefined
        ? []
        : { task: fail.task, fail: position, pass: (pass && positions.get(pass)) ?? null };
    }),
  };
}

interface Packed<Part> {
  kept: (Part | null)[];
  leftOut: number;
}

function transcriptsOf({ dir }: Run, trials: TrialRecord[], card: Scorecard): Packed<Transcript> {
  if (dir === undefined) return { kept: [], leftOut: 0 };
  const read = (trial: TrialRecord): Transcript => transcriptOf(readDetail(dir, trial), card.change?.files ?? []);
  // Thousands of tasks or trials make the rest large, and transcripts are dropped first.
  const rest = 1000 * card.tasks.length + 300 * trials.length;
  const bytes = Math.min(LIMITS.transcriptBytes, Math.max(1e6, LIMITS.withRestBytes - rest));
  return pack(trials, bytes, LIMITS.transcripts, ({ detail }) => detail !== undefined, read);
}

/** Makes a part for each trial that has one, in order, until the size limit is reached. Later ones are never read. */
function pack<Part>(
  trials: TrialRecord[],
  bytes: number,
  most: number,
  has: (trial: TrialRecord) => boolean,
  partOf: (trial: TrialRecord) => Part,
): Packed<Part> {
  const packed: Packed<Part> = { kept: [], leftOut: 0 };
  const left = { bytes, parts: most };
  for (const [position, trial] of trials.entries()) {
    if (!has(trial)) continue;
    if (left.bytes <= 0 || left.parts === 0) {
      packed.leftOut++;
      continue;
    }
    const part = partOf(trial);
    while (packed.kept.length < position) packed.kept.push(null);
    packed.kept.push(part);
    left.bytes -= Buffer.byteLength(jsonText(part));
    left.parts--;
  }
  return packed;
}

function isGraded({ checks, cause }: TrialRecord): boolean {
  return Boolean(checks?.length || cause);
}

function gradeOf({ checks = [], cause }: TrialRecord): TrialChecks {
  return {
    cause: cause && shown(cause, LONGEST.output),
    checks: checks.map((check) => ({ ...check, output: shown(check.output, LONGEST.output) })),
  };
}

function rowOf(trial: TrialRecord): TrialRow {
  const { task, arm, phase, index, attempt, outcome, detail } = trial;
  const figures = recordOf(ROW_FIGURES, (name) => (trial[name] == null ? undefined : rounded(trial[name])));
  const key = { task, arm, phase, index, number: trialNumber(trial), attempt };
  return { ...key, outcome, ...figures, fallback: trial.fallback ?? undefined, detail };
}
