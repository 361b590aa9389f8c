import { TREND_RUNS } from "./model.ts";

/** For each item, itself and those just before it in its segment, which is what a trend may pool. */
export function rolling<Item>(items: readonly Item[], segmentOf: (item: Item) => number): Item[][] {
  return items.map((item, index) =>
    items.slice(Math.max(0, index + 1 - TREND_RUNS), index + 1).filter((each) => segmentOf(each) === segmentOf(item)),
  );
}
