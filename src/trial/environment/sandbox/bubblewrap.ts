import { existsSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import { once } from "../../../lib/collections.ts";
import { InputError, messageOf } from "../../../lib/input/errors.ts";
import { isWithin } from "../../../lib/input/paths.ts";
import { type Finished, type Program, runProgram } from "../../../lib/process/run.ts";
import type { RunSettings } from "../../../suite/model.ts";
import { toolchainFolders } from "../toolchains.ts";
import { CERTIFICATE_VARIABLES, inheritedFrom } from "../variables.ts";
import { SYSTEM_PATH } from "./holder.ts";
import { installAdvice } from "./install.ts";
import { mountsOf, realFolders } from "./mounts.ts";
import { type Network, RESOLVER_FILE, openNetwork, resolverInside } from "./network.ts";
import { INSIDE, USER } from "./paths.ts";
import { findProgram, pathsOfPrograms } from "./programs.ts";

/** `/run` has the sockets of Docker and systemd, which a read-only mount would not close. */
const PERSONAL = ["/home", "/root", "/tmp", "/var/tmp", "/run", "/mnt", "/media"];
const PERSONAL_VARIABLES = ["HOME", "XDG_RUNTIME_DIR", "RUNNER_WORKSPACE"];
const GUARDED_VARIABLES = ["GITHUB_WORKSPACE", "RUNNER_TEMP"];
/** The agent CLIs read machine-wide settings and instructions from these. */
const AGENT_SETTINGS = ["/etc/claude-code", "/etc/codex", "/etc/gemini-cli", "/etc/opencode"];

/** These would make bubblewrap itself load a treatment's code, before it has closed anything. */
const LOADER_VARIABLES = /^(LD_|MALLOC_|GCONV_PATH$|GLIBC_TUNABLES$|LOCPATH$|NLSPATH$)/;

const ISOLATION = [
  ["--unshare-user", "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--cap-drop", "ALL"],
  ["--uid", String(USER.id), "--gid", String(USER.id), "--hostname", "localhost"],
  ["--die-with-parent", "--new-session"],
].flat();

export interface Sandbox {
  /** Bubblewrap's own path. */
  program: string;
  confine(program: Required<Program>, access: Access): Program;
  /** Unset where trials share the machine's network. */
  openNetwork?: (ownPorts: number[]) => Promise<Network>;
}

export interface Access {
  /** For each path inside, the folder outside. */
  readOnly?: Record<string, string>;
  writable?: Record<string, string>;
  /** A command that runs its arguments in the trial's network, where the writable folders are mounted. */
  enter?: string[];
}

export interface SandboxOptions {
  mode: RunSettings["sandbox"];
  env: NodeJS.ProcessEnv;
  hide: string[];
  /** Further files and folders that programs may read. */
  readable: string[];
}

/** `note` says what is missing, and how to get it. The sandbox keeps files of its own in `dir`. */
export async function openSandbox(options: SandboxOptions, dir: string): Promise<{ sandbox?: Sandbox; note?: string }> {
  if (options.mode === "off") return { note: "The suite sets `run.sandbox: off`. Remove that to turn it on." };
  const opened = await tryBubblewrap(options, dir);
  if (!opened.sandbox && options.mode === "on") {
    throw new InputError(`the suite sets \`run.sandbox: on\`, and the sandbox cannot start. ${opened.note}`);
  }
  return opened;
}

/** Bubblewrap's own failure, which is the machine's and not the program's. */
export function sandboxFailure({ exitCode, stdout, stderr }: Finished): string | undefined {
  return exitCode === 1 && stdout === "" ? /^(bwrap|nsenter): .*(?=\n$)/.exec(stderr)?.[0] : undefined;
}

async function tryBubblewrap(options: SandboxOptions, dir: string): Promise<{ sandbox?: Sandbox; note?: string }> {
  if (process.platform !== "linux") return { note: "It needs Linux." };
  const env = inheritedFrom(options.env);
  const [bwrap, pasta] = ["bwrap", "pasta"].map((name) => findProgram(name, `${env["PATH"]}:${SYSTEM_PATH}`));
  if (!bwrap) return { note: `Bubblewrap is not installed. ${installAdvice()}` };

  const problemOf = async (sandbox: Sandbox): Promise<string | undefined> => {
    const network = await sandbox.openNetwork?.([]);
    const test = sandbox.confine({ command: "true", args: [], env, cwd: "/" }, { enter: network?.enter });
    const { exitCode, stderr } = await runProgram(test).finally(() => network?.close());
    return exitCode === 0 ? undefined : stderr.split("\n", 1)[0];
  };
  let noNetwork: string | undefined = "pasta is not installed";
  if (pasta) {
    const openOwn = (ownPorts: number[]): Promise<Network> => openNetwork({ pasta, bwrap }, ownPorts);
    const sandbox = { ...sandboxOf(bwrap, options, join(dir, "own-network"), resolverInside()), openNetwork: openOwn };
    noNetwork = await problemOf(sandbox).catch(messageOf);
    if (noNetwork === undefined) return { sandbox };
  }
  const sandbox = sandboxOf(bwrap, options, join(dir, "shared-network"));
  const problem = await problemOf(sandbox);
  if (problem !== undefined) return { note: `Bubblewrap failed (${problem}). ${installAdvice()}` };
  return { sandbox, note: `Trials share this machine's ports, because ${noNetwork}. ${installAdvice()}` };
}

function sandboxOf(
  program: string,
  { env: job, hide, readable }: SandboxOptions,
  dir: string,
  resolver?: string,
): Sandbox {
  const personal = realFolders([
    ...PERSONAL,
    ...AGENT_SETTINGS,
    tmpdir(),
    ...PERSONAL_VARIABLES.map((name) => job[name]),
  ]);
  const toGuard = [...hide, ...GUARDED_VARIABLES.map((name) => job[name])];
  // Only the job's own settings open anything: a treatment's `env` comes from the change under test.
  const dirs = [...inheritedFrom(job)["PATH"]!.split(delimiter), dirname(process.execPath)];
  const certificates = CERTIFICATE_VARIABLES.flatMap((name) => job[name]?.split(delimiter) ?? []);
  const settings = [RESOLVER_FILE, ...certificates, ...readable].filter((path) => isAbsolute(path));
  const replaced = replacedFiles(dir, resolver);
  const programs = new Map<string, string[]>();

  return {
    program,
    confine({ command, args, env, cwd }, { readOnly = {}, writable = {}, enter = [] }) {
      // Looked up each time, because the cache and the store may come into being during a run.
      const guarded = realFolders(toGuard).filter((path) => !personal.some((folder) => isWithin(path, folder)));
      const covered = [...new Set([...personal, ...realFolders(toGuard)])];
      const shown = once(programs, guarded.join(delimiter), () => [
        ...pathsOfPrograms(dirs, { personal, guarded }),
        ...toolchainFolders(job),
      ]);
      const variables = Object.entries(env);
      const [first, ...rest] = [
        enter,
        program,
        ISOLATION,
        mountsOf({ covered, readable: [...shown, ...settings], readOnly: { ...replaced, ...readOnly }, writable }),
        variables.filter(([name]) => LOADER_VARIABLES.test(name)).flatMap((pair) => ["--setenv", ...pair]),
        ["--chdir", cwd, "--"],
        // Through a shell, a program that is missing exits 127, as it does without the sandbox.
        command === "/bin/sh" ? [] : ["/bin/sh", "-c", 'exec "$0" "$@"'],
        [command, ...args],
      ].flat();
      const outside = Object.fromEntries(variables.filter(([name]) => !LOADER_VARIABLES.test(name)));
      return { command: first!, args: rest, env: outside, cwd: "/" };
    },
  };
}

/** Java, ssh and others take the home folder from passwd, and not from HOME. */
function replacedFiles(dir: string, resolver: string | undefined): Record<string, string> {
  const { name, id } = USER;
  const withLine = (path: string, line: string): string | undefined => {
    const isOther = (each: string): boolean => each !== "" && each.split(":")[2] !== String(id);
    return existsSync(path)
      ? [line, ...readFileSync(path, "utf8").split("\n").filter(isOther), ""].join("\n")
      : undefined;
  };
  const shell = existsSync("/bin/bash") ? "/bin/bash" : "/bin/sh";
  const texts = {
    "/etc/passwd": withLine("/etc/passwd", `${name}:x:${id}:${id}::${INSIDE.home}:${shell}`),
    "/etc/group": withLine("/etc/group", `${name}:x:${id}:`),
    [RESOLVER_FILE]: resolver,
  };
  mkdirSync(dir, { recursive: true });
  return Object.fromEntries(
    Object.entries(texts).flatMap(([path, text], index) => {
      if (text === undefined) return [];
      writeFileSync(join(dir, String(index)), text);
      return [[realpathSync(path), join(dir, String(index))]];
    }),
  );
}
