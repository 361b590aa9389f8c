import type { Prices } from "../../agents/trajectory/schema.ts";
import { InputError } from "../../lib/input/errors.ts";
import type { JudgeQuestion } from "./evidence.ts";
import { judgeSecrets } from "./providers.ts";
import type { JudgeSpec } from "./schema.ts";
import type { Judgement } from "./verdicts.ts";

export { judgeSecrets };

/** A judge that has never answered is not worth more of the agent's trials than this. */
const MOST_UNANSWERED = 3;

/** Throws `InputError` for what no retry can fix: a bad key, an unknown model, an empty balance, a refused request. */
export type Judge = (question: JudgeQuestion) => Promise<Judgement>;

export function createJudge(spec: JudgeSpec, env: NodeJS.ProcessEnv, prices?: Prices): Judge {
  const [secret] = judgeSecrets(spec);
  const apiKey = secret === undefined ? undefined : env[secret];
  if (secret !== undefined && !apiKey) {
    throw new InputError(`the judge ${spec.model} needs ${secret}, which is not set. Set it in the environment.`);
  }
  let [hasAnswered, unanswered] = [false, 0];
  return async (question) => {
    const { ask } = await import("./ask.ts");
    const judgement = await ask({ spec, apiKey, prices }, question);
    hasAnswered ||= judgement.verdicts.some(({ holds }) => holds !== null);
    if (hasAnswered || ++unanswered < MOST_UNANSWERED) return judgement;
    throw new InputError(
      `${judgement.verdicts[0]?.reason}\nThe judge gave no verdict on any of its first ${MOST_UNANSWERED} trials, ` +
        "so no more are run. Check `judge` in the suite, and that its provider is up.",
    );
  };
}
