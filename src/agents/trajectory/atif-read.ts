import * as z from "zod";
import { sumOfKnown } from "../../decide/stats/sums.ts";
import { InputError } from "../../lib/input/errors.ts";
import { isObject } from "../../lib/input/json.ts";
import type { ToolCall, Trajectory, TrajectoryEvent } from "./model.ts";
import { skillsLoadedBy } from "./skill-use.ts";
import { sharedCall } from "./tool-names.ts";
import { conversationOf } from "./turns.ts";

const figure = z.number().min(0).nullish();
const content = z
  .union([z.string(), z.array(z.object({ type: z.string(), text: z.string().nullish() }))])
  .transform((parts) => (typeof parts === "string" ? parts : parts.map((p) => p.text ?? `[${p.type}]`).join("\n")));

const resultSchema = z.object({
  source_call_id: z.string().nullish(),
  content: content.nullish(),
  extra: z
    .object({
      is_error: z.unknown().optional(),
      tool_result_is_error: z.unknown().optional(),
      benchgate: z
        .object({
          error: z.string(),
          refused: z.boolean(),
          skill: z.string().or(z.array(z.string())),
          wrapped: z.boolean(),
        })
        .partial()
        .optional(),
    })
    .nullish(),
});

const stepSchema = z.object({
  source: z.enum(["system", "user", "agent"]),
  message: content,
  model_name: z.string().nullish(),
  is_copied_context: z.boolean().nullish(),
  tool_calls: z
    .array(z.object({ tool_call_id: z.string(), function_name: z.string(), arguments: z.unknown() }))
    .nullish(),
  observation: z.object({ results: z.array(resultSchema) }).nullish(),
  metrics: z
    .object({ prompt_tokens: figure, cached_tokens: figure, completion_tokens: figure, cost_usd: figure })
    .nullish(),
});

const ownSchema = z.object({
  format: z.literal(1, "expected format 1. A newer benchgate wrote this file"),
  stepsKnown: z.boolean(),
  answerAdded: z.boolean(),
  earlierAnswersAdded: z.array(z.boolean()).default([]),
  fallback: z.boolean().nullable(),
  uncachedCostUsd: figure,
});

const atifSchema = z.object({
  schema_version: z.string().regex(/^ATIF-v1\./, "expected ATIF version 1"),
  agent: z.object({ name: z.string(), version: z.string().nullish(), model_name: z.string().nullish() }),
  steps: z.array(stepSchema),
  final_metrics: z
    .object({
      total_prompt_tokens: figure,
      total_cached_tokens: figure,
      total_completion_tokens: figure,
      total_cost_usd: figure,
    })
    .nullish(),
  extra: z.object({ benchgate: ownSchema.optional() }).nullish(),
});

type Step = z.output<typeof stepSchema>;
type Result = z.output<typeof resultSchema>;

export function isAtif(json: unknown): boolean {
  return isObject(json) && typeof json["schema_version"] === "string" && json["schema_version"].startsWith("ATIF");
}

/** Reads parsed ATIF, ours or another tool's. `continuations` are the files that `continued_trajectory_ref` chains. */
export function fromAtif(json: unknown, ...continuations: unknown[]): Trajectory {
  const first = parse(json);
  const parts = [first, ...continuations.map(parse)];
  const all = parts.flatMap((part) => part.steps);
  const steps = all.filter((step) => step.source === "agent" && !step.is_copied_context);
  const own = first.extra?.benchgate;
  // A continuation's totals count the whole run so far.
  const totals = parts.at(-1)?.final_metrics;
  const sum = (name: keyof NonNullable<Step["metrics"]>): number | null =>
    sumOfKnown(steps.map((step) => step.metrics?.[name]));
  const added = own ? [...own.earlierAnswersAdded, own.answerAdded] : [];
  const turns = splitTurns(all, Boolean(own)).map(({ prompt, replies }, index) => {
    const events = (added[index] ? replies.slice(0, -1) : replies).flatMap((step) => eventsOf(step, Boolean(own)));
    const answer = replies.findLast((step) => own ?? step.message)?.message ?? "";
    return { prompt, events: own?.stepsKnown === false ? null : events, answer };
  });
  const { name, version, model_name } = first.agent;
  return {
    agent: { name, version: version === "unknown" ? null : (version ?? null) },
    model: model_name ?? steps.find((step) => step.model_name)?.model_name ?? null,
    ...conversationOf(turns),
    usage: {
      inputTokens: totals?.total_prompt_tokens ?? sum("prompt_tokens"),
      cachedTokens: totals?.total_cached_tokens ?? sum("cached_tokens"),
      outputTokens: totals?.total_completion_tokens ?? sum("completion_tokens"),
      costUsd: totals?.total_cost_usd ?? sum("cost_usd"),
      uncachedCostUsd: own?.uncachedCostUsd ?? null,
    },
    fallback: own?.fallback ?? null,
  };
}

/** Messages that the user sends in a row are one turn. Context that was copied from an earlier file is not a new turn. */
function splitTurns(steps: readonly Step[], own: boolean): { prompt: string; replies: Step[] }[] {
  const turns = [{ prompt: "", replies: [] as Step[] }];
  for (const step of steps) {
    const turn = turns.at(-1)!;
    const unasked = turns.length === 1 && turn.prompt === "";
    if (step.source === "system" || (step.is_copied_context && !(unasked && step.source === "user"))) continue;
    if (step.source === "agent") turn.replies.push(step);
    else if (turn.replies.length === 0) turn.prompt += (turn.prompt && "\n\n") + step.message;
    // An agent may greet the user before it is asked anything.
    else if (unasked && !own) turn.prompt = step.message;
    else turns.push({ prompt: step.message, replies: [] });
  }
  return turns;
}

function parse(json: unknown): z.output<typeof atifSchema> {
  const { data, error } = atifSchema.safeParse(json);
  if (data) return data;
  const [issue] = error.issues;
  throw new InputError(`not an ATIF trajectory: at ${issue?.path.join(".") || "the top"}, ${issue?.message}.`);
}

function eventsOf(step: Step, own: boolean): TrajectoryEvent[] {
  const results = step.observation?.results ?? [];
  const byCall = new Map(results.map((result) => [result.source_call_id ?? null, result]));
  const given = step.tool_calls ?? [];
  const calls = given.map((call) => {
    const result = byCall.get(call.tool_call_id) ?? (given.length === 1 ? byCall.get(null) : undefined);
    return (own ? ownCall : foreignCall)(call.function_name, call.arguments, result);
  });
  // Agents that act without tool calls leave only what they saw.
  for (const result of given.length > 0 ? [] : results) {
    if (result.content) calls.push(foreignCall("action", null, result));
  }
  const said = step.message !== "" || (own && calls.length === 0);
  return said ? [{ kind: "message", text: step.message }, ...calls] : calls;
}

function ownCall(tool: string, input: unknown, result?: Result): ToolCall {
  const { wrapped, skill, ...rest } = result?.extra?.benchgate ?? {};
  const marks = { ...rest, ...(skill !== undefined && { skills: [skill].flat() }) };
  const outcome = marks.error === undefined ? outcomeOf(result) : { output: result?.content ?? undefined };
  return { kind: "call", tool, input: wrapped && isObject(input) ? input["input"] : input, ...outcome, ...marks };
}

function foreignCall(name: string, input: unknown, result?: Result): ToolCall {
  const call: ToolCall = { kind: "call", ...sharedCall(name, input), ...outcomeOf(result) };
  return { ...call, skills: skillsLoadedBy(call) };
}

/** ATIF has no field for a failed call, so writers mark one in `extra`. */
function outcomeOf(result?: Result): Pick<ToolCall, "output" | "error"> {
  const failed = result?.extra?.is_error === true || result?.extra?.tool_result_is_error === true;
  return failed ? { error: result.content ?? "failed" } : { output: result?.content ?? undefined };
}
