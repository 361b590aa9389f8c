import { callsOf } from "../agents/trajectory/calls.ts";
import { fallbackOf } from "../agents/trajectory/fallback.ts";
import { frictionOf } from "../agents/trajectory/friction.ts";
import type { Trajectory } from "../agents/trajectory/model.ts";
import { SlowPattern } from "../agents/trajectory/pattern.ts";
import type { FallbackRule } from "../agents/trajectory/schema.ts";
import { sumIfKnown } from "../decide/stats/sums.ts";
import type { TrialReport } from "./model.ts";

/** A line of the log lists this many; `friction` counts them all. */
const MOST_FRICTIONS = 50;

export type ReportFigures = Omit<TrialReport, "outcome">;

/** What a trial's record says of its trajectory. What the agent did not tell is null. */
export function reportOf(
  trajectory: Trajectory,
  { seconds = null, fallback }: { seconds?: number | null; fallback?: FallbackRule } = {},
): ReportFigures {
  const { inputTokens, outputTokens } = trajectory.usage;
  const tokens = sumIfKnown([inputTokens, outputTokens]);
  const figures = {
    model: trajectory.model,
    ...trajectory.usage,
    tokens,
    seconds,
    ...handOverOf(trajectory, fallback),
  };
  const calls = callsOf(trajectory);
  if (!calls) return { ...figures, steps: null, friction: null };

  const frictions = frictionOf(trajectory);
  const tools = new Map<string, number>();
  for (const { tool } of calls) tools.set(tool, (tools.get(tool) ?? 0) + 1);
  return {
    ...figures,
    steps: calls.length,
    friction: frictions.length,
    frictions: frictions.slice(0, MOST_FRICTIONS),
    tools: Object.fromEntries(tools),
    skills: [...new Set(calls.flatMap(({ skill }) => skill ?? []))],
  };
}

function handOverOf(trajectory: Trajectory, rule?: FallbackRule): { fallback: boolean | null; warning?: string } {
  try {
    return { fallback: fallbackOf(trajectory, rule) };
  } catch (error) {
    if (error instanceof SlowPattern) return { fallback: null, warning: `In \`fallback\`, ${error.message}` };
    throw error;
  }
}
