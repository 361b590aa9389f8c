import type { Duplex } from "node:stream";
import type { Found, Unreadable } from "./confined.ts";
import type { Finished, Program, ProgramOptions } from "./run.ts";

/** The folders of an environment. `exchange` holds the files that pass between benchgate and a trial's programs. */
export type Folder = "workspace" | "home" | "exchange";

/** Text is a shell script; a list is a program and its arguments. */
export type Command = string | readonly [string, ...string[]];

export interface ExecOptions extends Omit<ProgramOptions, "home"> {
  /** Added to the environment's own variables. */
  env?: Record<string, string>;
  /** Each role has a HOME of its own, so that no .npmrc or .gitconfig that the agent wrote can speak for a check. */
  role?: "agent" | "check" | "setup" | "ready" | `service ${string}`;
}

/** Where a trial's programs run, as agents and checks see it. `src/trial/environment/` makes one. */
export interface Environment {
  /** As its programs see them. */
  paths: Record<Folder, string>;
  /** Ends all its programs. */
  signal: AbortSignal;
  /** Runs a program in the workspace, to its end. */
  exec(command: Command, options?: ExecOptions): Promise<Finished>;
  /** What `exec` would start, for a client that starts its own long-lived program. */
  launch(command: Command, env?: Record<string, string>): Program;
  /** A TCP connection, which reaches the environment's own services on their ports. */
  connect(address: { host: string; port: number }): Duplex;
  /** The path that its programs have for a file in the arm's source or the agent's installation. */
  pathOf(file: string): string;
  /** These two follow no link out of the folder. */
  find(folder: Folder, path: string): Found | Unreadable;
  readFile(folder: Folder, path: string, maxBytes: number): { bytes: Buffer } | Unreadable;
  /** Replaces whatever is there, makes the folders above it, and gives its path as programs see it. */
  writeFile(folder: Folder, path: string, text: string): Promise<string>;
  glob(folder: Folder, pattern: string): Promise<string[]>;
}
