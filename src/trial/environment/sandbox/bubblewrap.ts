import { tmpdir } from "node:os";
import { delimiter, dirname, isAbsolute } from "node:path";
import { once } from "../../../lib/collections.ts";
import { InputError } from "../../../lib/input/errors.ts";
import { isWithin } from "../../../lib/input/paths.ts";
import { type Finished, type Program, runProgram } from "../../../lib/process/run.ts";
import type { RunSettings } from "../../../suite/model.ts";
import { CERTIFICATE_VARIABLES, inheritedFrom } from "../variables.ts";
import { type View, mountsOf, realFolders } from "./mounts.ts";
import { findProgram, pathsOfPrograms } from "./programs.ts";

/** `/run` has the sockets of Docker and systemd, which a read-only mount would not close. */
const PERSONAL = ["/home", "/root", "/tmp", "/var/tmp", "/run", "/mnt", "/media"];
const PERSONAL_VARIABLES = ["HOME", "XDG_RUNTIME_DIR", "RUNNER_WORKSPACE"];
const GUARDED_VARIABLES = ["GITHUB_WORKSPACE", "RUNNER_TEMP"];

/** These would make bubblewrap itself load a treatment's code, before it has closed anything. */
const LOADER_VARIABLES = /^(LD_|MALLOC_|GCONV_PATH$|GLIBC_TUNABLES$|LOCPATH$|NLSPATH$)/;

const ISOLATION = [
  ["--unshare-user", "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--cap-drop", "ALL"],
  ["--uid", String(process.getuid?.()), "--gid", String(process.getgid?.())],
  ["--die-with-parent", "--new-session"],
].flat();

export interface Sandbox {
  /** Bubblewrap's own path. */
  program: string;
  confine(program: Required<Program>, access: Access): Program;
}

export interface Access extends Omit<View, "covered"> {
  /** A command that runs its arguments where the writable folders are mounted. */
  enter?: string[];
}

export interface SandboxOptions {
  mode: RunSettings["sandbox"];
  env: NodeJS.ProcessEnv;
  hide: string[];
}

/** The sandbox, or why there is none and how to get one. */
export async function openSandbox(options: SandboxOptions): Promise<Sandbox | { note: string }> {
  if (options.mode === "off") return { note: "The suite sets `run.sandbox: off`. Remove that to turn it on." };
  const opened = await tryBubblewrap(options);
  if ("note" in opened && options.mode === "on") {
    throw new InputError(`the suite sets \`run.sandbox: on\`, and the sandbox cannot start. ${opened.note}`);
  }
  return opened;
}

/** Bubblewrap's own failure, which is the machine's and not the program's. */
export function sandboxFailure({ exitCode, stdout, stderr }: Finished): string | undefined {
  return exitCode === 1 && stdout === "" ? /^(bwrap|nsenter): .*(?=\n$)/.exec(stderr)?.[0] : undefined;
}

async function tryBubblewrap({ env, hide }: SandboxOptions): Promise<Sandbox | { note: string }> {
  if (process.platform !== "linux") return { note: "It needs Linux." };
  const inherited = inheritedFrom(env);
  const program = findProgram("bwrap", inherited["PATH"]!);
  const steps = "docs/security.md has the step for GitHub's runners.";
  if (!program) return { note: `Install bubblewrap to turn it on: ${steps}` };

  const sandbox = sandboxOf(program, env, hide);
  const trial = { command: "true", args: [], env: inherited, cwd: "/" };
  const { exitCode, stderr } = await runProgram(sandbox.confine(trial, { readable: [], writable: {} }));
  if (exitCode === 0) return sandbox;
  return { note: `Bubblewrap failed (${stderr.split("\n", 1)[0]}). Allow it user namespaces to turn it on: ${steps}` };
}

function sandboxOf(program: string, job: NodeJS.ProcessEnv, hide: string[]): Sandbox {
  const personal = realFolders([...PERSONAL, tmpdir(), ...PERSONAL_VARIABLES.map((name) => job[name])]);
  const toGuard = [...hide, ...GUARDED_VARIABLES.map((name) => job[name])];
  // Only the job's own settings open anything: a treatment's `env` comes from the change under test.
  const dirs = [...inheritedFrom(job)["PATH"]!.split(delimiter), dirname(process.execPath)];
  const certificates = CERTIFICATE_VARIABLES.flatMap((name) => job[name]?.split(delimiter) ?? []);
  const settings = ["/etc/resolv.conf", ...certificates].filter((path) => isAbsolute(path));
  const programs = new Map<string, string[]>();

  return {
    program,
    confine({ command, args, env, cwd }, { readable, writable, enter = [] }) {
      // Looked up each time, because the cache and the store may come into being during a run.
      const guarded = realFolders(toGuard).filter((path) => !personal.some((folder) => isWithin(path, folder)));
      const covered = [...new Set([...personal, ...realFolders(toGuard)])];
      const shown = once(programs, guarded.join(delimiter), () => pathsOfPrograms(dirs, { personal, guarded }));
      const variables = Object.entries(env);
      const [first, ...rest] = [
        enter,
        program,
        ISOLATION,
        mountsOf({ covered, readable: [...shown, ...settings, ...readable], writable }),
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
