import { existsSync, readFileSync, readdirSync } from "node:fs";
import { isWithin } from "../input/paths.ts";

const HAS_PROC = existsSync("/proc/self/environ");
/** Each round finds what was forked during the one before. */
const MOST_ROUNDS = 20;

/** False where no such process is left. A negative id names a process group. */
export function sendSignal(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}

/** A killed process still takes signals until its parent collects it, which in a container may be never. */
export function isRunning(pid: number): boolean {
  return sendSignal(pid, 0) && !/\) Z /.test(readProc(`${pid}/stat`));
}

/** Everything below a living process, whatever group or session it has moved to. */
export function descendantsOf(root: number): number[] {
  const parents = processIds().map((pid) => ({
    pid,
    parent: Number(/^PPid:\s*(\d+)/m.exec(readProc(`${pid}/status`))?.[1]),
  }));
  const tree = new Set([root]);
  for (const member of tree) for (const { pid, parent } of parents) if (parent === member) tree.add(pid);
  return [...tree].slice(1);
}

/**
 * Kills daemons, which have left their parent and its group. They are known by their HOME, which benchgate made and
 * gave to no other process. `older` were running before that HOME was in use, so they are not read.
 */
export function endDaemons(homesUnder: string, older: ReadonlySet<number> = new Set()): void {
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const newer = processIds().filter((pid) => !older.has(pid));
    const daemons = processesWith("HOME", (home) => isWithin(homesUnder, home), newer);
    if (daemons.length === 0) return;
    for (const pid of daemons) sendSignal(pid, "SIGKILL");
  }
}

/** The processes in whose environment this variable has a value that is ours. */
export function processesWith(
  variable: string,
  isOurs: (value: string) => boolean,
  among: number[] = processIds(),
): number[] {
  const setting = new RegExp(`(?:^|\0)${variable}=([^\0]*)`);
  return among.filter((pid) => {
    const value = setting.exec(readProc(`${pid}/environ`))?.[1];
    return value !== undefined && isOurs(value);
  });
}

export function processIds(): number[] {
  return HAS_PROC ? readdirSync("/proc").map(Number).filter(Boolean) : [];
}

function readProc(path: string): string {
  try {
    return readFileSync(`/proc/${path}`, "utf8");
  } catch {
    // The process has ended, or is another user's.
    return "";
  }
}
