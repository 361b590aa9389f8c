import { statfsSync, mkdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { DISK_FULL } from "../../lib/input/errors.ts";
import { MEGABYTE } from "../../lib/input/text.ts";
import { removeTrees } from "../../lib/process/remove.ts";
import { MachineError } from "../../lib/process/system.ts";
import { endDaemons } from "../../lib/process/tree.ts";
import { type Sandbox, type SandboxOptions, openSandbox } from "./sandbox/bubblewrap.ts";
import { type Variables, inheritedFrom } from "./variables.ts";

/** The machine that environments are made on. */
export interface Host {
  sandbox?: Sandbox;
  /** For the scorecard. `note` says why the sandbox is off, and how to turn it on. */
  status: { on: boolean; note?: string };
  /** What programs get of the job's variables. */
  inherited: Variables;
  scratchDir: string;
  /** Makes an empty folder under `scratchDir`. */
  newFolder(): string;
  /** Removes a folder while trials go on. It waits only where removal has fallen behind. */
  discard(folder: string): Promise<void>;
  close(): Promise<void>;
}

export async function openHost(dir: string, options: SandboxOptions): Promise<Host> {
  const scratchDir = realpathSync(dir);
  const sandbox = await openSandbox({ ...options, hide: [...options.hide, scratchDir] });
  let removing = Promise.resolve();
  let folders = 0;
  return {
    ...("note" in sandbox ? { status: { on: false, note: sandbox.note } } : { sandbox, status: { on: true } }),
    inherited: inheritedFrom(options.env),
    scratchDir,
    newFolder() {
      const folder = join(scratchDir, String(folders++));
      mkdirSync(folder);
      return folder;
    },
    async discard(folder) {
      const earlier = removing;
      // What stays is tried again, and reported, when the scratch folder goes.
      removing = earlier.then(() => removeTrees(folder)).catch(() => {});
      await earlier;
    },
    async close() {
      endDaemons(scratchDir);
      await removing;
    },
  };
}

const FULL_BYTES = MEGABYTE;
/** A program that hit a full disk may have cleared up after itself since. */
const NEARLY_FULL_BYTES = 512 * MEGABYTE;

/** A failure on a full disk says nothing about the agent. `said` is what the failing program printed. */
export function refuseFullDisk(dir: string, said: string): void {
  const { bavail, bfree, bsize, ffree, files } = statfsSync(dir);
  const free = (process.getuid?.() === 0 ? bfree : bavail) * bsize;
  const isFull = free < (DISK_FULL.test(said) ? NEARLY_FULL_BYTES : FULL_BYTES) || (files > 0 && ffree === 0);
  if (isFull) throw new MachineError(`no space left for ${dir}`, "ENOSPC");
}
