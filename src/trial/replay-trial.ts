import { compilePattern } from "../agents/trajectory/pattern-syntax.ts";
import { SlowPattern } from "../agents/trajectory/pattern.ts";
import type { Difference } from "../gateway/replay/difference-schema.ts";
import type { Recording } from "../gateway/replay/recording.ts";
import { InputError } from "../lib/input/errors.ts";
import type { TrialReport } from "../results/model.ts";
import type { Task } from "../suite/model.ts";
import { Diverged } from "./gateway-run.ts";
import { withAccess } from "./live-trial.ts";
import type { PreparedArm } from "./model.ts";
import { runTrial } from "./run-trial.ts";

/** `broke`: the model saw nothing new, and the trial now fails. `other`: it has other results, or could not run. */
export type Replay =
  | { is: "held"; report: TrialReport }
  | { is: "diverged"; difference: Difference }
  | { is: "broke" | "other"; cause: string };

/** Runs the real agent, tools and checks, while the gateway answers from the recording. No provider is asked. */
export async function replayTrial(
  arm: PreparedArm,
  task: Task,
  recording: Recording,
  { varying, learning = false, shiftPids }: { varying: Set<string>; learning?: boolean; shiftPids?: boolean },
): Promise<Replay> {
  const { suite, signal } = arm.runner;
  const masks = suite.run.masks.map(compilePattern).map((mask) => new RegExp(mask, `${mask.flags}g`));
  const { index, seed, paced = false } = recording;
  const request = { task: task.id, arm: arm.name, phase: "replay", index, attempt: 0, seed, planned: false, signal };
  const replay = { recording, masks, varying, learning, paced, shiftPids };
  const { result, session } = await withAccess(arm, task, { replay }, (own) =>
    runTrial(own, task, request).catch((error: unknown): TrialReport => {
      if (error instanceof SlowPattern) throw new InputError(error.message, { file: suite.path });
      // If the error is real, the live trial reports it.
      if (error instanceof Diverged || error instanceof InputError) return { outcome: "error", cause: error.message };
      throw error;
    }),
  );
  if (!session?.player) return { is: "other", cause: "it does not go through the gateway" };
  const { player, traffic } = session;
  const diverged = (): Replay | undefined =>
    player.difference && { is: "diverged", difference: { step: traffic.steps, ...player.difference } };
  const seen = diverged();
  if (seen) return seen;

  const { outcome, checks = [], cause } = result;
  if (outcome === "error") return { is: "other", cause: cause ?? "it ended in an error" };
  const failed = checks.find(({ status }, at) => status === "failed" && recording.checks[at]?.status === "held");
  if (failed) return { is: "broke", cause: `the check "${failed.name}" now fails` };
  if (outcome === "fail" && recording.outcome === "pass") return { is: "broke", cause: cause ?? "it now fails" };
  const changed = checks.find(({ status }, at) => status !== recording.checks[at]?.status);
  if (changed) return { is: "other", cause: `the check "${changed.name}" now has a different result` };
  player.end();
  return diverged() ?? { is: "held", report: result };
}
