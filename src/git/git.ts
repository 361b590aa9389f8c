import { randomUUID } from "node:crypto";
import { type SimpleGit, simpleGit } from "simple-git";
import { DISK_FULL, InputError, isDiskFull, messageOf } from "../lib/input/errors.ts";
import { MachineError } from "../lib/process/system.ts";
import { processesWith, sendSignal } from "../lib/process/tree.ts";

export interface Credential {
  /** Such as `https://github.com`. No other server sees the token. */
  server: string;
  token: string;
  /** A token for libraries and shared tasks alone. There it wins over the server's other token. */
  only?: "library";
}

export interface GitOptions {
  credentials?: Credential[];
  /** Added to the inherited environment. */
  env?: Record<string, string>;
  /** Settings for these calls alone. */
  config?: Record<string, string>;
  /** Standard input for every call. */
  input?: string;
  signal?: AbortSignal;
}

/** Git in `dir`. It runs no hook, asks no question, and rejects on every exit but 0 with git's own words. */
export function git(dir: string, { credentials = [], env, config, input, signal }: GitOptions = {}): SimpleGit {
  const usable = credentials.filter(({ only, token }) => !only && token);
  const settings = [...Object.entries({ ...SETTINGS, ...config }), ...usable.flatMap(settingsFor)];
  const mark = randomUUID();
  const environment = { ...withSettings(inherited(), settings), ...QUIET, ...env, [MARK]: mark };
  return simpleGit({
    baseDir: dir,
    abort: signal,
    input: () => input,
    // The default stops reading 50 ms after git exits, which cuts long output short on a busy machine.
    completion: { onClose: true, onExit: false },
    allowEnvironment: Object.keys(environment),
    allowConfig: Object.entries(environment).flatMap(([name, key]) => (name.startsWith("GIT_CONFIG_KEY_") ? key : [])),
    errors(error, { exitCode, stdErr, stdOut }) {
      if (exitCode === 0 || signal?.aborted) return error;
      const said = Buffer.concat(stdErr.length > 0 ? stdErr : stdOut).toString();
      return Buffer.from(withoutTokens(said.trim(), usable) || `git exited with ${exitCode}`);
    },
  })
    .env(environment)
    .outputHandler((_command, stdout, stderr) => {
      // A transport outlives an interrupted git. It would hold these open, and the call with them.
      const closePipes = (): void => {
        for (const pid of processesWith(MARK, (value) => value === mark)) sendSignal(pid, "SIGTERM");
        for (const stream of [stdout, stderr]) (stream as NodeJS.ReadStream).destroy();
      };
      signal?.addEventListener("abort", closePipes);
      stdout.on("close", () => signal?.removeEventListener("abort", closePipes));
    });
}

/** Git's own reason for a failed call, on one line. */
export function reasonOf(error: unknown): string {
  const lines = messageOf(error).split(/[\r\n]+/);
  if (lines.some((line) => line.includes("spawn git ENOENT"))) return "git is not installed, or not on PATH";
  const reason = lines.find((line) => /^(fatal|error|ssh): /.test(line)) ?? lines[0] ?? "";
  return reason.replace(/^(fatal|error): /, "").replace(/\.?\s*$/, "");
}

/** For a write that fails, git often leaves out the system's reason. What starts with `remote:` is the server's trouble. */
const WRITE_FAILED =
  /unable to write (file|new.index file|loose object)|Out of diskspace|failed to write new configuration/i;

/** Throws where a call failed through no fault of the input: the command was stopped, or the disk is full. */
export function throwIfStopped(error: unknown, { signal }: Pick<GitOptions, "signal">): void {
  signal?.throwIfAborted();
  if (isDiskFull(error)) throw error;
  const lines = messageOf(error)
    .split(/[\r\n]+/)
    .filter((line) => !line.startsWith("remote:"));
  const full = lines.find((line) => WRITE_FAILED.test(line) || DISK_FULL.test(line) || /no space left/.test(line));
  if (full) throw new MachineError(reasonOf(full), "ENOSPC");
}

/** Refuses what git would read as an option or a refspec. */
export function checkRef(ref: string): void {
  if (/^$|^[-+^]|[:*\p{Cc}]/u.test(ref)) {
    throw new InputError(`${JSON.stringify(ref)} is not a ref. Name a branch, a tag or a commit.`);
  }
}

export function isCommitHash(ref: string): boolean {
  return /^([0-9a-f]{40}|[0-9a-f]{64})$/i.test(ref);
}

const SETTINGS = {
  "core.hooksPath": "/dev/null",
  "core.fsmonitor": "false",
  "gc.auto": "0",
  "maintenance.auto": "false",
  // A server that has sent nothing for a minute is unreachable.
  "http.lowSpeedLimit": "1",
  "http.lowSpeedTime": "60",
};

/** Tells the programs that one git started from all others. */
const MARK = "BENCHGATE_GIT";

const QUIET = { GIT_TERMINAL_PROMPT: "0", GIT_OPTIONAL_LOCKS: "0", LC_ALL: "C" };

/** What a git hook that calls benchgate would pass on, and tracing, which prints headers. */
const NOT_INHERITED =
  /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|OBJECT_DIRECTORY|CONFIG|CONFIG_PARAMETERS|TRACE.*|CURL_VERBOSE)$/;

function inherited(): Record<string, string> {
  const kept = Object.entries(process.env).filter(([name]) => !NOT_INHERITED.test(name));
  return Object.fromEntries(kept.map(([name, value]) => [name, value ?? ""]));
}

/** Settings travel in the environment, where a token is in no argument list and no file. */
function withSettings(env: Record<string, string>, settings: [string, string][]): Record<string, string> {
  const first = Number(env["GIT_CONFIG_COUNT"]) || 0;
  const added = settings.flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${first + index}`, key],
    [`GIT_CONFIG_VALUE_${first + index}`, value],
  ]);
  return { ...env, ...Object.fromEntries(added), GIT_CONFIG_COUNT: String(first + settings.length) };
}

function settingsFor({ server, token }: Credential): [string, string][] {
  const section = `http.${server.replace(/\/+$/, "")}/`;
  return [
    // The empty value clears a header that actions/checkout left behind.
    [`${section}.extraheader`, ""],
    [`${section}.extraheader`, `Authorization: Basic ${encode(token)}`],
    // After a redirect, git would send the header to the new server too.
    [`${section}.followRedirects`, "false"],
  ];
}

function encode(token: string): string {
  return Buffer.from(`x-access-token:${token}`).toString("base64");
}

function withoutTokens(text: string, credentials: Credential[]): string {
  return credentials
    .flatMap(({ token }) => [encode(token), token])
    .reduce((rest, secret) => rest.replaceAll(secret, "***"), text);
}
