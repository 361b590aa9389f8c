import { mkdirSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { quote } from "shlex";
import { seededRandom } from "../../decide/stats/random.ts";
import { known } from "../../lib/collections.ts";
import { seedOf } from "../../lib/input/hash.ts";
import { MEGABYTE } from "../../lib/input/text.ts";
import type { Environment } from "../../lib/process/environment.ts";
import type { Fault } from "../../suite/fault-schema.ts";

/** After this many calls of one command in one trial, its schedule starts again. */
const SCHEDULED_CALLS = 1000;

/** In the exchange folder. */
export const FAULTS_FOLDER = "faults";
/** A line for each fault that fired, with its call. */
const FIRED_FILE = "fired";

/** How many calls of commands went wrong on purpose. */
export function firedCommandFaults(environment: Environment): number {
  const file = environment.readFile("exchange", join(FAULTS_FOLDER, FIRED_FILE), 10 * MEGABYTE);
  return "bytes" in file ? new Set(file.bytes.toString().split("\n").filter(Boolean)).size : 0;
}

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
  for (const command of new Set(known(faults.map((fault) => fault.command)))) {
    const calls = join(seenAs, `calls-${command}`);
    mkdirSync(join(dir, `calls-${command}`));
    const troubles = faults
      .filter((fault) => fault.command === command)
      .flatMap((fault, index) => troublesOf(fault, seedOf(seed, command, index), join(seenAs, FIRED_FILE)));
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

function troublesOf(fault: Fault, seed: number, firedFile: string): string[] {
  const { command, fail = 0, hang = 0, exitCode, message, lag, lagRate, times } = fault;
  const [forLag, forFailure] = ["lag", "fail"].map((kind) => seededRandom(seedOf(seed, kind)));
  const calls = Array.from({ length: SCHEDULED_CALLS }, (_, call) => {
    const draw = forFailure!();
    return {
      call,
      lag: lag !== undefined && forLag!() < lagRate,
      fail: draw < fail,
      hang: draw >= fail && draw < fail + hang,
    };
  })
    .filter((each) => each.lag || each.fail || each.hang)
    .slice(0, times);
  const at = (kind: "lag" | "fail" | "hang", action: string): string[] => {
    const numbers = calls.filter((each) => each[kind]).map(({ call }) => call);
    const number = times === undefined ? `$((benchgate_call % ${SCHEDULED_CALLS}))` : "$benchgate_call";
    const note = `echo "${command} $benchgate_call" >>${quote(firedFile)}`;
    return numbers.length > 0 ? [`case ${number} in ${numbers.join("|")}) ${note}; ${action};; esac`] : [];
  };
  const said = quote(message ?? `${command}: temporarily unavailable`);
  return [
    ...at("lag", `command -p sleep ${(lag ?? 0) / 1000}`),
    ...at("fail", `printf '%s\\n' ${said} >&2; exit ${exitCode}`),
    ...at("hang", "command -p sleep 86400; exit 124"),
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
