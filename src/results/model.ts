// The files of a run's folder. A later release may add fields within one format, and they must survive being read.
import * as z from "zod";
import { frictionSchema } from "../agents/trajectory/schema.ts";
import type { Certificate } from "../decide/certify.ts";
import { FIGURES, METRICS, type Metric, type MetricValues, isNumeric } from "../decide/metrics.ts";
import {
  type Attempt,
  DIFFICULTIES,
  type Decision,
  OUTCOMES,
  STATUSES,
  type Stop,
  type Stored,
  VERDICTS,
} from "../decide/model.ts";
import { type Policy, policySchema } from "../decide/policy.ts";
import { checkResultSchema, storedCheckNameSchema } from "../grading/result.ts";
import { recordOf } from "../lib/collections.ts";
import { openObject } from "../lib/input/open-object.ts";
import { taskReplaySchema } from "./replay.ts";

export const FORMAT = 1;

/** Everything that a scorecard is drawn from. */
export interface Run {
  header: Header;
  /** Every attempt, errors included. */
  trials: TrialRecord[];
  ending: Ending;
  /** The folder that holds the trials' transcripts and diffs, where there is one. */
  dir?: string;
}

/**
 * `run.json`, frozen at the start. A `gate` and a `compare` have the arms `baseline` and `candidate`; a gate may add
 * `control`, and `preview` for new and edited tasks in their new form. Other kinds name arms by treatment or system.
 */
export type Header = z.output<typeof headerSchema>;
export type ArmInfo = z.output<typeof armSchema>;
export type TaskInfo = z.output<typeof taskSchema>;
export type Conditions = Header["conditions"];
export type ChangeSummary = NonNullable<Header["change"]>;

/** What is known of one attempt once it has been graded. */
export type TrialReport = z.output<typeof reportSchema>;
/** A line of `trials.jsonl`. */
export type TrialRecord = Attempt<TrialReport>;

/** `ending.json`, written when the trials are over. */
export type Ending = z.output<typeof endingSchema>;

export type { Certificate };

const count = z.int().min(0);
const known = z.number().nullable();
const figure = z.number().nullish();
const limit = z.number().optional();
const text = z.string().nullable();
const texts = z.array(z.string());
const breached = z.array(storedCheckNameSchema).optional();
const counts = openObject({ passed: count, trials: count }).refine(({ passed, trials }) => passed <= trials);

const storedSchema: z.ZodType<Stored> = counts.safeExtend({
  ...recordOf(FIGURES, () => figure),
  breached,
  guessedModel: z.string().optional(),
  onBase: counts.safeExtend({ breached }).optional(),
});

const taskSchema = openObject({
  id: z.string(),
  tags: texts.optional(),
  difficulty: z.enum(DIFFICULTIES).optional(),
  /** It has a critical check. */
  critical: z.boolean().optional(),
  /** Their fingerprints. */
  criticalChecks: texts.optional(),
  fingerprint: text,
  prompt: z.string().optional(),
  /** A hash of its `turns` and `user`, where it has any. */
  conversation: z.string().optional(),
  /** A hash of its `files`, `setup` and `env`. Runs of earlier releases have neither this nor `hidden`. */
  inputs: z.string().optional(),
  /** A hash of that folder, where it has one. */
  hidden: z.string().optional(),
  /** Where the task is written, from the repository's root. */
  file: z.string().optional(),
  line: count.optional(),
  /** Its details stay out of comments. */
  holdout: z.boolean().optional(),
  /** It runs under `perturb` or `faults`. */
  rough: z.boolean().optional(),
  /** The clean task that it was derived from. */
  derivedFrom: z.string().optional(),
  stored: storedSchema.optional(),
  /** The control treatment's stored trials. */
  storedControl: storedSchema.optional(),
  /** Added once its recordings have been replayed, before its first trial. */
  replay: taskReplaySchema.optional(),
});

const armSchema = openObject({
  treatment: z.string(),
  commit: text,
  /** It is the working tree, which may differ from `commit`. */
  workingTree: z.boolean().optional(),
  fingerprint: text,
  agent: text,
  agentVersion: text,
  model: text,
  /** What the treatment offers, so that what was never used shows too. */
  skills: texts,
  mcpServers: texts,
  /** As `server.tool`, where the servers were asked. */
  tools: texts.optional(),
});

const savedPolicySchema: z.ZodType<Policy> = policySchema
  .extend({
    maxIncrease: z.record(z.string(), z.number()),
    budget: openObject({ costUsd: limit, trials: limit, time: limit }),
  })
  .loose();

export const headerSchema = openObject({
  format: z.literal(FORMAT),
  kind: z.enum(["gate", "compare", "run", "record", "table"]),
  benchgate: z.string(),
  /** Tells this run from every other. A resumed run keeps it. */
  id: z.string(),
  /** Two runs with one key may share a log. */
  key: z.string(),
  startedAt: z.iso.datetime({ offset: true }),
  suite: openObject({ name: z.string(), version: text, path: text }),
  arms: z.record(z.string(), armSchema),
  tasks: z.array(taskSchema),
  /** Tasks that the change adds or edits, in their new form. They never decide. */
  previews: z.array(taskSchema),
  policy: savedPolicySchema,
  conditions: openObject({
    library: openObject({ repo: text, commit: text, fingerprint: z.string() }).nullable(),
    judge: text,
    timeoutMs: known,
    concurrency: known,
    /** `note` says why it was off, and how to turn it on. */
    sandbox: openObject({ on: z.boolean(), note: z.string().optional() }).nullable(),
    /** Why a treatment that asks a model is not replayed. */
    replayOff: z.string().optional(),
  }),
  change: openObject({
    /** Changed files of the source, from the repository's root. */
    files: texts,
    /** Changed files that `paths` or `ignore` leave out. */
    ignored: texts,
    /** What the change does to the suite itself, a plain sentence each. None of it applies to this run. */
    edits: texts,
  }).nullable(),
  /** Set where the run only screens a share of the tasks. */
  shard: openObject({ index: count, count }).optional(),
  /** Plain sentences: a library on a branch, what is not comparable, … */
  warnings: texts,
  /** Plain sentences about the base branch that belong in the first lines: a task still broken, slow decay. */
  alerts: texts,
  /** The command that runs this again, quoted for a shell. */
  reproduce: text,
});

const metricsShape = recordOf(METRICS, (metric) => (isNumeric(metric) ? figure : z.boolean().nullish())) as {
  [Name in Metric]: z.ZodOptional<z.ZodType<MetricValues[Name]>>;
};

/** `TrialResult` explains the fields that the verdict reads. */
const reportSchema = openObject({
  outcome: z.enum(OUTCOMES),
  score: z.number().min(0).max(1).nullish(),
  breach: z.boolean().optional(),
  breached,
  ...metricsShape,
  uncachedCostUsd: figure,
  judgeCostUsd: figure,
  userCostUsd: figure,
  /** Calls that the task's `faults` made go wrong. */
  faultsFired: count.optional(),
  inputTokens: figure,
  cachedTokens: figure,
  outputTokens: figure,
  /** Something odd that did not change the outcome. */
  warning: z.string().optional(),
  cause: z.string().optional(),
  throttled: z.boolean().optional(),
  final: z.boolean().optional(),
  model: text.optional(),
  checks: z.array(checkResultSchema).optional(),
  frictions: z.array(frictionSchema).optional(),
  /** Calls by tool. */
  tools: z.record(z.string(), count).optional(),
  skills: texts.optional(),
  /** For an imported trial: its number or name in the file, where that is not `index + 1`. */
  label: z.string().optional(),
  /** For a live trace: its file, session or trace id. */
  source: z.string().optional(),
  /** Where its transcript and diff are, within the run's folder. */
  detail: z
    .string()
    .refine((path) => !path.startsWith("/") && !path.split("/").includes(".."))
    .optional(),
});

export const trialSchema: z.ZodType<TrialRecord> = openObject({
  task: z.string(),
  arm: z.string(),
  phase: z.string(),
  index: count,
  attempt: count,
  seed: z.number().default(0),
  planned: z.boolean().default(true),
  ...reportSchema.shape,
});

export const stopSchema: z.ZodType<Stop> = openObject({ stop: z.enum(["costUsd", "trials", "time"]) });

const decisionSchema: z.ZodType<Decision> = openObject({
  verdict: z.enum(VERDICTS),
  reasons: z.array(
    openObject({
      kind: z.string(),
      verdict: z.enum(VERDICTS),
      task: z.string().optional(),
      subject: z.string().optional(),
      text: z.string(),
      output: z.string().optional(),
      acceptedBy: z.string().optional(),
      ofScore: z.boolean().optional(),
    }),
  ),
  tasks: z.array(
    openObject({
      id: z.string(),
      status: z.enum(STATUSES),
      guarded: z.boolean(),
      stored: counts.nullable(),
      baseline: counts,
      candidate: counts,
      replayed: z.boolean().optional(),
    }),
  ),
  rounds: count,
});

const certificateSchema: z.ZodType<Certificate> = openObject({
  arm: z.string(),
  floor: z.string(),
  passRate: known,
  lowerBound: known,
  met: z.boolean(),
  moreTrials: known,
  breaches: z.array(openObject({ task: z.string(), check: storedCheckNameSchema })).optional(),
  breachRates: z
    .array(openObject({ check: z.string(), breaches: count, trials: count, upperBound: z.number() }))
    .optional(),
});

/** `reached` is how many agents a trial's own started with, on average. */
const loadLevelSchema = openObject({ arm: z.string(), concurrency: count, reached: z.number() });

export type LoadLevel = z.output<typeof loadLevelSchema>;

export const endingSchema = openObject({
  /** Null where nothing is decided, as for `run`. */
  decision: decisionSchema.nullable(),
  seconds: known,
  /** Planned trials that errors or the budget left without an outcome. */
  undone: count,
  /** What `plan` would say of this suite: the chance that a guarded task which broke is caught. */
  catchRate: z.number().optional(),
  /** For `run --load`. */
  load: z.array(loadLevelSchema).optional(),
  /** The same for a typical partial break, which leaves 5%, 30% or 50% of the task's pass rate. */
  typicalCatchRate: z.number().optional(),
  /** For `bisect`: its result in a sentence, and by arm, which part of the change each version has. */
  bisection: openObject({ headline: z.string(), versions: z.record(z.string(), z.string()) }).optional(),
  /** For `run --certify`. */
  certificates: z.array(certificateSchema).optional(),
});
