import { callsOf } from "../agents/trajectory/calls.ts";
import { fallbackOf } from "../agents/trajectory/fallback.ts";
import { frictionOf } from "../agents/trajectory/friction.ts";
import type { Trajectory } from "../agents/trajectory/model.ts";
import { SlowPattern } from "../agents/trajectory/pattern.ts";
import type { FallbackRule } from "../agents/trajectory/schema.ts";
import { measure } from "../decide/metrics.ts";
import { groupBy, mapValues } from "../lib/collections.ts";
import type { TrialReport } from "./model.ts";

/** A line of the log lists this many; `friction` counts them all. */
const MOST_FRICTIONS = 50;

export type ReportFigures = Omit<TrialReport, "outcome">;

/** What a trial's record says of its trajectory. What the agent did not report is null. */
export function reportOf(
  trajectory: Trajectory,
  { seconds = null, fallback }: { seconds?: number | null; fallback?: FallbackRule } = {},
): ReportFigures {
  const { model, usage } = trajectory;
  const { handedOver, ...warning } = handOverOf(trajectory, fallback);
  const calls = callsOf(trajectory);
  const frictions = calls && frictionOf(trajectory);
  const figures = { model, ...usage, ...measure({ usage, seconds, calls, frictions, handedOver }), ...warning };
  if (!calls || !frictions) return figures;

  const byTool = Object.fromEntries(groupBy(calls, ({ tool }) => tool));
  return {
    ...figures,
    frictions: frictions.slice(0, MOST_FRICTIONS),
    tools: mapValues(byTool, (own) => own.length),
    skills: [...new Set(calls.flatMap(({ skills }) => skills ?? []))],
  };
}

function handOverOf(trajectory: Trajectory, rule?: FallbackRule): { handedOver: boolean | null; warning?: string } {
  try {
    return { handedOver: fallbackOf(trajectory, rule) };
  } catch (error) {
    if (error instanceof SlowPattern) return { handedOver: null, warning: `In \`fallback\`, ${error.message}` };
    throw error;
  }
}
