import { mkdirSync, readdirSync } from "node:fs";
import { resolve } from "node:path";
import { allEnded } from "../collections.ts";
import { DISK_FULL } from "../input/errors.ts";
import { runProgram } from "./run.ts";

/** The machine failed, which says nothing about an agent. */
export class MachineError extends Error {
  override name = "MachineError";

  constructor(
    message: string,
    readonly code?: string,
  ) {
    super(message);
  }
}

/** Runs one of the system's own file tools, which are several times quicker than Node's on large trees. */
export async function runSystemTool(command: string, args: string[]): Promise<void> {
  const env = { PATH: `/usr/bin:/bin:${process.env.PATH}`, LC_ALL: "C" };
  const { exitCode, stderr } = await runProgram({ command, args, env });
  if (exitCode === 0) return;
  throw new MachineError(
    stderr.split("\n", 1)[0] || `${command} was killed`,
    DISK_FULL.test(stderr) ? "ENOSPC" : undefined,
  );
}

/** Copies what is in one folder into another, which it makes. Links stay links; modes and times are kept. */
export async function copyTree(from: string, to: string): Promise<void> {
  mkdirSync(to, { recursive: true });
  await runSystemTool("cp", ["-a", `${resolve(from)}/.`, resolve(to)]);
}

/** More names than this might not fit on a command line. */
const MOST_NAMES = 1000;

/** The same for a large tree, with two copies at work: one `cp` uses one core, and spends it in the kernel. */
export async function copyLargeTree(from: string, to: string): Promise<void> {
  const entries = readdirSync(from).map((name) => resolve(from, name));
  if (entries.length < 2 || entries.length > MOST_NAMES) return copyTree(from, to);
  mkdirSync(to, { recursive: true });
  const halves = [0, 1].map((half) => entries.filter((_, index) => index % 2 === half));
  await allEnded(halves.map((half) => runSystemTool("cp", ["-a", ...half, resolve(to)])));
}
