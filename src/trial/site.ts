import { setMaxListeners } from "node:events";
import { mkdirSync } from "node:fs";
import type { AgentSite } from "../agents/agent.ts";
import { InputError } from "../lib/input/errors.ts";
import { runProgram } from "../lib/process/run.ts";
import { MachineError } from "../lib/process/system.ts";
import type { Environment } from "./environment.ts";
import type { Rig } from "./rig.ts";
import { sandboxFailure } from "./sandbox/bubblewrap.ts";
import type { Workspace } from "./workspace/workspace.ts";

/** Linux allows 128 KiB for one variable, with its name. */
const LONGEST_VARIABLE = 128 * 1024 - 2;

export interface SiteOptions {
  workspace: Pick<Workspace, "dir" | "overlay">;
  /** These two are made here. */
  home: string;
  tmp?: string;
  env: Environment;
  /** What else the sandbox lets it read, and write. */
  readable: string[];
  writable?: string[];
  signal: AbortSignal;
}

/** A place to run programs. Agents, checks, `build` and `setup` all get their environment and sandbox from here. */
export function openSite(rig: Rig, options: SiteOptions): AgentSite {
  const { workspace, home, tmp = home, readable, signal } = options;
  for (const dir of new Set([home, tmp])) mkdirSync(dir);
  const env = { ...rig.inherited, TMPDIR: tmp, ...options.env, HOME: home };
  refuseUnfit(env);
  // Each running program listens to it, and Node warns from the eleventh.
  setMaxListeners(0, signal);
  const writable = Object.fromEntries([home, tmp, ...(options.writable ?? [])].map((dir) => [dir, dir]));
  writable[workspace.dir] = workspace.overlay?.mountedAt ?? workspace.dir;

  const launch: AgentSite["launch"] = ([command, ...args], added) => {
    const plain = { command, args, env: { ...env, ...added }, cwd: workspace.dir };
    return rig.sandbox?.confine(plain, { readable, writable, enter: workspace.overlay?.enter }) ?? plain;
  };
  return {
    workspace: workspace.dir,
    home,
    signal,
    launch,
    async shell(command, { env: added, signal: own, ...rest } = {}) {
      const program = launch(typeof command === "string" ? ["/bin/sh", "-c", command] : command, added);
      const finished = await runProgram(program, {
        ...rest,
        home,
        signal: own ? AbortSignal.any([own, signal]) : signal,
      });
      const failure = rig.sandbox && sandboxFailure(finished);
      if (failure) throw new MachineError(`the sandbox did not start (${failure})`);
      return finished;
    },
  };
}

function refuseUnfit(env: Environment): void {
  for (const [name, value] of Object.entries(env)) {
    if (Buffer.byteLength(name + value) <= LONGEST_VARIABLE && !value.includes("\0")) continue;
    throw new InputError(
      `${name} is over 128 KB or has a NUL in it, which no variable can hold. Put the text in a file.`,
    );
  }
}
