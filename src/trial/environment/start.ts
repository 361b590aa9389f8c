import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { quote } from "shlex";
import { glob } from "tinyglobby";
import { known, once } from "../../lib/collections.ts";
import { findInside, readInside } from "../../lib/process/confined.ts";
import type { Command, Environment, ExecOptions } from "../../lib/process/environment.ts";
import { type Program, runProgram } from "../../lib/process/run.ts";
import { shellOf } from "../../lib/process/shell.ts";
import { MachineError } from "../../lib/process/system.ts";
import { endDaemons } from "../../lib/process/tree.ts";
import type { Fault } from "../../suite/fault-schema.ts";
import { connectThrough } from "./connect.ts";
import { FAULTS_FOLDER, installFaults } from "./faults.ts";
import { type SharedFolders, makeHome, seenPath, seenPathIn } from "./folders.ts";
import type { Host } from "./host.ts";
import { USED_CHECKOUT, usedCheckoutError } from "./installed-checkout.ts";
import { publishPorts } from "./publish.ts";
import { sandboxFailure } from "./sandbox/bubblewrap.ts";
import { INSIDE } from "./sandbox/paths.ts";
import { javaHomeVariables, makeKeptFolders } from "./toolchains.ts";
import { type Variables, refuseUnfit } from "./variables.ts";
import { reclaimFolder, writeOver } from "./workspace/copy-over.ts";
import { type Template, keepAsTemplate } from "./workspace/template.ts";
import { type Workspace, type WorkspaceSpec, openWorkspace } from "./workspace/workspace.ts";

/** One for all environments: the stack of an error made at each stop would keep that trial in memory. */
const STOPPED = new DOMException("The environment has stopped.", "AbortError");

export interface EnvironmentSpec extends WorkspaceSpec, SharedFolders {
  /** A `build` works in the source, and may write to it. A `setup` is followed by `keep`. */
  purpose: "build" | "setup" | "trial";
  variables(paths: Environment["paths"]): Variables;
  /** Ports that its services listen on. No server of the job's answers on these. */
  ownPorts?: number[];
  /** Only the agent meets these. */
  faults?: { list: Fault[]; seed: number };
  signal: AbortSignal;
}

/** An environment as its owner sees it. */
export interface StartedEnvironment extends Environment, Pick<Workspace, "copyIn" | "markStart" | "diff" | "changeAt"> {
  /** Undoes what the agent may have done to the folders themselves, so that checks can use them. */
  reclaim(): void;
  /** Moves its files into this new folder, for other environments to start from. */
  keep(dir: string): Promise<Template>;
  /** Lets this machine, and environments that start later, reach the ports that it listens on now. */
  publishPorts(): Promise<void>;
  /** Ends its programs and removes its files. */
  stop(): Promise<void>;
}

/** Makes a workspace, a network and a sandbox. Services, agents, checks, `build` and `setup` all run in one of these. */
export async function startEnvironment(host: Host, spec: EnvironmentSpec): Promise<StartedEnvironment> {
  const { sandbox } = host;
  const root = host.newFolder();
  const at = (name: string): string => join(root, name);
  const seen = (name: "workspace" | "home" | "exchange" | "tmp"): string => seenPath(host, name, at(name));
  const paths = { workspace: seen("workspace"), home: seen("home"), exchange: seen("exchange") };
  const variables = withRedirects(host, { ...host.inherited, ...spec.variables(paths) }, paths.exchange);
  refuseUnfit(variables);
  const stopping = new AbortController();
  const signal = AbortSignal.any([spec.signal, stopping.signal]);
  // Each running program listens to it, and Node warns from the eleventh.
  setMaxListeners(0, signal, spec.signal);

  const network = await sandbox?.openNetwork?.(spec.ownPorts ?? []);
  const workspace = await openWorkspace(host, root, spec, network?.enter).catch(async (error: unknown) => {
    await Promise.all([network?.close(), host.discard(root)]);
    throw error;
  });
  for (const name of ["tmp", "exchange"]) mkdirSync(at(name));
  if (spec.purpose === "setup") makeKeptFolders(at("tools"));
  makeHome(host, at("home"), at("tools"));
  const agentPath = withFaults(spec, variables["PATH"]!, {
    dir: at("exchange"),
    seenAs: paths.exchange,
    home: at("home"),
  });

  const homes = new Map([["agent", at("home")]]);
  const homeOf = (role: string): string => {
    return once(homes, role, () => {
      // Its name cannot be guessed, so the agent has planted nothing there.
      const home = at(`home-${randomUUID()}`);
      makeHome(host, home, at("tools"));
      return home;
    });
  };
  const programOf = (command: Command, { env: added = {}, role = "agent" }: ExecOptions): Program => {
    refuseUnfit(added);
    const [file, ...args] = typeof command === "string" ? shellOf(command) : command;
    const HOME = seenPath(host, "home", homeOf(role));
    const [PATH, TMPDIR] = [role === "agent" ? agentPath : variables["PATH"]!, role === "check" ? HOME : seen("tmp")];
    const env = { TMPDIR, ...(!sandbox && javaHomeVariables(HOME)), ...variables, PATH, HOME, ...added };
    const cwd = spec.purpose === "build" ? seenPath(host, "source", spec.source!) : paths.workspace;
    if (!sandbox) return { command: file, args, env, cwd };
    const source: Record<string, string> = spec.source === undefined ? {} : { [INSIDE.source]: spec.source };
    const writable = {
      [INSIDE.workspace]: workspace.overlay?.mountedAt ?? at("workspace"),
      [INSIDE.home]: homeOf(role),
      [INSIDE.exchange]: at("exchange"),
      [INSIDE.tmp]: at("tmp"),
      ...(existsSync(at("tools")) && { [INSIDE.tools]: at("tools") }),
      ...(spec.purpose === "build" && source),
    };
    const readOnly = { ...(spec.purpose !== "build" && source), ...(spec.agent && { [INSIDE.agent]: spec.agent }) };
    const enter = [...(network?.enter ?? []), ...(workspace.overlay?.enter ?? [])];
    return sandbox.confine({ command: file, args, env, cwd }, { readOnly, writable, enter });
  };

  const running = new Set<Promise<unknown>>();
  const run = (program: Program, options: ExecOptions): ReturnType<Environment["exec"]> => {
    // In the sandbox the kernel ends a program's daemons with it.
    const home = sandbox ? undefined : homeOf(options.role ?? "agent");
    const either = options.signal ? AbortSignal.any([options.signal, signal]) : signal;
    const ended = runProgram(program, { ...options, home, signal: either });
    running.add(ended);
    return (host.sharedPorts?.watch(ended) ?? ended).finally(() => running.delete(ended));
  };
  let launched = false;

  return {
    ...workspace,
    paths,
    signal,
    pathOf: (file) => seenPathIn(host, spec, file),
    async exec(command, options = {}) {
      if (options.role === "check") workspace.reclaim();
      const finished = await run(programOf(command, options), options);
      const failure = sandbox && sandboxFailure(finished);
      if (failure) throw new MachineError(`the sandbox did not start (${failure})`);
      const used = readInside(at("exchange"), USED_CHECKOUT, 1000);
      if ("bytes" in used) throw usedCheckoutError(used.bytes.toString().trim());
      return finished;
    },
    launch(command, env) {
      launched = true;
      return programOf(command, { env });
    },
    connect: (address) =>
      connectThrough(spec.ownPorts?.includes(address.port) ? network?.enter : undefined, address, signal),
    find: (folder, path) => findInside(at(folder), path, paths[folder]),
    readFile: (folder, path, maxBytes) => readInside(at(folder), path, maxBytes, paths[folder]),
    writeFile: (folder, path, text) => writeOver(at(folder), path, text).then(() => join(paths[folder], path)),
    glob: (folder, pattern) =>
      glob(pattern, { cwd: at(folder), followSymbolicLinks: false, expandDirectories: false, dot: true }),
    reclaim() {
      workspace.reclaim();
      reclaimFolder(at("exchange"));
    },
    keep: (dir) => keepAsTemplate(root, sandbox ? INSIDE.root : root, dir),
    publishPorts: async () => network && publishPorts(network.enter, network.forwarded, signal),
    async stop() {
      stopping.abort(STOPPED);
      await Promise.allSettled(running);
      if (launched) endDaemons(root);
      await workspace.overlay?.close();
      await network?.close();
      await host.discard(root);
    },
  };
}

function withRedirects({ redirects }: Host, variables: Variables, exchange: string): Variables {
  if (!redirects.PATH && !redirects.PYTHONPATH) return variables;
  const PYTHONPATH = known([redirects.PYTHONPATH, variables["PYTHONPATH"]]).join(delimiter);
  return { ...variables, ...(PYTHONPATH && { PYTHONPATH }), BENCHGATE_EXCHANGE: exchange };
}

/** Gives the agent's PATH. */
function withFaults(
  { faults }: EnvironmentSpec,
  path: string,
  where: { dir: string; seenAs: string; home: string },
): string {
  if (!faults?.list.some(({ command }) => command)) return path;
  const [dir, seenAs] = [join(where.dir, FAULTS_FOLDER), join(where.seenAs, FAULTS_FOLDER)];
  const withStandIns = installFaults(faults.list, { dir, seenAs, seed: faults.seed, path });
  // Some agents run commands in a login shell, where /etc/profile may reset PATH.
  writeFileSync(join(where.home, ".profile"), `export PATH=${quote(withStandIns)}\n`);
  return withStandIns;
}
