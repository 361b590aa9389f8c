import { existsSync, lstatSync, mkdtempSync, readdirSync, readlinkSync, realpathSync, rmSync } from "node:fs";
import { hostname, tmpdir } from "node:os";
import { join } from "node:path";
import { fingerprintOf } from "../input/hash.ts";
import { removeTrees } from "./remove.ts";
import { endDaemons, isRunning } from "./tree.ts";

export interface Scratch {
  dir: string;
  remove(): Promise<void>;
}

const open = new Set<string>();
process.on("exit", () => {
  for (const dir of open) {
    try {
      rmSync(dir, { recursive: true, force: true });
    } catch {
      // The next run sweeps it.
    }
  }
});

/** A private temporary folder. Its name holds the process id, so that a later run can clear up after a killed one. */
export function makeScratch(within: string = tmpdir()): Scratch {
  const parent = realpathSync(within);
  const prefix = `benchgate-${pidSpace()}-`;
  const swept = Promise.allSettled(abandoned(parent, prefix).map(sweep));
  const dir = mkdtempSync(join(parent, `${prefix}${process.pid}-`));
  open.add(dir);
  return {
    dir,
    async remove() {
      await Promise.all([removeTrees(dir), swept]);
      open.delete(dir);
    },
  };
}

/** Containers can share a temporary folder, and one's process ids mean nothing in another. */
function pidSpace(): string {
  const namespace = "/proc/self/ns/pid";
  return fingerprintOf([hostname(), existsSync(namespace) && readlinkSync(namespace)]).slice(0, 6);
}

function abandoned(parent: string, prefix: string): string[] {
  return readdirSync(parent)
    .filter((name) => name.startsWith(prefix))
    .filter((name) => {
      const pid = Number.parseInt(name.slice(prefix.length), 10);
      return pid > 0 && !isRunning(pid);
    })
    .map((name) => join(parent, name))
    .filter((dir) => lstatSync(dir, { throwIfNoEntry: false })?.uid === process.getuid?.());
}

async function sweep(dir: string): Promise<void> {
  endDaemons(dir);
  await removeTrees(dir);
}
