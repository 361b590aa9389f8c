import { setOutput } from "@actions/core";
import { historyCommand } from "../../commands/history.ts";
import { EXIT } from "../../commands/shared/exit.ts";
import { pullStore } from "../../store/branch.ts";
import { print } from "../log.ts";
import type { ActionStep } from "../step.ts";
import { storedName } from "../variant.ts";

/** Draws the history site from the store, for a later step to publish. */
export async function drawHistory({ inputs, identity, trigger, remotes, dirs, context }: ActionStep): Promise<number> {
  await pullStore({ ...remotes.store, dir: dirs.store, depth: "all", signal: context.signal });
  const branch = "branch" in trigger ? storedName(trigger.branch, identity.job) : undefined;
  await historyCommand({ store: dirs.store, out: dirs.site, cache: dirs.cache, suite: inputs.suite, branch }, context);
  print(`The site is in ${dirs.site}`);
  setOutput("out-dir", dirs.site);
  return EXIT.pass;
}
