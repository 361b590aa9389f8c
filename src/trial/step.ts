import { join } from "node:path";
import { retryWhile } from "../lib/process/retry.ts";
import { EXIT_ERROR, type Finished, endingOf, outputOf } from "../lib/process/shell.ts";
import { excerpt } from "../lib/text/cut.ts";
import { refuseFullDisk } from "./disk.ts";
import type { Environment } from "./environment.ts";
import type { Rig } from "./rig.ts";
import { openSite } from "./site.ts";

const TIMEOUT_MS = 30 * 60 * 1000;
const LONGEST_OUTPUT = 8000;

export interface BrokenArm {
  ready: false;
  stage: "library" | "build" | "setup" | "load";
  problem: string;
  output: string;
  /** It exited 75 on every try: the trouble is not the change's doing. */
  temporary?: boolean;
}

/** A command that runs once, before any trial. */
export interface Step {
  stage: BrokenArm["stage"];
  /** Starts a sentence: "The candidate's build". */
  subject: string;
  command: string;
  dir: string;
  env: Environment;
  readable: string[];
}

/** Runs a `build` or a `setup`, and gives what is wrong if it failed. */
export async function runStep(rig: Rig, step: Step): Promise<BrokenArm | undefined> {
  const finished = await retryWhile(
    ({ exitCode }) => exitCode === EXIT_ERROR,
    () => runOnce(rig, step),
    { retries: rig.suite.run.retries, signal: rig.signal },
  );
  rig.signal.throwIfAborted();
  if (finished.exitCode === 0 && !finished.timedOut) return undefined;

  const said = outputOf(finished);
  refuseFullDisk(step.dir, said);
  return {
    ready: false,
    stage: step.stage,
    problem: `${step.subject} failed: it ${endingOf(finished)}.`,
    output: excerpt(rig.redact(said), LONGEST_OUTPUT),
    ...(finished.exitCode === EXIT_ERROR && { temporary: true }),
  };
}

async function runOnce(rig: Rig, { command, dir, env, readable }: Step): Promise<Finished> {
  const folder = rig.newFolder();
  const [home, tmp] = [join(folder, "home"), join(folder, "tmp")];
  const site = openSite(rig, { workspace: { dir }, home, tmp, env, readable, signal: rig.signal });
  try {
    return await site.shell(command, { timeoutMs: TIMEOUT_MS });
  } finally {
    await rig.trash.discard(folder, "large");
  }
}
