import { spentOf } from "../../decide/attempts.ts";
import { MOST_FAILED_BUILDS } from "../../decide/bisect/limits.ts";
import type { Finding, Observation, Subset } from "../../decide/bisect/model.ts";
import { rounded, sum } from "../../decide/stats/sums.ts";
import { known } from "../../lib/collections.ts";
import { withinAny } from "../../lib/input/paths.ts";
import type { Run } from "../../results/model.ts";
import type { Task } from "../../suite/model.ts";
import type { TrialRunner } from "../../trial/runner.ts";
import { diffText } from "../gate/explain/hunks.ts";
import { redactorOfChange } from "../gate/explain/index.ts";
import type { GateSetup } from "../gate/setup.ts";
import type { RealExperiments } from "./experiments.ts";
import type { Part } from "./part.ts";
import type { PartialArms } from "./partial-arms.ts";

export interface Suspect {
  /** Its number in `versions`. */
  hunk: number;
  file: string;
  line: number | null;
  note: string | null;
  diff: string;
  /** That it is the cause, or a part of it. */
  probability: number;
}

/** The base with some hunks applied. */
export interface Version {
  /** Its name in the log. */
  arm: string;
  hunks: Subset;
  state: Observation["state"];
  /** Trials that passed, or that passed `check` where one is named. */
  passed: number;
  trials: number;
}

/** What `--json` prints. */
export interface Bisection extends Pick<Finding, "result" | "confidence" | "regressed"> {
  task: string;
  cause: Suspect[];
  /** Where the result is `open`: the likeliest hunks, and the file that nearly all of the suspicion is on. */
  suspects: Suspect[];
  file: string | null;
  /** Why it is `open`. With `inseparable`, no version that builds could tell more. */
  stop: NonNullable<RealExperiments["stop"]> | "builds" | "inseparable" | null;
  error: string | null;
  /** Set where the task got worse in one check, more clearly than in passing. */
  check: string | null;
  hunks: number;
  files: number;
  versions: Version[];
  spent: { trials: number; replays: number; costUsd: number | null; seconds: number | null };
  warnings: string[];
}

interface Facts {
  setup: GateSetup;
  task: Task;
  parts: Part[];
  arms: PartialArms;
  experiments: RealExperiments;
  run: Run;
  runner: TrialRunner;
}

const MOST_SUSPECTS = 5;
const LEAST_SUSPICION = 0.1;
const IN_ONE_FILE = 0.95;

/** With the place of every hunk, as `file:line`. */
export function bisectionOf(
  finding: Finding,
  { setup, task, parts, arms, experiments, run, runner }: Facts,
): { found: Bisection; places: string[] } {
  const { result, confidence, regressed, suspicion, observations } = finding;
  const ofChange = redactorOfChange(setup, runner.env);
  const redact = (text: string): string => ofChange(runner.redact(text));
  const isWithheld = withinAny(setup.headArm.withheld.filter((path) => path !== setup.headSuite.path));
  const suspectOf = (hunk: number): Suspect => {
    const { file, line = null, note, removed, added } = parts[hunk]!;
    const diff = isWithheld(file) ? "" : diffText({ removed: removed.map(redact), added: added.map(redact) });
    return {
      hunk,
      file: redact(file),
      line,
      note: note === undefined ? null : redact(note),
      diff,
      probability: rounded(suspicion[hunk]!),
    };
  };
  const isOpen = result === "open";
  const ranked = isOpen ? [...parts.keys()].sort((a, b) => suspicion[b]! - suspicion[a]!) : [];
  const elsewhere = (file: string): number => sum(suspicion.filter((_, hunk) => parts[hunk]!.file !== file));
  const file = parts[ranked[0] ?? -1]?.file;
  const failedBuilds = observations.filter(({ state }) => state === "broken").length;
  const stop = isOpen ? (experiments.stop ?? (failedBuilds >= MOST_FAILED_BUILDS ? "builds" : "inseparable")) : null;
  // A holdout task's checks and errors are not shown.
  const measure = task.holdout || result === "none" ? 0 : finding.measure;
  const check = run.trials.find(({ checks }) => checks?.[measure - 1])?.checks?.[measure - 1]?.name;
  const error =
    stop === "errors" && !task.holdout ? run.trials.findLast(({ outcome }) => outcome === "error")?.cause : null;
  const found: Bisection = {
    task: task.id,
    result,
    confidence: confidence && rounded(confidence),
    regressed: rounded(regressed),
    cause: finding.cause.map(suspectOf),
    suspects: ranked
      .filter((hunk) => suspicion[hunk]! >= LEAST_SUSPICION)
      .slice(0, MOST_SUSPECTS)
      .map(suspectOf),
    file: file !== undefined && regressed - elsewhere(file) >= IN_ONE_FILE ? redact(file) : null,
    stop,
    error: error ?? null,
    check: check === undefined ? null : redact(check),
    hunks: parts.length,
    files: new Set(parts.map((part) => part.file)).size,
    versions: observations.map(({ subset, state, trials }) => ({
      arm: arms.nameOf(subset),
      hunks: subset,
      state,
      passed: trials.filter((marks) => marks[measure]).length,
      trials: trials.length,
    })),
    spent: { ...spentOf(run.trials), replays: experiments.replays, seconds: run.ending.seconds },
    warnings: [
      ...setup.warnings,
      ...(setup.inNewLibrary.includes(task.id) ? [NEW_START] : []),
      ...(task.holdout && finding.measure > 0 && result !== "none" ? [BY_CHECK] : []),
    ],
  };
  return { found, places: parts.map((part) => redact(known([part.file, part.line]).join(":"))) };
}

const NEW_START =
  "The change also edits the library or this task's files. Those edits were not tested: every trial had the base's.";
const BY_CHECK = "The task got worse in one of its checks. It is a holdout task, so the counts are of whole trials.";
