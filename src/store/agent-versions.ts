import type { AgentVersions } from "../agents/agent.ts";
import { EXACT_VERSION } from "../agents/schema.ts";
import { known } from "../lib/collections.ts";
import type { StoredRun } from "./format.ts";

/** The release of each agent in the newest of these runs, which are given oldest first. */
export function agentVersionsOf(runs: readonly StoredRun[]): AgentVersions {
  const arms = runs.filter((run) => !run.late).flatMap(({ control, arm }) => known([control, arm]));
  // A version becomes a folder's name and an argument of npm, and a store may hold any text.
  return new Map(
    arms.flatMap(({ agent, agentVersion }) =>
      agent && agentVersion && EXACT_VERSION.test(agentVersion) ? [[agent, agentVersion] as const] : [],
    ),
  );
}
