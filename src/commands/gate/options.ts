import type { Shard } from "../../decide/plans/shard.ts";
import type { TrialOptions } from "../shared/options.ts";

export interface GateOptions extends TrialOptions {
  base: string;
  /** Unset for the working tree. */
  head?: string;
  /** Treatments for the arms, where they are not the suite's gated one. */
  baseline?: string;
  candidate?: string;
  suiteFrom?: "base" | "head";
  /** Only screen this share of the tasks. */
  shard?: Shard;
  /** The output folders of every shard, to join and confirm. */
  merge?: string[];
}
