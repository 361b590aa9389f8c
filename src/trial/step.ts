import { join } from "node:path";
import pRetry from "p-retry";
import { EXIT_ERROR, type Finished, endingOf } from "../process/shell.ts";
import { excerpt } from "../text/excerpt.ts";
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
  let finished!: Finished;
  const tryAgain = new Error("exit 75");
  await pRetry(
    async () => {
      finished = await runOnce(rig, step);
      if (finished.exitCode === EXIT_ERROR) throw tryAgain;
    },
    { retries: rig.suite.run.retries, signal: rig.signal, shouldRetry: ({ error }) => error === tryAgain },
  ).catch((error: unknown) => {
    if (error !== tryAgain) throw error;
  });
  rig.signal.throwIfAborted();
  if (finished.exitCode === 0 && !finished.timedOut) return undefined;

  const said = `${finished.stdout.trim()}\n${finished.stderr.trim()}`.trim();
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
