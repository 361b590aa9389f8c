import { InputError } from "../../lib/input/errors.ts";
import { suggest } from "../../lib/input/names.ts";
import type { TrialReport } from "../model.ts";
import type { ScoreOptions } from "./model.ts";

export interface Score {
  name: string;
  /** Null where the scorer gave no verdict. */
  value: number | null;
  explanation?: string | null;
}

export interface Scoring {
  /** Undefined for a trial that lacks the deciding score. */
  grade(scores: readonly Score[]): TrialReport | undefined;
  warnings: string[];
}

/** Turns a tool's scores into outcomes. One score decides: the one asked for, else `reward`, else the first. */
export function scoringOf(trials: readonly Score[][], { score, passAt }: ScoreOptions, file: string): Scoring {
  const all = trials.flat();
  const names = [...new Set(all.map((each) => each.name))];
  if (score !== undefined && names.length > 0 && !names.includes(score)) {
    throw new InputError(`there is no score "${score}". ${suggest(score, names)}`, { file });
  }
  const name = score ?? (names.includes("reward") ? "reward" : names[0]);
  const warnings: string[] = [];
  if (score === undefined && names.length > 1) {
    warnings.push(`Of the scores ${names.slice(0, 12).join(", ")}, only ${name} decides. Choose another with --score.`);
  }
  if (passAt === undefined && all.some((each) => each.name === name && ![0, 1, null].includes(each.value))) {
    warnings.push(`Some ${name} scores are neither 0 nor 1. Those under 1 fail; --pass-at sets another threshold.`);
  }
  const values = all.flatMap((each) => (each.name === name && each.value !== null ? [each.value] : []));
  const isShare = values.every((value) => value >= 0 && value <= 1) && values.some((value) => value % 1 !== 0);
  const grade: Scoring["grade"] = (scores) => {
    const found = scores.find((each) => each.name === name);
    if (found?.value == null) return undefined;
    const passes = found.value >= (passAt ?? 1);
    const output = `scored ${found.value}${found.explanation ? `: ${found.explanation.slice(0, 500)}` : ""}`;
    return {
      outcome: passes ? "pass" : "fail",
      ...(isShare && { score: found.value }),
      checks: [{ name: found.name, kind: "score", critical: false, status: passes ? "held" : "failed", output }],
    };
  };
  return { grade, warnings };
}
