import { mkdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { endDaemons } from "../../lib/process/tree.ts";
import { type Sandbox, type SandboxOptions, openSandbox } from "./sandbox/bubblewrap.ts";
import { type Trash, openTrash } from "./trash.ts";
import { type Variables, inheritedFrom } from "./variables.ts";

/** The machine that environments are made on. */
export interface Host {
  sandbox?: Sandbox;
  /** For the scorecard. `note` says why the sandbox is off, and how to turn it on. */
  status: { on: boolean; note?: string };
  /** What programs get of the job's variables. */
  inherited: Variables;
  scratchDir: string;
  trash: Trash;
  /** Makes an empty folder under `scratchDir`. */
  newFolder(): string;
  close(): Promise<void>;
}

export async function openHost(dir: string, options: SandboxOptions): Promise<Host> {
  const scratchDir = realpathSync(dir);
  const sandbox = await openSandbox({ ...options, hide: [...options.hide, scratchDir] });
  const trash = openTrash();
  let folders = 0;
  return {
    ...("note" in sandbox ? { status: { on: false, note: sandbox.note } } : { sandbox, status: { on: true } }),
    inherited: inheritedFrom(options.env),
    scratchDir,
    trash,
    newFolder() {
      const folder = join(scratchDir, String(folders++));
      mkdirSync(folder);
      return folder;
    },
    async close() {
      endDaemons(scratchDir);
      await trash.empty();
    },
  };
}
