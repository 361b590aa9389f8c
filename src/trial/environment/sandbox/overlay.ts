import { chmodSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { runProgram } from "../../../lib/process/run.ts";
import type { Sandbox } from "./bubblewrap.ts";
import { SYSTEM_PATH, enter, startHolder } from "./holder.ts";
import { INSIDE } from "./paths.ts";

// With `volatile`, unmounting does not sync the whole disk.
const MOUNT = "mount -n -t overlay -o lowerdir=lower,upperdir=upper,workdir=work,userxattr,volatile overlay merged";

/** A writable view of a folder that copies only what is written to. */
export interface Overlay {
  /** Its path for benchgate. */
  outside: string;
  /** Its path for a command that `enter` runs. */
  mountedAt: string;
  enter: string[];
  /** Holds all that was written. */
  upper: string;
  close(): Promise<void>;
}

/**
 * Mounts an overlay in a namespace of its own, so it takes no privilege and goes away even if benchgate is killed.
 * `within` enters the namespaces that it is to lie in. Undefined where the machine cannot do this.
 */
export async function mountOverlay(
  sandbox: Sandbox,
  lower: string,
  dir: string,
  within: string[] = [],
): Promise<Overlay | undefined> {
  for (const name of ["upper", "work", "merged"]) mkdirSync(join(dir, name), { recursive: true });
  // Mount options have no way to quote a comma or a colon in a path.
  symlinkSync(lower, join(dir, "lower"));
  const asRoot = ["--unshare-user", "--uid", "0", "--gid", "0", "--cap-add", "ALL", "--dev-bind", "/", "/"];
  const holder = await startHolder([...within, sandbox.program, ...asRoot, "--chdir", dir], `${MOUNT} && echo $$`);
  if ("problem" in holder) return undefined;

  const mountedAt = join(dir, "merged");
  return {
    outside: `/proc/${holder.printed}/root${mountedAt}`,
    mountedAt,
    enter: enter(Number(holder.printed), "--mount"),
    upper: join(dir, "upper"),
    async close() {
      await holder.close();
      // The kernel leaves this folder with no permissions, which would slow its removal.
      chmodSync(join(dir, "work/work"), 0o700);
    },
  };
}

/** Whether this machine can mount an overlay on that folder and start the sandbox within it. */
export async function canOverlay(sandbox: Sandbox, lower: string, dir: string): Promise<boolean> {
  const overlay = await mountOverlay(sandbox, lower, dir);
  if (!overlay) return false;
  try {
    const program = {
      command: "mkdir",
      args: [`benchgate-${process.pid}`],
      env: { PATH: SYSTEM_PATH },
      cwd: INSIDE.workspace,
    };
    const access = { writable: { [INSIDE.workspace]: overlay.mountedAt }, enter: overlay.enter };
    return (await runProgram(sandbox.confine(program, access))).exitCode === 0;
  } finally {
    await overlay.close();
  }
}
