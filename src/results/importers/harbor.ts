import * as z from "zod";
import { sumOfKnown } from "../../decide/stats/sums.ts";
import { fingerprintOf } from "../../lib/input/hash.ts";
import { isObject } from "../../lib/input/json.ts";
import { firstLine } from "../../lib/text/cut.ts";
import type { TrialReport } from "../model.ts";
import { figure, parseAs, countedTokens } from "./fields.ts";
import type { ImportedTrial, Importer } from "./model.ts";
import { type Score, type Scoring, scoringOf } from "./scores.ts";

const usageSchema = z
  .object({ n_input_tokens: figure, n_cache_tokens: figure, n_output_tokens: figure, cost_usd: figure })
  .nullish();

const trialSchema = z.object({
  id: z.string().optional(),
  task_name: z.string(),
  task_checksum: z.string().nullish(),
  source: z.string().nullish(),
  config: z.object({ timeout_multiplier: figure, agent_timeout_multiplier: figure }).nullish(),
  agent_info: z.object({
    name: z.string(),
    version: z.string().nullish(),
    model_info: z.object({ name: z.string() }).nullish(),
  }),
  agent_result: usageSchema,
  step_results: z.array(z.object({ agent_result: usageSchema })).nullish(),
  verifier_result: z.object({ rewards: z.record(z.string(), z.number().nullable()).nullish() }).nullish(),
  exception_info: z.object({ exception_type: z.string(), exception_message: z.string().nullish() }).nullish(),
  agent_execution: z.object({ started_at: z.string().nullish(), finished_at: z.string().nullish() }).nullish(),
});

const jobSchema = z.object({
  id: z.string().optional(),
  n_total_trials: figure,
  trial_results: z.array(trialSchema).default([]),
});

type Trial = z.output<typeof trialSchema>;

/** Harbor grades the workspace even after these, and the zero that it then gives says nothing of the agent. */
const PROVIDER_TROUBLE = /^(Api\w*|UnknownApi|AgentAuthentication|ModelNotFound|NetworkConnection)Error$/;
const AGENT_ERRORS = /^(AgentTimeout|NonZeroAgentExitCode|AgentSafetyRefusal|\w+Exceeded)Error$/;

/** A trial's `result.json`, or a job's, which may hold the trials or leave them to its folders. */
export const harbor: Importer = {
  name: "Harbor",
  recognises: (data) => isObject(data) && (("task_name" in data && "agent_info" in data) || "n_total_trials" in data),
  read(data, file, options) {
    const job = isObject(data) && "n_total_trials" in data ? parseAs(jobSchema, data, "Harbor", file) : undefined;
    const trials = job?.trial_results ?? [parseAs(trialSchema, data, "Harbor", file)];
    const scoring = scoringOf(trials.map(scoresOf), options, file);
    return {
      name: trials[0]?.source ?? undefined,
      runId: job?.id,
      planned: job?.n_total_trials ?? undefined,
      scored: true,
      trials: trials.map((trial) => trialOf(trial, scoring)),
      warnings: scoring.warnings,
      whyEmpty: "this is a Harbor job's summary. Give the job's folder, with each trial's result.json in it.",
    };
  },
};

function trialOf(trial: Trial, scoring: Scoring): ImportedTrial {
  const { name, version, model_info } = trial.agent_info;
  const model = model_info?.name ?? null;
  const usages = trial.agent_result
    ? [trial.agent_result]
    : (trial.step_results ?? []).map((step) => step.agent_result);
  const total = (key: keyof NonNullable<Trial["agent_result"]>): number | null =>
    sumOfKnown(usages.map((usage) => usage?.[key]));
  const { started_at, finished_at } = trial.agent_execution ?? {};
  const seconds = (Date.parse(finished_at ?? "") - Date.parse(started_at ?? "")) / 1000;
  const timeLimit = trial.config?.agent_timeout_multiplier ?? trial.config?.timeout_multiplier ?? 1;
  return {
    system: { treatment: model ? `${name}/${model}` : name, agent: name, agentVersion: version ?? null, model },
    task: { id: trial.task_name, fingerprint: fingerprintOf([trial.task_checksum ?? null, timeLimit]) },
    identity: trial.id,
    report: {
      ...outcomeOf(trial, scoring),
      ...countedTokens(total("n_input_tokens"), total("n_cache_tokens"), total("n_output_tokens")),
      // Agents write 0 for a model that they have no price for.
      costUsd: total("cost_usd") || null,
      seconds: seconds >= 0 ? seconds : null,
      model,
    },
  };
}

/** The reward decides, even beside a timeout. */
function outcomeOf(trial: Trial, scoring: Scoring): TrialReport {
  const graded = scoring.grade(scoresOf(trial));
  if (graded?.outcome === "pass") return graded;
  if (!trial.exception_info) return graded ?? { outcome: "error", cause: "the verifier gave no reward" };
  const { exception_type: type, exception_message: message } = trial.exception_info;
  const cause = firstLine(message ? `${type}: ${message}` : type);
  if (PROVIDER_TROUBLE.test(type)) return { outcome: "error", cause };
  // The same exceptions come from installing the agent, before it has started.
  const failed = graded !== undefined || (AGENT_ERRORS.test(type) && Boolean(trial.agent_execution?.started_at));
  return { ...graded, outcome: failed ? "fail" : "error", cause };
}

function scoresOf(trial: Trial): Score[] {
  return Object.entries(trial.verifier_result?.rewards ?? {}).map(([name, value]) => ({ name, value }));
}
