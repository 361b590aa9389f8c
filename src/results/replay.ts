import * as z from "zod";
import type { TrialResult } from "../decide/model.ts";
import { differenceSchema } from "../gateway/replay/difference-schema.ts";
import { openObject } from "../lib/input/open-object.ts";

/** The result of replaying a task's recordings. With any but `cleared`, it runs live. */
export const REPLAY_RESULTS = [
  "cleared",
  /** The model would have seen the change. */
  "diverged",
  /** It would not, and a check now fails. */
  "broke",
  /** It would not, and something else differs. */
  "other",
  /** They do not replay even on the code that they were recorded on. */
  "varies",
  /** They were recorded on an older commit than the base, and the base itself differs from them. */
  "outdated",
  /** They replay unchanged, but `record` needs live trials anyway. */
  "upkeep",
  "missing",
  "damaged",
  "old",
  "too-few",
  "too-large",
] as const;

export const taskReplaySchema = openObject({
  result: z.enum(REPLAY_RESULTS),
  /** How many were run, in either arm. None of them is a trial. */
  replays: z.int().min(0),
  /** The recordings were those of an earlier push of the change. `difference` is still that from the base. */
  earlierPush: z.boolean().optional(),
  difference: differenceSchema.optional(),
  /** For `broke`, `other` and `varies`, where no text differed. */
  cause: z.string().optional(),
  /** For `cleared`: what its live trials would have cost at least, and its replays' outcomes and figures. */
  savedUsd: z.number().nullable().optional(),
  outcomes: z.array(openObject({ outcome: z.enum(["pass", "fail", "error"]) }) as z.ZodType<TrialResult>).optional(),
});

export type TaskReplay = z.output<typeof taskReplaySchema>;
