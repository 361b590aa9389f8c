import { APICallError, type LanguageModelUsage, NoObjectGeneratedError, Output, RetryError, generateText } from "ai";
import pMap from "p-map";
import { priced } from "../../agents/trajectory/prices.ts";
import type { Prices } from "../../agents/trajectory/schema.ts";
import { troubleOf } from "../../agents/trajectory/trouble.ts";
import { sumIfKnown } from "../../decide/stats/sums.ts";
import { InputError, messageOf } from "../../lib/input/errors.ts";
import { retryWhile } from "../../lib/process/retry.ts";
import { excerpt } from "../../lib/text/cut.ts";
import { INSTRUCTIONS, type JudgeQuestion, promptOf } from "./evidence.ts";
import { connect } from "./providers.ts";
import { rereadForCritical } from "./reread.ts";
import type { JudgeSpec } from "./schema.ts";
import { type Judgement, type Verdict, replySchemaOf, verdictsIn } from "./verdicts.ts";

export interface JudgeSettings {
  spec: JudgeSpec;
  apiKey?: string;
  prices?: Prices;
}

type Reply = Pick<Judgement, "costUsd"> & ({ verdicts: Verdict[] } | Failure);

interface Failure {
  cause: "unreadable" | "too-long" | "throttled" | "other";
  reason: string;
}

const TIMEOUT_MS = 3 * 60_000;
const LONGEST_REASON = 1000;
/** Characters of evidence, about 50,000 tokens. */
const ROOM = 170_000;
/** Each of these tries is up to three requests, where the provider is down or busy. */
const RETRIES = 2;
const TOO_LONG = /too[_ ](long|large)|context[_ ](length|window|size)|maximum (context|number of tokens)|token count/i;
const REQUEST_TIMEOUT = 408;
const CONFLICT = 409;

// Otherwise the library prints its warnings to standard output, which `--json` owns.
Object.assign(globalThis, { AI_SDK_LOG_WARNINGS: false });

/** Asks about all the criteria at once, and again where that gives no verdict: a question costs less than a trial. */
export async function ask(settings: JudgeSettings, question: JudgeQuestion): Promise<Judgement> {
  const { criteria, signal } = question;
  const costs: (number | null)[] = [];
  let room = ROOM;
  const attempt = async (): Promise<Reply> => {
    const reply = await askOnce(settings, question, room);
    costs.push(reply.costUsd);
    if ("cause" in reply && reply.cause === "too-long") room = Math.min(room, promptOf(question, room).length) / 3;
    return reply;
  };
  // A small model may not manage a reply about several criteria.
  const needsSplitting = (reply: Reply): boolean =>
    criteria.length > 1 && "cause" in reply && reply.cause === "unreadable";
  const reply = await retryWhile((each) => "cause" in each && !needsSplitting(each), attempt, {
    retries: RETRIES,
    signal,
  });
  if ("verdicts" in reply) {
    const judgement = { verdicts: reply.verdicts, costUsd: sumIfKnown(costs) };
    return rereadForCritical(question, judgement, room, (part) => ask(settings, part));
  }
  if (!needsSplitting(reply)) {
    const verdicts = criteria.map(() => ({ holds: null, reason: reply.reason }));
    return { verdicts, costUsd: sumIfKnown(costs), throttled: reply.cause === "throttled" };
  }
  const askAbout = (criterion: string, index: number): Promise<Judgement> =>
    ask(settings, { ...question, criteria: [criterion], critical: question.critical?.includes(index) ? [0] : [] });
  const singly = await pMap(criteria, askAbout, { concurrency: 1 });
  return {
    verdicts: singly.flatMap(({ verdicts }) => verdicts),
    costUsd: sumIfKnown([...costs, ...singly.map(({ costUsd }) => costUsd)]),
    throttled: singly.some(({ throttled }) => throttled),
  };
}

async function askOnce(settings: JudgeSettings, question: JudgeQuestion, room: number): Promise<Reply> {
  const read = async (text: string, usage: LanguageModelUsage | undefined): Promise<Reply> => {
    const costUsd = usage ? await costOfUsage(usage, settings) : null;
    const verdicts = verdictsIn(text, question.criteria);
    if (verdicts) return { verdicts, costUsd };
    const reason = `the judge gave no verdict. It replied: ${excerpt(text.trim(), LONGEST_REASON) || "nothing"}`;
    return { cause: "unreadable", reason, costUsd };
  };
  try {
    const { text, totalUsage } = await generateText({
      model: await connect(settings.spec, settings.apiKey),
      system: INSTRUCTIONS,
      prompt: promptOf(question, room),
      output: Output.object({ name: "verdict", schema: replySchemaOf(question.criteria) }),
      maxOutputTokens: 8000,
      timeout: TIMEOUT_MS,
      abortSignal: question.signal,
    });
    return await read(text, totalUsage);
  } catch (error) {
    question.signal.throwIfAborted();
    if (NoObjectGeneratedError.isInstance(error)) return read(error.text ?? "", error.usage);
    const last = RetryError.isInstance(error) ? error.lastError : error;
    // A request that the provider turned down is not charged. One that timed out may be.
    return { ...failureOf(last, settings), costUsd: APICallError.isInstance(last) ? 0 : null };
  }
}

function failureOf(last: unknown, { spec, apiKey }: JudgeSettings): Failure {
  const said = excerpt(apiKey ? messageOf(last).replaceAll(apiKey, "***") : messageOf(last), LONGEST_REASON);
  if (!APICallError.isInstance(last)) return { cause: "other", reason: `the judge gave no verdict: ${said}` };
  const { statusCode: status = 0 } = last;
  const message = `${last.message} ${last.responseBody ?? ""}`;
  const trouble = troubleOf(last.statusCode, message);
  const reason = `the judge ${spec.model} failed${status ? ` with status ${status}` : ""}: ${said}`;
  if (trouble.kind === "lasting") throw new InputError(`${reason}\n${trouble.advice}`);
  if (trouble.kind === "passing" && trouble.throttled) return { cause: "throttled", reason };
  if (status === 413 || TOO_LONG.test(message)) return { cause: "too-long", reason };
  // A content filter turns down one trial's evidence. Any other refusal is of how the judge is asked, and will recur.
  const isRefusal = status >= 400 && status < 500 && status !== REQUEST_TIMEOUT && status !== CONFLICT;
  if (isRefusal && trouble.kind !== "agent") {
    throw new InputError(`${reason}\nCheck \`judge\` in the suite: its model must offer structured output.`);
  }
  return { cause: "other", reason };
}

export async function costOfUsage(usage: LanguageModelUsage, { spec, prices }: JudgeSettings): Promise<number | null> {
  const used = {
    inputTokens: usage.inputTokens ?? null,
    cachedTokens: usage.inputTokenDetails.cacheReadTokens ?? null,
    cacheWriteTokens: usage.inputTokenDetails.cacheWriteTokens,
    outputTokens: usage.outputTokens ?? null,
    costUsd: null,
  };
  return (await priced(used, spec.model, prices)).costUsd;
}
