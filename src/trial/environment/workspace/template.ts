import {
  existsSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  statSync,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, relative } from "node:path";
import { holdsAtLeast } from "../../../lib/process/remove.ts";
import { runProgram } from "../../../lib/process/run.ts";
import { MachineError } from "../../../lib/process/system.ts";
import type { Host } from "../host.ts";
import { SYSTEM_PATH } from "../sandbox/holder.ts";
import { canOverlay } from "../sandbox/overlay.ts";

/** Below this a copy is about as quick as a mount, and behaves more like the disk. */
const FILES_WORTH_AN_OVERLAY = 1000;
const MADE_AT = "made-at.json";

/** What environments start from. */
export interface Template {
  workspace: string;
  method?: "large-copy" | "overlay";
  /** After a `setup`: the folder that holds the workspace and the rest. */
  dir?: string;
  /** What the `setup` left in its HOME for package managers. */
  tools?: string;
  /** Without the sandbox: the folder where the `setup` ran, and the files in `dir` that name it. */
  madeAt?: { root: string; files: string[] };
}

/** Moves the files of the environment at `root`, which its programs saw at `seenAs`, into `dir`. */
export async function keepAsTemplate(root: string, seenAs: string, dir: string): Promise<Template> {
  for (const name of ["workspace", "tools"]) renameSync(join(root, name), join(dir, name));
  await listed("find", [join(dir, "tools"), "-maxdepth", "4", "-type", "d", "-empty", "-delete"]);
  await makeLinksRelative(join(dir, "workspace"), join(seenAs, "workspace"));
  if (seenAs === root) {
    await makeLinksRelative(dir, join(root, "home"), join(dir, "tools"));
    await makeLinksRelative(dir, root);
    writeFileSync(join(dir, MADE_AT), JSON.stringify({ root, files: await filesHolding(dir, [`${root}/`], "text") }));
  }
  return templateIn(dir);
}

/** The template that `keepAsTemplate` left in this folder. */
export function templateIn(dir: string): Template {
  const [workspace, tools, madeAt] = [join(dir, "workspace"), join(dir, "tools"), join(dir, MADE_AT)];
  return {
    dir,
    workspace,
    tools: existsSync(tools) ? tools : undefined,
    madeAt: existsSync(madeAt) ? (JSON.parse(readFileSync(madeAt, "utf8")) as Template["madeAt"]) : undefined,
  };
}

/** Chooses the quickest way to make workspaces from it. */
export async function withMethod(host: Host, template: Template): Promise<Template> {
  if (!holdsAtLeast(template.workspace, FILES_WORTH_AN_OVERLAY)) return template;
  const overlays = host.sandbox && (await canOverlay(host.sandbox, template.workspace, host.newFolder()));
  return { ...template, method: overlays ? "overlay" : "large-copy" };
}

/**
 * Tools write their own absolute path into what they install: a virtual environment, an editable install, a script's
 * first line. Without the sandbox each environment is at another path, so this writes those files for one at `root`.
 */
export function writeRelocated({ dir, madeAt }: Template, root: string, into: string): void {
  for (const file of madeAt?.files ?? []) {
    const [from, to] = [join(dir!, file), join(into, file)];
    const [before, after] = [madeAt!.root, root].map((path) => Buffer.from(`${path}/`).toString("latin1"));
    mkdirSync(dirname(to), { recursive: true });
    writeFileSync(
      to,
      readFileSync(from, "latin1").replaceAll(before!, () => after!),
      { encoding: "latin1", mode: statSync(from).mode },
    );
  }
}

/** Links in `dir` that lead to `from` or below it, which is now at `to`, get targets that work wherever they are copied. */
export async function makeLinksRelative(dir: string, from: string, to: string = dir): Promise<void> {
  const pattern = from.replaceAll(/[*?[\\]/g, "\\$&");
  for (const link of await listed("find", [
    dir,
    "-type",
    "l",
    "(",
    "-lname",
    pattern,
    "-o",
    "-lname",
    `${pattern}/*`,
    ")",
  ])) {
    const target = join(to, readlinkSync(link).slice(from.length));
    unlinkSync(link);
    symlinkSync(relative(dirname(link), target) || ".", link);
  }
}

/** The files under `dir` that hold any of these texts, from `dir`. The texts reach no command line. */
export async function filesHolding(dir: string, texts: string[], kind: "text" | "any"): Promise<string[]> {
  if (texts.length === 0) return [];
  const files = await listed(
    "grep",
    [kind === "text" ? "-I" : "-a", "-rlF", "-f", "/dev/stdin", dir],
    `${texts.join("\n")}\n`,
  );
  return files.map((file) => relative(dir, file));
}

async function listed(command: string, args: string[], stdin?: string): Promise<string[]> {
  const lines: string[] = [];
  const onLine = (line: string, stream: string): unknown => stream === "stdout" && lines.push(line);
  // A pipe, because /dev/stdin cannot be opened where it is the socket that Node gives a program.
  const program = {
    command: "/bin/sh",
    args: ["-c", 'cat | "$@"', "sh", command, ...args],
    env: { PATH: SYSTEM_PATH, LC_ALL: "C" },
  };
  const { exitCode, stderr } = await runProgram(program, { stdin, onLine });
  if (exitCode === null || exitCode > 1) throw new MachineError(stderr.split("\n", 1)[0] || `${command} was killed`);
  return lines;
}
