import { join } from "node:path";
import { stringify } from "yaml";
import { readDetail } from "../../src/results/transcript.ts";
import { repository } from "./cli.ts";
import type { Files } from "./folders.ts";

/** One trial of each task. */
export const RUN = ["run", "suite.yaml", "--trials", "1"];

interface Parts {
  treatment: object;
  rubric?: object[];
  files?: Files;
  run?: object;
  [key: string]: unknown;
}

/** A repository whose suite has one treatment and one task, and retries nothing. */
export function oneTask({ treatment, rubric = [{ run: "true" }], files, run, ...rest }: Parts) {
  const tasks = [{ id: "job", prompt: "Do the job.", rubric }];
  const suite = { name: "one", treatments: { current: treatment }, tasks, run: { retries: 0, ...run }, ...rest };
  return repository({ "suite.yaml": stringify(suite), ...files });
}

export function detailOf(repo: { dir: string }, trial: { detail?: string }) {
  const { trajectory, diff } = readDetail(join(repo.dir, ".benchgate/out"), trial);
  return { trajectory: trajectory!, diff: diff ?? "" };
}
