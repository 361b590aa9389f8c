import { InputError } from "../../lib/input/errors.ts";
import type { Finished } from "../../lib/process/run.ts";
import { excerpt } from "../../lib/text/cut.ts";
import type { AgentRun } from "../agent.ts";
import { crashMessage, timeoutMessage } from "../failure-messages.ts";
import { MOST_EVENTS } from "../trajectory/recorder.ts";
import type { CliSettings } from "./adapter.ts";
import type { StreamState } from "./stream-state.ts";

interface RunSettings extends Pick<CliSettings, "model" | "env"> {
  /** The variable that usually holds the provider's key. */
  key: string | undefined;
  timeoutMs: number;
}

/** Whether a CLI's run finished, failed or ended in an error. Exit codes alone cannot tell: each CLI uses them in its own way. */
export function classifyEnding(
  { trouble, deadServer, gaveUp, replied, completed, idle, recorder }: StreamState,
  finished: Finished,
  { model, key, env, timeoutMs }: RunSettings,
): Pick<AgentRun, "ending" | "cause"> {
  const fail = (cause: string): ReturnType<typeof classifyEnding> => ({ ending: "fail", cause });
  const error = (cause: string): ReturnType<typeof classifyEnding> => ({ ending: "error", cause });

  if (trouble?.kind === "lasting") {
    const unlisted = key === undefined || key in env ? "" : ` The treatment's secrets do not list ${key}.`;
    throw new InputError(`the provider of ${model} says: ${trouble.message}\n${trouble.advice}${unlisted}`);
  }
  if (deadServer !== undefined) return error(`the MCP server ${deadServer} did not start this time`);
  if (recorder.overflowed) return fail(`the agent went past the limit of ${MOST_EVENTS} steps and messages`);
  if (gaveUp !== undefined) return fail(`the agent stopped: ${excerpt(gaveUp, 600)}`);
  if (trouble?.kind === "agent") return fail(`the provider rejected the agent's request: ${trouble.message}`);
  if (trouble)
    return error(
      `the provider ${finished.timedOut ? "was still failing when time ran out" : "failed"}: ${trouble.message}`,
    );
  if (idle) return { ending: "finished" };
  if (finished.timedOut)
    return replied ? fail(timeoutMessage(timeoutMs)) : error("the model had not replied when time ran out");
  if (finished.exitCode !== 0) return fail(crashMessage(finished));
  if (!completed)
    return error("the agent's output has no final event that benchgate recognises. Check its version and args");
  return { ending: "finished" };
}
