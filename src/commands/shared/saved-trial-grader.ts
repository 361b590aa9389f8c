import pMap from "p-map";
import type { Evidence } from "../../grading/evidence.ts";
import { type Grade, type Rubric, grade } from "../../grading/grade.ts";
import { type Judge, createJudge, judgeSecrets } from "../../grading/judge/index.ts";
import { reportOf } from "../../results/figures.ts";
import type { Suite } from "../../suite/model.ts";
import { type Redact, redactorOf, secretValues } from "../../trial/redact.ts";
import { Interrupted } from "./exit.ts";
import type { CommandContext } from "./options.ts";

/** Applies rubrics to what agents did earlier, with no workspace. */
export interface Grader {
  redact: Redact;
  grade(rubric: Rubric, evidence: SavedEvidence, crashed: boolean): Promise<Grade>;
  /** As many at a time as the suite allows, with progress. */
  each<Item, Result>(items: readonly Item[], work: (item: Item) => Promise<Result>): Promise<Result[]>;
}

export type SavedEvidence = Pick<Evidence, "trajectory" | "figures" | "diff" | "earlier">;

/** The judge's key is asked for only when a check first needs the judge. */
export function openGrader(
  suite: Suite,
  { env, signal, reporter }: CommandContext,
  concurrency = suite.run.concurrency,
): Grader {
  const names = [
    ...Object.values(suite.treatments).flatMap(({ secrets }) => secrets),
    ...(suite.judge ? judgeSecrets(suite.judge) : []),
  ];
  const redact = redactorOf(secretValues(env, names));
  const spec = suite.judge;
  const judge: Judge | undefined = spec && ((question) => createJudge(spec, env, suite.prices)(question));
  return {
    redact,
    grade(rubric, saved, crashed) {
      const evidence: Evidence = { ...saved, judge, redact, signal };
      const trajectory = { ...saved.trajectory, events: [], answer: "", fallback: false };
      const idle = async (): Promise<Evidence> => ({
        ...evidence,
        trajectory,
        figures: reportOf(trajectory),
        diff: "",
      });
      return grade(rubric, evidence, crashed ? { idle } : undefined);
    },
    async each(items, work) {
      let [started, done] = [0, 0];
      const tracked: typeof work = async (item) => {
        started++;
        const result = await work(item);
        reporter.progress({
          done: ++done,
          running: started - done,
          waiting: items.length - started,
          costUsd: null,
          secondsLeft: null,
        });
        return result;
      };
      try {
        return await pMap(items, tracked, { concurrency, signal });
      } catch (error) {
        throw signal.aborted ? new Interrupted("Stopped. Nothing was written.") : error;
      }
    },
  };
}
