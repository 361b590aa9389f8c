import { context } from "@actions/github";
import { messageOf } from "../lib/input/errors.ts";
import { pullStore } from "../store/branch.ts";
import { needs, tolerate } from "./api/client.ts";
import { stackBelow } from "./api/pulls.ts";
import { type ChangeTrigger, outsiderOf } from "./event.ts";
import { annotate } from "./log.ts";
import type { ActionStep } from "./step.ts";

export interface BaseBranches {
  branch: string;
  ancestors: string[];
}

/** Fetches the base branch's baseline or, for a stacked pull request, the nearest below it. */
export async function pullBaseline(step: ActionStep, { branch }: ChangeTrigger): Promise<BaseBranches> {
  const { api, inputs, remotes, dirs } = step;
  const trunk: string | undefined = context.payload.repository?.["default_branch"];
  const stack = await tolerate("follow the stack of pull requests", needs("pull-requests: read"), () =>
    stackBelow(api, branch, trunk),
  );
  const choice = { branch, ancestors: [...(stack ?? []), ...(trunk ? [trunk] : [])] };
  try {
    await pullStore({ ...remotes.store, ...choice, dir: dirs.store, depth: "baseline", signal: step.context.signal });
  } catch (error) {
    // `store-token` is a secret, which an outsider lacks. The gate then measures the base itself.
    if (!inputs.storeRepo || !outsiderOf(step.trigger) || step.context.signal.aborted) throw error;
    annotate("warning", `Going on without a stored baseline. ${messageOf(error)}`);
  }
  return choice;
}
