import { calcPrice } from "@pydantic/genai-prices";
import { priced } from "../agents/trajectory/prices.ts";
import type { Prices } from "../agents/trajectory/schema.ts";
import type { Tokens } from "./protocols/protocol.ts";

export interface Cost {
  costUsd: number;
  uncachedCostUsd: number;
}

/**
 * What one request cost: by the suite's prices, else as the provider stated, else by the price table. `models` are the
 * names in the request and in the reply. Undefined is unknown.
 */
export async function costOf(tokens: Tokens, models: string[], prices: Prices = {}): Promise<Cost | undefined> {
  const { input, cached, written, output, costUsd: stated } = tokens;
  const own = Object.keys(prices).find((name) => models.some((model) => name === model || name.endsWith(`/${model}`)));
  if (own !== undefined || stated !== undefined) {
    const used = { inputTokens: input, cachedTokens: cached, cacheWriteTokens: written, outputTokens: output };
    const usage = await priced(
      { ...used, costUsd: own === undefined ? stated! : null },
      own ?? models[0] ?? null,
      prices,
    );
    return { costUsd: usage.costUsd!, uncachedCostUsd: usage.uncachedCostUsd ?? usage.costUsd! };
  }
  const plain = { input_tokens: input, output_tokens: output, web_searches: tokens.webSearches || undefined };
  const cache = {
    cache_read_tokens: Math.min(cached, input),
    cache_write_tokens: written,
    cache_write_1h_tokens: tokens.writtenForAnHour || undefined,
  };
  for (const model of models.toReversed()) {
    const name = model.slice(model.indexOf("/") + 1);
    const uncached = calcPrice(plain, name)?.total_price;
    if (uncached === undefined) continue;
    const costUsd = cached + written === 0 ? uncached : calcPrice({ ...plain, ...cache }, name)!.total_price;
    return { costUsd, uncachedCostUsd: uncached };
  }
  return undefined;
}
