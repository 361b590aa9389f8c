import { judgeSecrets } from "../grading/judge/index.ts";
import { InputError } from "../lib/input/errors.ts";
import type { Suite, Task, Treatment } from "./model.ts";

/** Its own class, so that the Action can tell a fork why it has none. */
export class MissingSecrets extends InputError {
  constructor(readonly names: string[]) {
    const [verb, them] = names.length === 1 ? ["is", "it"] : ["are", "them"];
    super(
      `${names.join(", ")} ${verb} not set, and the suite needs ${them}. Export ${them}, or in a workflow add ${them} under the step's \`env\`.`,
    );
  }
}

/** The variables that these treatments and the suite's judge need. */
export function secretsOf(suite: Suite, treatments: Treatment[]): string[] {
  const judge = suite.judge && isJudged(suite) ? judgeSecrets(suite.judge) : [];
  return [...new Set([...treatments.flatMap(({ secrets }) => secrets), ...judge])];
}

export function isJudged({ tasks }: Suite): boolean {
  return tasks.some(needsJudge);
}

/** The judge's provider also plays the `user`. */
export function needsJudge({ rubric, user }: Task): boolean {
  return user !== undefined || rubric.some((check) => "judge" in check);
}

export function unsetIn(env: NodeJS.ProcessEnv, names: string[]): string[] {
  return names.filter((name) => !env[name]);
}
