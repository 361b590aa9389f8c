import * as z from "zod";
import { DIFFICULTIES, METRICS, OUTCOMES, STATUSES, type Stop, VERDICTS } from "../decide/model.ts";
import { policySchema } from "../decide/policy.ts";
import { CHECK_STATUSES } from "../grading/result.ts";
import { recordOf } from "../lib/collections.ts";
import type { Ending, Header, TrialRecord } from "./model.ts";

// Loose objects: a later release may add fields within one format, and they must survive being read.

export const FORMAT = 1;

const count = z.int().min(0);
const figure = z.number().nullish();
const texts = z.array(z.string());
const text = z.string().nullable();
const countsShape = { passed: count, trials: count };
const counts = z.looseObject(countsShape).refine(({ passed, trials }) => passed <= trials);
const stored = counts.safeExtend({
  ...recordOf(METRICS, () => figure),
  breached: texts.optional(),
});

const task = z.looseObject({
  id: z.string(),
  tags: texts.optional(),
  difficulty: z.enum(DIFFICULTIES).optional(),
  critical: z.boolean().optional(),
  fingerprint: text,
  prompt: z.string().optional(),
  file: z.string().optional(),
  line: count.optional(),
  holdout: z.boolean().optional(),
  rough: z.boolean().optional(),
  derivedFrom: z.string().optional(),
  stored: stored.optional(),
  storedControl: stored.optional(),
});

const arm = z.looseObject({
  treatment: z.string(),
  commit: text,
  workingTree: z.boolean().optional(),
  fingerprint: text,
  agent: text,
  agentVersion: text,
  model: text,
  skills: texts,
  mcpServers: texts,
  tools: texts.optional(),
});

const limit = z.number().optional();

export const headerSchema: z.ZodType<Header> = z.looseObject({
  format: z.literal(FORMAT),
  kind: z.enum(["gate", "compare", "run", "record", "table"]),
  benchgate: z.string(),
  id: z.string(),
  key: z.string(),
  startedAt: z.iso.datetime({ offset: true }),
  suite: z.looseObject({ name: z.string(), version: text, path: text }),
  arms: z.record(z.string(), arm),
  tasks: z.array(task),
  previews: z.array(task),
  policy: policySchema
    .extend({
      maxIncrease: z.record(z.string(), z.number()),
      budget: z.looseObject({ costUsd: limit, trials: limit, time: limit }),
    })
    .loose(),
  conditions: z.looseObject({
    library: z.looseObject({ repo: text, commit: text, fingerprint: z.string() }).nullable(),
    judge: text,
    timeoutMs: z.number().nullable(),
    concurrency: z.number().nullable(),
    sandbox: z.looseObject({ on: z.boolean(), note: z.string().optional() }).nullable(),
  }),
  change: z.looseObject({ files: texts, ignored: texts, edits: texts }).nullable(),
  shard: z.looseObject({ index: count, count }).optional(),
  warnings: texts,
  alerts: texts,
  reproduce: text,
});

const reason = z.looseObject({
  kind: z.string(),
  verdict: z.enum(VERDICTS),
  task: z.string().optional(),
  subject: z.string().optional(),
  text: z.string(),
  output: z.string().optional(),
  acceptedBy: z.string().optional(),
});

const taskDecision = z.looseObject({
  id: z.string(),
  status: z.enum(STATUSES),
  guarded: z.boolean(),
  stored: counts.nullable(),
  baseline: counts,
  candidate: counts,
});

const known = z.number().nullable();

export const endingSchema: z.ZodType<Ending> = z.looseObject({
  decision: z
    .looseObject({ verdict: z.enum(VERDICTS), reasons: z.array(reason), tasks: z.array(taskDecision), rounds: count })
    .nullable(),
  seconds: known,
  undone: count,
  catchRate: z.number().optional(),
  certificates: z
    .array(
      z.looseObject({
        arm: z.string(),
        floor: z.string(),
        passRate: known,
        lowerBound: known,
        met: z.boolean(),
        moreTrials: known,
      }),
    )
    .optional(),
});

export const stopSchema: z.ZodType<Stop> = z.looseObject({ stop: z.enum(["costUsd", "trials", "time"]) });

export const trialSchema: z.ZodType<TrialRecord> = z.looseObject({
  task: z.string(),
  arm: z.string(),
  phase: z.string(),
  index: count,
  attempt: count,
  outcome: z.enum(OUTCOMES),
  seed: z.number().default(0),
  planned: z.boolean().default(true),
  breach: z.boolean().optional(),
  breached: texts.optional(),
  costUsd: figure,
  uncachedCostUsd: figure,
  judgeCostUsd: figure,
  tokens: figure,
  inputTokens: figure,
  cachedTokens: figure,
  outputTokens: figure,
  seconds: figure,
  steps: figure,
  friction: figure,
  fallback: z.boolean().nullish(),
  warning: z.string().optional(),
  cause: z.string().optional(),
  throttled: z.boolean().optional(),
  model: text.optional(),
  checks: z
    .array(
      z.looseObject({
        name: z.string(),
        kind: z.string(),
        critical: z.boolean(),
        status: z.enum(CHECK_STATUSES),
        output: z.string(),
      }),
    )
    .optional(),
  frictions: z
    .array(
      z.looseObject({
        kind: z.enum(["failed", "repeat", "refused"]),
        event: count,
        tool: z.string(),
        message: z.string(),
      }),
    )
    .optional(),
  tools: z.record(z.string(), count).optional(),
  skills: texts.optional(),
  detail: z
    .string()
    .refine((path) => !path.startsWith("/") && !path.split("/").includes(".."))
    .optional(),
});
