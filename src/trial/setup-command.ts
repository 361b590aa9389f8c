import { retryWhile } from "../lib/process/retry.ts";
import { EXIT_ERROR, type Finished, endingOf, outputOf } from "../lib/process/run.ts";
import { excerpt } from "../lib/text/cut.ts";
import { type EnvironmentSpec, startEnvironment } from "./environment/start.ts";
import type { Template } from "./environment/workspace/template.ts";
import type { BrokenArm } from "./model.ts";
import type { TrialRunner } from "./runner.ts";

const TIMEOUT_MS = 30 * 60 * 1000;
export const LONGEST_OUTPUT = 8000;

/** How package managers, git and curl say that the network or a registry failed them. */
const NETWORK_TROUBLE = new RegExp(
  [
    "\\b(ECONNRESET|ETIMEDOUT|EAI_AGAIN|ENETUNREACH|ERR_SOCKET_TIMEOUT|E50[234]|E429)\\b",
    "socket hang up|connection (reset by peer|timed out)|temporary failure (in name resolution|resolving)",
    "TLS handshake timeout|spurious network error|ReadTimeoutError|could not resolve host",
    "\\b(502 Bad Gateway|503 Service Unavailable|504 Gateway Time-?out|429 Too Many Requests)",
  ].join("|"),
  "i",
);

/** A `build` or a `setup`, which runs before any trial. */
export interface SetupCommand {
  stage: BrokenArm["stage"];
  /** Starts a sentence: "The candidate's build". */
  subject: string;
  command: string;
  /** Called for each attempt, so that none starts from what a failed one left. */
  environment(): Promise<Omit<EnvironmentSpec, "signal">> | Omit<EnvironmentSpec, "signal">;
}

/** Gives what a `setup` made, or what is wrong. A failure counts only where it repeats. */
export async function runSetupCommand(
  runner: TrialRunner,
  step: SetupCommand,
): Promise<{ ready: true; made?: Template } | BrokenArm> {
  const { host, signal, suite } = runner;
  let [made, attempts]: [Template | undefined, number] = [undefined, 0];
  const attempt = async (): Promise<Finished> => {
    attempts++;
    const spec = await step.environment();
    const turn = await host.sharedPorts?.take("yes");
    try {
      const environment = await startEnvironment(host, { ...spec, signal });
      try {
        const finished = await environment.exec(step.command, { timeoutMs: TIMEOUT_MS });
        if (succeeded(finished) && spec.purpose === "setup") made = await environment.keep(host.newFolder());
        return finished;
      } finally {
        await environment.stop();
      }
    } finally {
      turn?.end();
    }
  };
  const isWorthRetrying = (each: Finished): boolean =>
    !succeeded(each) && !each.timedOut && (attempts === 1 || isTemporary(each));
  const finished = await retryWhile(isWorthRetrying, attempt, { retries: suite.run.retries, signal });
  signal.throwIfAborted();
  if (succeeded(finished)) return { ready: true, made };

  const said = outputOf(finished);
  host.refuseFullDisk(said);
  return {
    ready: false,
    stage: step.stage,
    problem: `${step.subject} failed: it ${endingOf(finished)}.`,
    output: excerpt(runner.redact(said), LONGEST_OUTPUT),
    ...(isTemporary(finished) && { temporary: true }),
  };
}

function succeeded({ exitCode, timedOut }: Finished): boolean {
  return exitCode === 0 && !timedOut;
}

/** Only the last lines count: a tool also prints errors that it recovered from. */
function isTemporary(finished: Finished): boolean {
  return finished.exitCode === EXIT_ERROR || NETWORK_TROUBLE.test(outputOf(finished).split("\n").slice(-15).join("\n"));
}
