/** Parts of a change, by their numbers, in rising order. None is the base, and all of them are the whole change. */
export type Subset = readonly number[];

/** A trial's result by each measure: first whether it passed, and then whether each check did. */
export type Marks = readonly boolean[];

/** What is known of the base with some parts applied. */
export interface Observation {
  subset: Subset;
  /** `unseen`: replay showed that the model cannot tell it from the base. */
  state: "built" | "broken" | "unseen";
  trials: Marks[];
}

/** All that the search asks of the world. */
export interface Experiments {
  builds(subset: Subset): Promise<boolean>;
  /** Unset where there is nothing to replay. */
  isUnseen?(subset: Subset): Promise<boolean>;
  /** Runs `count` more live trials, and gives those that had an outcome. */
  run(subset: Subset, count: number): Promise<Marks[]>;
  /** The budget or errors have ended the search. */
  isOver(): boolean;
}

export interface Finding {
  /** `one` part is the cause, `both` of two together, or `either` of two alone. With `none`, the task did not regress. */
  result: "one" | "both" | "either" | "none" | "open";
  cause: Subset;
  /** The probability of that result. Null where it is `open`, or where replay cleared the whole change. */
  confidence: number | null;
  /** The probability that the task regressed at all. */
  regressed: number;
  /** For each part, the probability that it is the cause or a part of it. */
  suspicion: number[];
  /** The place in `Marks` of the measure that fell most clearly. */
  measure: number;
  observations: Observation[];
}

export function without(subset: Subset, parts: Subset): Subset {
  const left = new Set(parts);
  return subset.filter((part) => !left.has(part));
}

export function keyOf(subset: Subset): string {
  return subset.join();
}
