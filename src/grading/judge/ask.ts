import { APICallError, type LanguageModelUsage, NoObjectGeneratedError, Output, RetryError, generateText } from "ai";
import * as z from "zod";
import { priced } from "../../agents/trajectory/prices.ts";
import type { Prices } from "../../agents/trajectory/schema.ts";
import { troubleOf } from "../../agents/trajectory/trouble.ts";
import { InputError, messageOf } from "../../lib/input/errors.ts";
import { excerpt } from "../../lib/text/cut.ts";
import { INSTRUCTIONS, type JudgeQuestion, promptOf } from "./evidence.ts";
import { connect } from "./providers.ts";
import type { JudgeSpec } from "./schema.ts";

export interface JudgeSettings {
  spec: JudgeSpec;
  apiKey?: string;
  prices?: Prices;
}

export interface Judgement {
  /** Null where the judge gave no verdict. `reason` then says what went wrong. */
  holds: boolean | null;
  reason: string;
  costUsd: number | null;
  /** The judge's provider asked for less traffic. */
  throttled?: boolean;
}

const TIMEOUT_MS = 3 * 60_000;
const LONGEST_REASON = 1000;

// The reason comes first, so that the verdict follows from it.
const verdictSchema = z.object({ reason: z.string(), holds: z.boolean() });

// Otherwise the library prints its warnings to standard output, which `--json` owns.
Object.assign(globalThis, { AI_SDK_LOG_WARNINGS: false });

export async function ask(settings: JudgeSettings, question: JudgeQuestion): Promise<Judgement> {
  let usage: LanguageModelUsage | undefined;
  try {
    const result = await generateText({
      model: await connect(settings.spec, settings.apiKey),
      system: INSTRUCTIONS,
      prompt: promptOf(question),
      output: Output.object({ name: "verdict", schema: verdictSchema }),
      maxOutputTokens: 8000,
      timeout: TIMEOUT_MS,
      abortSignal: question.signal,
    });
    usage = result.totalUsage;
    const { holds, reason } = result.output;
    return { holds, reason: excerpt(reason, LONGEST_REASON), costUsd: await costOf(usage, settings) };
  } catch (error) {
    question.signal.throwIfAborted();
    if (NoObjectGeneratedError.isInstance(error)) usage = error.usage;
    const last = RetryError.isInstance(error) ? error.lastError : error;
    // A request that the provider turned down is not charged. One that timed out may be.
    const costUsd = usage ? await costOf(usage, settings) : APICallError.isInstance(last) ? 0 : null;
    return { ...failureOf(last, settings), holds: null, costUsd };
  }
}

function failureOf(last: unknown, { spec, apiKey }: JudgeSettings): Pick<Judgement, "reason" | "throttled"> {
  const said = excerpt(apiKey ? messageOf(last).replaceAll(apiKey, "***") : messageOf(last), LONGEST_REASON);
  if (!APICallError.isInstance(last)) return { reason: `the judge gave no verdict: ${said}` };
  const trouble = troubleOf(last.statusCode, `${last.message} ${last.responseBody ?? ""}`);
  const reason = `the judge ${spec.model} failed${last.statusCode ? ` with status ${last.statusCode}` : ""}: ${said}`;
  if (trouble.kind === "lasting") throw new InputError(`${reason}\n${trouble.advice}`);
  return { reason, throttled: trouble.kind === "passing" && trouble.throttled };
}

async function costOf(usage: LanguageModelUsage, { spec, prices }: JudgeSettings): Promise<number | null> {
  const used = {
    inputTokens: usage.inputTokens ?? null,
    cachedTokens: usage.inputTokenDetails.cacheReadTokens ?? null,
    cacheWriteTokens: usage.inputTokenDetails.cacheWriteTokens,
    outputTokens: usage.outputTokens ?? null,
    costUsd: null,
  };
  return (await priced(used, spec.model, prices)).costUsd;
}
