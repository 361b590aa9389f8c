import { getState, saveState, setOutput } from "@actions/core";
import { Interrupted, explain } from "../commands/shared/exit.ts";
import { saveLeftovers } from "./cache.ts";
import { annotate } from "./log.ts";
import { runMode } from "./modes/index.ts";
import { openStep } from "./step.ts";

const cancel = new AbortController();
for (const signal of ["SIGINT", "SIGTERM"]) {
  process.on(signal, () => cancel.abort(new Interrupted("The job was cancelled or ran out of time.")));
}
// Node's own exit code for a crash is 1, which would read as a regression.
process.on("uncaughtException", (error) => process.exit(fail(error)));

try {
  // The runner starts this file again as the post step, and only then provides the saved state.
  if (getState("started")) await saveLeftovers();
  else {
    saveState("started", "true");
    process.exitCode = await runMode(await openStep(cancel.signal));
  }
} catch (error) {
  process.exitCode = fail(error);
}

function fail(error: unknown): number {
  const { code, message } = explain(error);
  annotate("error", message);
  setOutput("verdict", "inconclusive");
  return code;
}
