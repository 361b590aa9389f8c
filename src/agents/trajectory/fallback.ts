import { callsOf, isTool } from "./calls.ts";
import type { Trajectory } from "./model.ts";
import { findPattern } from "./pattern.ts";
import type { FallbackRule } from "./schema.ts";
import { turnsOf } from "./turns.ts";

/** Whether the agent handed the task to a person. Null where neither it nor the suite's rule can tell. */
export function fallbackOf(trajectory: Trajectory, rule?: FallbackRule): boolean | null {
  if (trajectory.fallback || !rule) return trajectory.fallback;
  const { matches, tool } = rule;
  if (matches !== undefined && turnsOf(trajectory).some(({ answer }) => findPattern(matches, answer) !== null))
    return true;
  if (tool === undefined) return false;
  // A hand-over that failed reached nobody.
  const called = callsOf(trajectory)?.some((call) => isTool(tool, call.tool) && call.error === undefined);
  return called ?? trajectory.fallback;
}
