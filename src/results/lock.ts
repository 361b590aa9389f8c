import { linkSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { InputError, codeOf } from "../lib/input/errors.ts";
import { isRunning } from "../lib/process/tree.ts";
import { makeFolder } from "./files.ts";

/**
 * Keeps other runs out of a folder until the returned function is called. The lock names its process, where a lock
 * library's would expire after a wait, so that a killed run can be resumed at once.
 */
export function lockFolder(dir: string): () => void {
  makeFolder(dir);
  const lock = join(dir, ".lock");
  const draft = `${lock}.${process.pid}`;
  writeFileSync(draft, `${process.pid} ${hostname()}`);
  try {
    for (;;) {
      try {
        linkSync(draft, lock);
        return () => rmSync(lock, { force: true });
      } catch (error) {
        if (codeOf(error) !== "EEXIST") throw error;
      }
      const holder = holderOf(lock);
      if (holder !== undefined) {
        throw new InputError(`another run (process ${holder}) is writing here. Wait, or give this one its own --out.`, {
          file: dir,
        });
      }
      rmSync(lock, { force: true });
    }
  } finally {
    rmSync(draft, { force: true });
  }
}

function holderOf(lock: string): number | undefined {
  try {
    const [pid, host] = readFileSync(lock, "utf8").split(" ");
    return host === hostname() && Number(pid) !== process.pid && isRunning(Number(pid)) ? Number(pid) : undefined;
  } catch {
    return undefined;
  }
}
