/** What `sh` refuses on Debian and Ubuntu, and a workflow's step, which runs under bash, accepts. */
const NEEDS_BASH = /^#!.*\bbash\b|\bpipefail\b|\[\[ |<<<|<\(|^\s*source /m;

/** The command that runs a user's script. One of several lines stops at the first that fails, as a workflow's step does. */
export function shellOf(script: string): [string, ...string[]] {
  const flags = script.trim().includes("\n") ? "-ec" : "-c";
  return [NEEDS_BASH.test(script) ? "bash" : "/bin/sh", flags, script];
}
