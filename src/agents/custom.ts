import type { Agent, AgentOptions } from "./agent.ts";
import { probeOffer } from "./probe/index.ts";

/** A team's own program or service, of which nothing is known until it has run. */
export function customAgent(name: string, options: AgentOptions, run: Agent["run"]): Agent {
  // How it finds skills is unknown, so only what would trouble any reader of a skill is reported.
  const offer = probeOffer(options, { required: [] });
  return { name, version: null, model: null, knowsCost: null, readable: [], ...offer, run };
}
