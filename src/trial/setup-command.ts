import { retryWhile } from "../lib/process/retry.ts";
import { EXIT_ERROR, type Finished, endingOf, outputOf } from "../lib/process/run.ts";
import { excerpt } from "../lib/text/cut.ts";
import { refuseFullDisk } from "./environment/host.ts";
import { startEnvironment } from "./environment/start.ts";
import type { Variables } from "./environment/variables.ts";
import type { BrokenArm } from "./model.ts";
import type { TrialRunner } from "./runner.ts";

const TIMEOUT_MS = 30 * 60 * 1000;
const LONGEST_OUTPUT = 8000;

/** A command that runs once, before any trial. */
export interface SetupCommand {
  stage: BrokenArm["stage"];
  /** Starts a sentence: "The candidate's build". */
  subject: string;
  command: string;
  dir: string;
  variables: Variables;
  readable: string[];
}

/** Runs a `build` or a `setup`, and gives what is wrong if it failed. */
export async function runSetupCommand(runner: TrialRunner, step: SetupCommand): Promise<BrokenArm | undefined> {
  const finished = await retryWhile(
    ({ exitCode }) => exitCode === EXIT_ERROR,
    () => runOnce(runner, step),
    { retries: runner.suite.run.retries, signal: runner.signal },
  );
  runner.signal.throwIfAborted();
  if (finished.exitCode === 0 && !finished.timedOut) return undefined;

  const said = outputOf(finished);
  refuseFullDisk(step.dir, said);
  return {
    ready: false,
    stage: step.stage,
    problem: `${step.subject} failed: it ${endingOf(finished)}.`,
    output: excerpt(runner.redact(said), LONGEST_OUTPUT),
    ...(finished.exitCode === EXIT_ERROR && { temporary: true }),
  };
}

async function runOnce(
  { host, signal }: TrialRunner,
  { command, dir, variables, readable }: SetupCommand,
): Promise<Finished> {
  const environment = await startEnvironment(host, {
    workspace: { inPlace: dir },
    variables: () => variables,
    readable,
    signal,
  });
  try {
    return await environment.exec(command, { timeoutMs: TIMEOUT_MS });
  } finally {
    await environment.stop();
  }
}
