import { chmodSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { runProgram } from "../../../lib/process/run.ts";
import type { Sandbox } from "./bubblewrap.ts";
import { findProgram } from "./programs.ts";

const ENV = { PATH: "/usr/bin:/bin:/usr/sbin:/sbin" };
// `volatile` spares the unmount a sync of the whole disk.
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
 * A waiting process holds the namespace open. Undefined where the machine cannot do this.
 */
export async function mountOverlay(sandbox: Sandbox, lower: string, dir: string): Promise<Overlay | undefined> {
  const nsenter = findProgram("nsenter", ENV.PATH);
  if (!nsenter) return undefined;
  for (const name of ["upper", "work", "merged"]) mkdirSync(join(dir, name), { recursive: true });
  // Mount options have no way to quote a comma or a colon in a path.
  symlinkSync(lower, join(dir, "lower"));

  const asRoot = ["--unshare-user", "--uid", "0", "--gid", "0", "--cap-add", "ALL", "--dev-bind", "/", "/"];
  const script = `${MOUNT} && echo $$ && exec cat`;
  const holder = execa(sandbox.program, [...asRoot, "--chdir", dir, "/bin/sh", "-c", script], {
    env: ENV,
    extendEnv: false,
    detached: true,
    reject: false,
  });
  const pid = await Promise.race([
    new Promise<number>((resolve) => holder.stdout.once("data", (line) => resolve(Number(String(line))))),
    holder.then(() => undefined),
  ]);
  if (pid === undefined) return undefined;

  const mountedAt = join(dir, "merged");
  return {
    outside: `/proc/${pid}/root${mountedAt}`,
    mountedAt,
    enter: [nsenter, "--target", String(pid), "--user", "--mount", "--preserve-credentials", "--"],
    upper: join(dir, "upper"),
    async close() {
      holder.stdin.end();
      await holder;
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
    const launch = { command: "mkdir", args: [`benchgate-${process.pid}`], env: ENV, cwd: overlay.mountedAt };
    const access = { readable: [], writable: { [overlay.mountedAt]: overlay.mountedAt }, enter: overlay.enter };
    return (await runProgram(sandbox.confine(launch, access))).exitCode === 0;
  } finally {
    await overlay.close();
  }
}
