import * as z from "zod";
import { sumOfKnown } from "../../decide/stats/sums.ts";
import { fingerprintOf } from "../../lib/input/hash.ts";
import { isObject } from "../../lib/input/json.ts";
import { firstLine } from "../../lib/text/cut.ts";
import type { TrialReport } from "../model.ts";
import { parseAs, figure, countedTokens } from "./fields.ts";
import { type InspectUsage, agentUsages, eventsSchema, usageSchema } from "./inspect-usage.ts";
import type { ImportedTrial, Importer } from "./model.ts";
import { type Score, type Scoring, scoringOf } from "./scores.ts";

const id = z.union([z.string(), z.number()]);
const content = z.union([z.string(), z.array(z.object({ text: z.string().optional() }))]);
const scoreSchema = z.object({ value: z.unknown(), explanation: z.string().nullish() });

/** Only what a trial needs, so that parsing a sample with it frees the transcript. */
export const sampleSchema = z.object({
  id,
  epoch: z.int(),
  input: z.union([z.string(), z.array(z.object({ content }))]),
  target: z.unknown().optional(),
  choices: z.unknown().optional(),
  messages: z.array(z.object({ role: z.string() })).nullish(),
  output: z
    .object({ usage: usageSchema.nullish(), choices: z.array(z.object({ message: z.object({ content }) })).nullish() })
    .nullish(),
  score: scoreSchema.nullish(),
  scores: z.record(z.string(), scoreSchema).nullish(),
  model_usage: z.record(z.string(), usageSchema).nullish(),
  events: eventsSchema.nullish(),
  total_time: figure,
  error: z.object({ message: z.string() }).nullish(),
  limit: z.object({ type: z.string() }).nullish(),
  invalidation: z.unknown().optional(),
});

const logSchema = z.object({
  status: z.string().default("started"),
  eval: z.object({
    task: z.string(),
    task_id: z.string().optional(),
    created: z.string().optional(),
    revision: z.object({ commit: z.string(), dirty: z.boolean().nullish() }).nullish().catch(null),
    task_version: id.optional(),
    model: z.string(),
    dataset: z.object({ sample_ids: z.array(id).nullish() }).optional(),
    config: z
      .object({
        message_limit: figure,
        token_limit: figure,
        time_limit: figure,
        working_limit: figure,
        cost_limit: figure,
      })
      .nullish(),
  }),
  samples: z.array(sampleSchema).nullish(),
});

type Sample = z.output<typeof sampleSchema>;
type Spec = z.output<typeof logSchema>["eval"];

const WORDS = new Map(Object.entries({ c: 1, p: 0.5, i: 0, n: 0, yes: 1, true: 1, no: 0, false: 0 }));
const UNFINISHED = new Map(
  Object.entries({ cancelled: "was cancelled", error: "stopped on an error", started: "has not finished" }),
);

/** A `.json` log, or a `.eval` log that has been unpacked into the same shape. */
export const inspect: Importer = {
  name: "Inspect AI",
  recognises: (data) => isObject(data) && isObject(data["eval"]) && "task" in data["eval"],
  read(data, file, options) {
    const log = parseAs(logSchema, data, "Inspect AI", file);
    const samples = (log.samples ?? []).toSorted((a, b) => a.epoch - b.epoch || Number(a.id) - Number(b.id) || 0);
    const unfinished = UNFINISHED.get(log.status);
    if (!samples.some((sample) => sample.error || scoresOf(sample).length > 0)) {
      const whyEmpty =
        samples.length === 0
          ? `the log has no samples${unfinished ? `, and the run ${unfinished}` : ""}. Run it again with samples logged.`
          : `none of its ${samples.length} samples has a score. Score them with \`inspect score\`.`;
      return { trials: [], warnings: [], whyEmpty };
    }
    const scoring = scoringOf(samples.map(scoresOf), options, file);
    const trials = samples.map((sample) => trialOf(sample, log.eval, scoring));
    const { task, task_id, created, revision } = log.eval;
    const commit = revision?.dirty === false ? revision.commit : undefined;
    const about = { name: task, runId: task_id, startedAt: created, commit, scored: true };
    if (!unfinished) return { ...about, trials, warnings: scoring.warnings };
    return {
      ...about,
      trials: [...trials, ...neverRun(samples, log.eval, `the run ${unfinished} before this sample`)],
      warnings: [`The Inspect run of ${log.eval.task} ${unfinished}.`, ...scoring.warnings],
    };
  },
};

function trialOf(sample: Sample, spec: Spec, scoring: Scoring): ImportedTrial {
  const { input, target, choices } = sample;
  const prompt = typeof input === "string" ? input : input.map((message) => textOf(message.content)).join("\n\n");
  const usages = agentUsages(sample, spec.model);
  const total = (...keys: (keyof InspectUsage)[]): number | null =>
    sumOfKnown(usages.flatMap((usage) => keys.map((key) => usage[key])));
  // Inspect's input count leaves out the cache, and ours includes it.
  const inputTokens = total("input_tokens", "input_tokens_cache_read", "input_tokens_cache_write");
  const keys = keysOf(spec, sample.id, sample.epoch);
  const fingerprint = fingerprintOf([
    prompt,
    target ?? null,
    choices ?? null,
    spec.task_version ?? 0,
    spec.config ?? null,
  ]);
  return {
    ...keys,
    task: { ...keys.task, prompt, fingerprint },
    answer: textOf(sample.output?.choices?.[0]?.message.content ?? ""),
    report: {
      ...outcomeOf(sample, scoring),
      ...countedTokens(inputTokens, total("input_tokens_cache_read"), total("output_tokens")),
      costUsd: usages.some((usage) => usage.total_cost === null) ? null : total("total_cost"),
      seconds: sample.total_time,
      steps: sample.messages?.length ? sample.messages.filter((message) => message.role === "tool").length : null,
      model: spec.model,
    },
  };
}

function outcomeOf(sample: Sample, scoring: Scoring): TrialReport {
  if (sample.invalidation) return { outcome: "error", cause: "the sample was marked invalid" };
  if (sample.error) return { outcome: "error", cause: firstLine(sample.error.message) };
  const graded = scoring.grade(scoresOf(sample)) ?? { outcome: "error", cause: "the scorer gave no verdict" };
  return sample.limit && graded.outcome === "fail"
    ? { ...graded, cause: `hit the ${sample.limit.type} limit` }
    : graded;
}

/** A run that stopped early must not pass on the samples that it happened to finish. */
function neverRun(samples: readonly Sample[], spec: Spec, cause: string): ImportedTrial[] {
  const ran = new Set(samples.map((sample) => sample.id));
  const missing = spec.dataset?.sample_ids?.filter((each) => !ran.has(each)) ?? [];
  return missing.map((each) => ({ ...keysOf(spec, each, 1), report: { outcome: "error", cause } }));
}

function keysOf(spec: Spec, sample: string | number, epoch: number): Omit<ImportedTrial, "report"> {
  return {
    system: { treatment: spec.model, model: spec.model },
    task: { id: `${spec.task}/${sample}`, fingerprint: null },
    // A retry's log keeps the task's id, and repeats the samples that had finished.
    identity: spec.task_id && `${spec.task_id} ${epoch}`,
    label: spec.task_id && String(epoch),
  };
}

function scoresOf({ score, scores }: Sample): Score[] {
  return Object.entries(scores ?? (score ? { score } : {})).flatMap(([name, { value, explanation }]) =>
    isObject(value)
      ? Object.entries(value).map(([key, part]) => ({ name: `${name}.${key}`, value: numberOf(part), explanation }))
      : [{ name, value: numberOf(value), explanation }],
  );
}

function numberOf(value: unknown): number | null {
  if (typeof value === "number" || typeof value === "boolean") return Number(value);
  if (typeof value !== "string" || value.trim() === "") return null;
  return WORDS.get(value.toLowerCase()) ?? (Number.isFinite(Number(value)) ? Number(value) : null);
}

function textOf(parts: z.output<typeof content>): string {
  return typeof parts === "string" ? parts : parts.flatMap((part) => part.text ?? []).join("\n");
}
