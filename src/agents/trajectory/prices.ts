import type { Usage } from "./model.ts";
import type { Prices } from "./schema.ts";

/** What an agent or a judge said that it used. */
export interface Used extends Omit<Usage, "uncachedCostUsd"> {
  /** The part of `inputTokens` that was written to the cache, which some providers charge more for. */
  cacheWriteTokens?: number;
}

/** Dollars per million tokens. */
type Rates = Record<"input" | "cachedInput" | "cacheWrite" | "output", number>;

/** Fills in the costs: the agent's own figure first, then the suite's prices, then the price table. */
export async function priced(used: Used, model: string | null, prices?: Prices): Promise<Usage> {
  const { cacheWriteTokens: written = 0, ...usage } = used;
  const { inputTokens, outputTokens, costUsd } = usage;
  const cached = usage.cachedTokens ?? 0;
  const noCache = cached + written === 0;
  if (costUsd !== null && noCache) return { ...usage, uncachedCostUsd: costUsd };
  if (inputTokens === null || outputTokens === null) return { ...usage, uncachedCostUsd: null };
  const rates = await ratesOf(model, prices);
  if (!rates) return { ...usage, uncachedCostUsd: null };

  const uncached = (inputTokens * rates.input + outputTokens * rates.output) / 1e6;
  const saved = (cached * (rates.input - rates.cachedInput) + written * (rates.input - rates.cacheWrite)) / 1e6;
  const listed = Math.max(0, uncached - saved);
  if (costUsd === null) return { ...usage, costUsd: listed, uncachedCostUsd: uncached };
  // Scaling keeps whatever the agent's own figure knows and the list does not: a discount, a second model.
  return { ...usage, uncachedCostUsd: listed > 0 ? (costUsd * uncached) / listed : costUsd };
}

/** `model` may start with its provider: `anthropic/claude-haiku-5-5`. */
export async function ratesOf(model: string | null, prices: Prices = {}): Promise<Rates | undefined> {
  if (model === null) return undefined;
  const name = [model, model.slice(model.indexOf("/") + 1)].find((each) => Object.hasOwn(prices, each));
  const own = name === undefined ? undefined : prices[name];
  if (own) return { ...own, cachedInput: own.cachedInput ?? own.input, cacheWrite: own.input };
  return lookUp(model);
}

async function lookUp(model: string): Promise<Rates | undefined> {
  const { calcPrice } = await import("@pydantic/genai-prices");
  const slash = model.indexOf("/");
  const name = model.slice(slash + 1);
  const provider = slash < 0 ? {} : { providerId: model.slice(0, slash) };
  // A trial's total is many requests. Priced as one, it would fall in the more expensive tier for long prompts.
  const rate = (usage: Record<string, number>): number | undefined => {
    const price = calcPrice(usage, name, provider) ?? calcPrice(usage, name);
    return price ? price.total_price * 1000 : undefined;
  };
  const input = rate({ input_tokens: 1000 });
  const output = rate({ output_tokens: 1000 });
  if (input === undefined || output === undefined) return undefined;
  return {
    input,
    output,
    cachedInput: rate({ input_tokens: 1000, cache_read_tokens: 1000 }) ?? input,
    cacheWrite: rate({ input_tokens: 1000, cache_write_tokens: 1000 }) ?? input,
  };
}
