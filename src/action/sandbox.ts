import { execa } from "execa";
import { installCommands } from "../trial/environment/sandbox/install.ts";
import { annotate, print } from "./log.ts";

const TIMEOUT_MS = 3 * 60_000;

/** Only a GitHub-hosted runner is known to be thrown away after the job. No other machine is changed. */
export function sandboxSetUp(signal: AbortSignal): (() => Promise<void>) | undefined {
  if (process.env["RUNNER_ENVIRONMENT"] !== "github-hosted") return undefined;
  let done: Promise<void> | undefined;
  return () => (done ??= setUpSandbox(signal));
}

async function setUpSandbox(signal: AbortSignal): Promise<void> {
  for (const command of installCommands()) {
    print(`Setting up the sandbox on this GitHub-hosted runner: sudo -n ${command.join(" ")}`);
    const options = { stdin: "ignore", timeout: TIMEOUT_MS, cancelSignal: signal, reject: false } as const;
    const { failed, stderr, shortMessage } = await execa("sudo", ["-n", ...command], options);
    signal.throwIfAborted();
    // The later commands may still work: one package source that is down fails `apt-get update`.
    if (failed)
      annotate("warning", `Could not set up the sandbox. Continuing anyway. ${shortMessage}\n${stderr ?? ""}`.trim());
  }
}
