import { mkdirSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { quote } from "shlex";
import { seededRandom } from "../../decide/stats/random.ts";
import { seedOf } from "../../lib/input/hash.ts";
import type { Fault } from "../../suite/task-schema.ts";

/** After this many calls of one command in one trial, its schedule starts again. */
const SCHEDULED_CALLS = 1000;

/**
 * Puts a stand-in for each faulty command in `dir`, which programs see at `seenAs`, and gives the PATH that finds them first. Which calls go wrong
 * depends on the seed and the call's number alone, so both trials of a pair meet the same trouble.
 */
export function installFaults(
  faults: Fault[],
  { dir, seenAs, seed, path }: { dir: string; seenAs: string; seed: number; path: string },
): string {
  const bin = join(seenAs, "bin");
  mkdirSync(join(dir, "bin"), { recursive: true });
  for (const command of new Set(faults.map((fault) => fault.command))) {
    const calls = join(seenAs, `calls-${command}`);
    mkdirSync(join(dir, `calls-${command}`));
    const troubles = faults
      .filter((fault) => fault.command === command)
      .flatMap((fault, index) => troublesOf(fault, seedOf(seed, command, index)));
    const script = ["#!/bin/sh", ...count(calls), ...troubles, ...handOver(command, bin)];
    writeFileSync(join(dir, "bin", command), `${script.join("\n")}\n`, { mode: 0o755 });
  }
  return bin + delimiter + path;
}

/** Creating a file is atomic, so calls that overlap still get a number each. */
function count(calls: string): string[] {
  return [
    "set -C",
    "benchgate_call=0",
    `while [ -w ${quote(calls)} ] && ! { true >${quote(calls)}/$benchgate_call; } 2>/dev/null; do`,
    `  [ -e ${quote(calls)}/$benchgate_call ] || break`,
    "  benchgate_call=$((benchgate_call + 1))",
    "done",
  ];
}

function troublesOf({ command, fail, exitCode, message, lag, lagRate }: Fault, seed: number): string[] {
  const at = (share: number, kind: string, action: string): string[] => {
    const random = seededRandom(seedOf(seed, kind));
    const calls = Array.from({ length: SCHEDULED_CALLS }, (_, call) => call).filter(() => random() < share);
    return calls.length > 0
      ? [`case $((benchgate_call % ${SCHEDULED_CALLS})) in ${calls.join("|")}) ${action};; esac`]
      : [];
  };
  const said = quote(message ?? `${command}: temporarily unavailable`);
  return [
    ...(lag === undefined ? [] : at(lagRate, "lag", `command -p sleep ${lag / 1000}`)),
    ...at(fail ?? 0, "fail", `printf '%s\\n' ${said} >&2; exit ${exitCode}`),
  ];
}

/** The real program is looked up on each call, because the agent may have installed it. */
function handOver(command: string, bin: string): string[] {
  return [
    "set -f; IFS=:",
    "for benchgate_dir in $PATH; do",
    `  benchgate_file=$benchgate_dir/${command}`,
    `  [ "$benchgate_dir" != ${quote(bin)} ] && [ -f "$benchgate_file" ] && [ -x "$benchgate_file" ] && exec "$benchgate_file" "$@"`,
    "done",
    `echo '${command}: not found' >&2; exit 127`,
  ];
}
