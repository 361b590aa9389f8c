import * as z from "zod";
import { FIGURES } from "../decide/metrics.ts";
import { storedCheckNameSchema } from "../grading/result.ts";
import { recordOf } from "../lib/collections.ts";

/** Raised only for a change that an older release would misread. Readers ignore keys that they do not know. */
export const STORE_FORMAT = 1;

/** The commit's time, the run's start and a hash. Ids sort from the oldest run to the newest. */
export const RUN_ID = /\d{8}T\d{9}Z-\d{8}T\d{9}Z-[0-9a-f]{12}/;

const runId = z.string().regex(new RegExp(`^${RUN_ID.source}$`));
const time = z.iso.datetime();
const label = z.string().nullable().default(null);
const names = z.array(z.string()).default([]);
const rate = z.number().min(0).max(1);
const figure = z.number().min(0).nullable().default(null);

const counts = z
  .object({ passed: z.int().min(0), trials: z.int().min(0).max(1e9) })
  .refine(({ passed, trials }) => passed <= trials, "expected no more passes than trials");

const meansSchema = z.object(recordOf(FIGURES, () => figure));

const breakSchema = z.object({
  /** The run that found it, and the newest one that was stored by then. */
  foundBy: runId,
  after: runId,
  commit: label,
  at: time,
  was: counts,
  /** The arm's fingerprint had not changed, so the cause lies outside the repository. */
  drift: z.boolean(),
});

const taskSchema = z.object({
  id: z.string(),
  fingerprint: label,
  holdout: z.boolean().default(false),
  /** Trials that were planned before any outcome was seen. Pass rates are computed from these. */
  planned: counts,
  /** Follow-up trials, run because the planned ones did not fit the stored rate. */
  extra: counts,
  /** What joins the window: the planned trials, or after a change those that were run once it was known. */
  kept: counts,
  /** The run at which the task last changed. Only trials with the same value share a window. */
  since: runId.nullable().default(null),
  broken: breakSchema.nullable().default(null),
  /** Replay cleared it, so it needed no trial. */
  replayed: z.boolean().optional(),
  /** For one kept trial. */
  means: meansSchema,
  breached: z.array(storedCheckNameSchema).default([]),
  /** Null where the agent does not report it. */
  used: z.object({ tools: names, skills: names }).nullable().default(null),
});

const armSchema = z.object({
  treatment: z.string(),
  fingerprint: label,
  agent: label,
  agentVersion: label,
  model: label,
  /** What the treatment offered. Tools are those of its MCP servers, as `server.tool`. */
  skills: names,
  mcpServers: names,
  tools: names,
  tasks: z.array(taskSchema),
});

const stretchSchema = z.object({ first: runId, last: runId, runs: z.int().min(1), passRate: rate });

const decaySchema = z.object({ best: stretchSchema, recent: stretchSchema, drift: z.boolean() });

const acceptanceSchema = z.object({ tasks: names, all: z.boolean().default(false), by: label });

/** One file of the store. It is written once and never changed. */
export const storedRunSchema = z.object({
  format: z.literal(STORE_FORMAT),
  id: runId,
  benchgate: z.string(),
  suite: z.object({ name: z.string(), version: label, path: label }),
  branch: z.string(),
  commit: label,
  /** The first line of the commit's message, and the commit's page on the forge. */
  subject: z.string().optional(),
  commitUrl: z.string().optional(),
  workingTree: z.boolean().default(false),
  committedAt: time,
  startedAt: time,
  /** A newer commit was stored before this run began, so its trials are history alone. */
  late: z.boolean().default(false),
  /** Set where the run is in the history and not in the baseline. `tasks` are those that fell in a collapse. */
  excluded: z.object({ why: z.enum(["collapse", "outage"]), tasks: names }).optional(),
  accepted: acceptanceSchema.nullable().default(null),
  decay: decaySchema.nullable().default(null),
  spent: z.object({ trials: z.int().min(0), costUsd: figure, seconds: figure }),
  arm: armSchema,
  control: armSchema.nullable().default(null),
});

export type StoredRun = z.output<typeof storedRunSchema>;
export type StoredArm = z.output<typeof armSchema>;
export type StoredTask = z.output<typeof taskSchema>;
export type Means = z.output<typeof meansSchema>;
export type Break = z.output<typeof breakSchema>;
export type Decay = z.output<typeof decaySchema>;
export type Acceptance = z.output<typeof acceptanceSchema>;
