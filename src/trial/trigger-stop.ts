import { setTimeout } from "node:timers/promises";
import type { AgentJob } from "../agents/agent.ts";
import type { ToolCall } from "../agents/trajectory/model.ts";
import type { Session } from "../gateway/session.ts";

type IsDecided = NonNullable<AgentJob["isDecided"]>;

/** How long a CLI may take to print a call's result. It may never print those of a subagent. */
const LONGEST_WAIT_MS = 5000;
const POLL_MS = 10;

/**
 * A trigger trial ends when the CLI prints that a skill has loaded, and its next request may reach the gateway first.
 * That request would be paid for and never counted, and would be in some recordings and not in others. So it waits
 * until the CLI has printed the result of each call that may load a skill. Returns the job's `isDecided`.
 */
export function stopAtTrigger(session: Session, isDecided: IsDecided): IsDecided {
  let printed = 0;
  let requested = 0;
  const isPending = (): boolean => printed < requested && !session.decided;
  session.beforeRequest = async (signal) => {
    const before = requested;
    requested = session.traffic.events.filter((event) => event.kind === "call" && mayLoadSkill(event)).length;
    const until = performance.now() + (requested > before ? LONGEST_WAIT_MS : 0);
    while (isPending() && !signal.aborted && performance.now() < until) await setTimeout(POLL_MS);
  };
  return (calls) => {
    printed = calls.filter(
      (call) => (call.skills ?? call.output ?? call.error) !== undefined && mayLoadSkill(call),
    ).length;
    return (session.decided = isDecided(calls));
  };
}

function mayLoadSkill({ tool, input }: ToolCall): boolean {
  return /skill/i.test(tool) || JSON.stringify(input).includes("SKILL.md");
}
