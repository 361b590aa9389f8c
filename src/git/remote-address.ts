import { isAbsolute, posix, resolve } from "node:path";
import { InputError } from "../lib/input/errors.ts";
import type { Credential } from "./git.ts";

const URL_FORM = /^(https?|ssh|git|file):\/\/[^-]/i;
const SCP_FORM = /^(?:\w[\w.-]*@)?(\w[\w.-]*):(?!:|\/\/)(.+)$/;

/** What git should fetch for a suite's `repo`: `owner/name`, a URL, or the path of a repository. */
export function addressOf(repo: string, serverUrl: string, baseDir: string): string {
  if (/^\.\.?(\/|$)/.test(repo) || isAbsolute(repo)) return resolve(baseDir, repo);
  if (/^\w[\w-]*\/[\w.-]+$/.test(repo)) return `${serverUrl.replace(/\/+$/, "")}/${repo.replace(/(\.git)?$/, ".git")}`;
  if (/^\w+:\/\/[^/@]*:[^/]*@/.test(repo)) {
    throw new InputError(
      "A repository's URL must not contain a password or token. " +
        "Use the Action's library-token, or git's own credential helper.",
    );
  }
  if (URL_FORM.test(repo) || SCP_FORM.test(repo)) return repo;
  throw new InputError(
    `${JSON.stringify(repo)} is not a repository. Expected owner/name, a git URL, or a path that starts with ./ or /.`,
  );
}

/** Where a library's submodule lives. An SSH address on a server that we have a token for becomes that server's. */
export function submoduleAddress(url: string, parent: string, credentials: Credential[]): string {
  if (/^\.\.?\//.test(url)) {
    const [, host = "", path = ""] = /^(\w+:\/\/[^/]*|[^/]*:)?(.*)$/s.exec(parent) ?? [];
    return host + posix.join(path, url);
  }
  if (isLocal(url) && !isLocal(parent)) {
    throw new InputError(
      `A submodule of ${withoutUser(parent)} names ${url}, a folder on this machine. Give it a URL.`,
    );
  }
  const [, host, path] = SCP_FORM.exec(url) ?? [];
  const known = credentials.find(({ server }) => new URL(server).hostname === host);
  if (known) return `${known.server.replace(/\/+$/, "")}/${path}`;
  if (isLocal(url) || URL_FORM.test(url) || host) return url;
  throw new InputError(
    `A submodule of ${withoutUser(parent)} has the address ${JSON.stringify(url)}, which is not a git URL.`,
  );
}

/** An address, or a message that quotes one, without its user name, which may be a token. */
export function withoutUser(address: string): string {
  return address.replace(/(?<=:\/\/)[^/\n]*@/g, "");
}

function isLocal(address: string): boolean {
  return isAbsolute(address) || /^file:/i.test(address);
}
