import { setMaxListeners } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { quote } from "shlex";
import { glob } from "tinyglobby";
import { findInside, readInside } from "../../lib/process/confined.ts";
import type { Command, Environment, ExecOptions } from "../../lib/process/environment.ts";
import { type Program, runProgram } from "../../lib/process/run.ts";
import { MachineError } from "../../lib/process/system.ts";
import { endDaemons } from "../../lib/process/tree.ts";
import type { Fault } from "../../suite/task-schema.ts";
import { installFaults } from "./faults.ts";
import type { Host } from "./host.ts";
import { sandboxFailure } from "./sandbox/bubblewrap.ts";
import { type Variables, refuseUnfit } from "./variables.ts";
import { clear, reclaimFolder, writeOver } from "./workspace/copy-over.ts";
import { type Workspace, type WorkspaceSpec, openWorkspace } from "./workspace/workspace.ts";

export interface EnvironmentSpec {
  workspace: WorkspaceSpec;
  variables(paths: Environment["paths"]): Variables;
  /** What else the sandbox lets its programs read. */
  readable: string[];
  /** Only the agent meets these. */
  faults?: { list: Fault[]; seed: number };
  signal: AbortSignal;
}

/** An environment as its owner sees it. */
export interface StartedEnvironment extends Environment, Pick<Workspace, "copyIn" | "diff" | "changeAt"> {
  /** Undoes what the agent may have done to the folders themselves, so that checks can use them. */
  reclaim(): Promise<void>;
  /** Ends its programs and removes its files. */
  stop(): Promise<void>;
}

/** Makes a workspace, a HOME and a sandbox. Agents, checks, `build` and `setup` all run in one of these. */
export async function startEnvironment(host: Host, spec: EnvironmentSpec): Promise<StartedEnvironment> {
  const { readable, faults, signal } = spec;
  const root = host.newFolder();
  const at = (name: string): string => join(root, name);
  const paths = { workspace: spec.workspace.inPlace ?? at("workspace"), home: at("home"), exchange: at("exchange") };
  const variables = { ...host.inherited, ...spec.variables(paths) };
  refuseUnfit(variables);
  for (const dir of ["home", "tmp", "exchange"]) mkdirSync(at(dir));
  // Each running program listens to it, and Node warns from the eleventh.
  setMaxListeners(0, signal);

  const roles = {
    agent: { home: paths.home, tmp: at("tmp"), PATH: variables["PATH"]! },
    check: { home: at("check-home"), tmp: at("check-home"), PATH: variables["PATH"]! },
  };
  if (faults?.list.length) {
    const dir = join(paths.exchange, "faults");
    roles.agent.PATH = installFaults(faults.list, { dir, seed: faults.seed, path: roles.agent.PATH });
    // Some agents run commands in a login shell, where /etc/profile may set PATH afresh.
    writeFileSync(join(paths.home, ".profile"), `export PATH=${quote(roles.agent.PATH)}\n`);
  }
  const workspace = await openWorkspace(host, root, spec.workspace);

  const programOf = (command: Command, { env: added = {}, role = "agent" }: ExecOptions): Program => {
    refuseUnfit(added);
    const { home, tmp, PATH } = roles[role];
    const [file, ...args] = typeof command === "string" ? ["/bin/sh", "-c", command] : command;
    const env = { TMPDIR: tmp, ...variables, PATH, HOME: home, ...added };
    const plain = { command: file, args, env, cwd: paths.workspace };
    const writable = Object.fromEntries([home, tmp, paths.exchange].map((dir) => [dir, dir]));
    writable[paths.workspace] = workspace.overlay?.mountedAt ?? paths.workspace;
    return host.sandbox?.confine(plain, { readable, writable, enter: workspace.overlay?.enter }) ?? plain;
  };

  let launched = false;
  return {
    paths,
    signal,
    copyIn: workspace.copyIn,
    diff: workspace.diff,
    changeAt: workspace.changeAt,
    launch(command, env) {
      launched = true;
      return programOf(command, { env });
    },
    async exec(command, options = {}) {
      if (options.role === "check") workspace.reclaim();
      const finished = await runProgram(programOf(command, options), {
        ...options,
        // In the sandbox the kernel ends a program's daemons with it.
        home: host.sandbox ? undefined : roles[options.role ?? "agent"].home,
        signal: options.signal ? AbortSignal.any([options.signal, signal]) : signal,
      });
      const failure = host.sandbox && sandboxFailure(finished);
      if (failure) throw new MachineError(`the sandbox did not start (${failure})`);
      return finished;
    },
    find: (folder, path) => findInside(paths[folder], path),
    readFile: (folder, path, maxBytes) => readInside(paths[folder], path, maxBytes),
    writeFile: (folder, path, text) => writeOver(paths[folder], path, text),
    glob: (folder, pattern) =>
      glob(pattern, { cwd: paths[folder], followSymbolicLinks: false, expandDirectories: false }),
    async reclaim() {
      workspace.reclaim();
      reclaimFolder(paths.exchange);
      await clear(roles.check.home);
      mkdirSync(roles.check.home);
    },
    async stop() {
      if (launched) endDaemons(root);
      await workspace.close();
    },
  };
}
