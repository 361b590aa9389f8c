import { isObject } from "../../lib/input/json.ts";
import type { ToolCall, Trajectory } from "./model.ts";
import { turnsOf } from "./turns.ts";

/**
 * Harbor's Agent Trajectory Interchange Format, version 1.7. What it has no field for goes under `extra.benchgate`,
 * from which `fromAtif` gives back the same trajectory.
 */
export function toAtif(trajectory: Trajectory): object {
  const { agent, model, events, usage, fallback } = trajectory;
  const turns = turnsOf(trajectory);
  const added = turns.map((turn) => {
    const last = turn.events?.at(-1);
    return last?.kind !== "message" || last.text !== turn.answer;
  });
  let position = 0;
  const steps = turns.flatMap((turn, index) => [
    { source: "user", message: turn.prompt },
    ...(turn.events ?? []).map((event) => {
      position++;
      return event.kind === "message" ? { source: "agent", message: event.text } : callStep(event, `call_${position}`);
    }),
    ...(added[index] ? [{ source: "agent", message: turn.answer }] : []),
  ]);
  return {
    schema_version: "ATIF-v1.7",
    agent: { name: agent.name, version: agent.version ?? "unknown", model_name: model ?? undefined },
    steps: steps.map((step, index) => ({ step_id: index + 1, ...step })),
    final_metrics: {
      total_prompt_tokens: usage.inputTokens ?? undefined,
      total_cached_tokens: usage.cachedTokens ?? undefined,
      total_completion_tokens: usage.outputTokens ?? undefined,
      total_cost_usd: usage.costUsd ?? undefined,
      total_steps: steps.length,
    },
    extra: {
      benchgate: {
        format: 1,
        stepsKnown: events !== null,
        answerAdded: added.at(-1),
        earlierAnswersAdded: turns.length > 1 ? added.slice(0, -1) : undefined,
        fallback,
        uncachedCostUsd: usage.uncachedCostUsd,
      },
    },
  };
}

function callStep({ tool, input, output, error, refused, skills }: ToolCall, id: string): object {
  // ATIF wants an object for the arguments.
  const wrapped = !isObject(input);
  // A failed call's content is its error, unless it has output too.
  const failed = error !== undefined;
  const skill = skills?.length === 1 ? skills[0] : skills;
  const benchgate = { error: output === undefined ? undefined : error, refused, skill, wrapped: wrapped || undefined };
  const extra = { is_error: failed || undefined, benchgate };
  return {
    source: "agent",
    message: "",
    tool_calls: [{ tool_call_id: id, function_name: tool, arguments: wrapped ? { input } : input }],
    observation: { results: [{ source_call_id: id, content: output ?? error, extra }] },
  };
}
