import type { Prices } from "../../agents/trajectory/schema.ts";
import { InputError } from "../../lib/input/errors.ts";
import type { Judgement } from "./ask.ts";
import type { JudgeQuestion } from "./evidence.ts";
import { judgeSecrets } from "./providers.ts";
import type { JudgeSpec } from "./schema.ts";

export { judgeSecrets };

/** Throws `InputError` for what no retry can fix: a bad key, an unknown model, an empty balance, a refused request. */
export type Judge = (question: JudgeQuestion) => Promise<Judgement>;

export function createJudge(spec: JudgeSpec, env: NodeJS.ProcessEnv, prices?: Prices): Judge {
  const [secret] = judgeSecrets(spec);
  const apiKey = secret === undefined ? undefined : env[secret];
  if (secret !== undefined && !apiKey) {
    throw new InputError(`the judge ${spec.model} needs ${secret}, which is not set. Set it in the environment.`);
  }
  return async (question) => {
    const { ask } = await import("./ask.ts");
    return ask({ spec, apiKey, prices }, question);
  };
}
