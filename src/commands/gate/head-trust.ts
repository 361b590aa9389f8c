import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Snapshot } from "../../git/snapshot.ts";
import { judgeSecrets } from "../../grading/judge/index.ts";
import { isWithin } from "../../lib/input/paths.ts";
import type { Suite } from "../../suite/model.ts";
import { needsJudge } from "../../suite/secrets.ts";

// How far the head's own suite is followed, given that the change under test wrote it.

/**
 * Naming a folder as `hidden` takes it out of the source, so a change could hide its own code that way. It may only
 * take out what it adds beside the suite, and new evals.
 */
export function mayWithhold(base: Snapshot, suite: Suite, head: Suite): (path: string) => boolean {
  const files = [...base.files.keys()];
  const isNew = (path: string): boolean => !files.some((file) => isWithin(path, file));
  const homes = [posix.dirname(suite.path), ...[posix.dirname(head.path)].filter(isNew)];
  const caseFiles = new Set(head.tasks.map(({ place }) => place.file));
  const isEval = (path: string): boolean => /(^|\/)evals(\/|$)/.test(path) || caseFiles.has(path);
  return (path) => path === head.path || ((isEval(path) || homes.some((home) => isWithin(home, path))) && isNew(path));
}

/**
 * The head's suite with the base's secrets and readable paths. A judge that would send a key somewhere new is left out, with its tasks,
 * unless the candidate is `given` that key anyway.
 */
export function withTrustedKeys(suite: Suite, head: Suite, given: string[]): Suite {
  const route = ({ judge }: Suite): unknown => judge && [judge.model.split("/")[0], judge.baseUrl, judgeSecrets(judge)];
  const isSafe = !head.judge || judgeSecrets(head.judge).every((name) => given.includes(name));
  const trusted = { ...head, treatments: suite.treatments, run: { ...head.run, readable: suite.run.readable } };
  if (isSafe || isDeepStrictEqual(route(suite), route(head))) return trusted;
  return { ...trusted, judge: undefined, tasks: head.tasks.filter((task) => !needsJudge(task)) };
}
