import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../lib/input/errors.ts";
import { type GitOptions, git, reasonOf, throwIfStopped } from "./git.ts";
import { withoutUser, submoduleAddress } from "./remote-address.ts";
import { writeTree } from "./write-tree.ts";

const DEEPEST_SUBMODULE = 8;

export interface Download {
  address: string;
  /** A commit's hash, whole or short. */
  commit: string;
  /** The remote's ref that names it, where one does. */
  ref?: string;
  into: string;
  /** The only folder whose Git LFS files are needed. */
  part?: string;
  /** For the repositories that the files come through. */
  scratch: string;
}

/** Writes a remote commit's files, submodules included, and gives its full hash. */
export async function download(wanted: Download, options: GitOptions, depth = 0): Promise<string> {
  const { address, into, scratch, part = "" } = wanted;
  if (depth > DEEPEST_SUBMODULE) {
    throw new InputError(`${withoutUser(address)} is over the limit of ${DEEPEST_SUBMODULE} nested submodules.`);
  }
  const dir = mkdtempSync(join(scratch, "clone-"));
  const commit = await fetchCommit(dir, wanted, options);
  const config = { "lfs.fetchinclude": /^[\w ./-]+$/.test(part) ? `/${part.replace(/\/$/, "")}` : "" };
  const submodules = await writeTree(dir, commit, into, { ...options, config });
  const urls = submodules.length > 0 ? await submoduleUrls(into, options) : new Map<string, string>();
  for (const { path, commit: pinned } of submodules) {
    const url = urls.get(path);
    if (!url) continue;
    const inner = submoduleAddress(url, address, options.credentials ?? []);
    await download({ address: inner, commit: pinned, into: join(into, path), scratch }, options, depth + 1);
  }
  return commit;
}

/** Turns git's failure to talk to a remote into advice. */
export async function explainRemoteErrors<T>(address: string, options: GitOptions, call: () => Promise<T>): Promise<T> {
  try {
    return await call();
  } catch (error) {
    throwIfStopped(error, options);
    const reason = withoutUser(reasonOf(error));
    throw new InputError(`Cannot fetch ${withoutUser(address)}: ${reason}. ${adviceFor(reason)}`);
  }
}

function adviceFor(reason: string): string {
  if (/error: 30\d/.test(reason)) return "It has moved, and a token does not follow a redirect. Use its new address.";
  if (/Username|Password|Authentication|not found|error: 40[134]/.test(reason)) {
    return "Check its name. A private one needs the Action's library-token, or git's own credentials.";
  }
  return "Check the address and the network.";
}

async function fetchCommit(dir: string, { address, commit, ref }: Download, options: GitOptions): Promise<string> {
  const repo = git(dir, options);
  const fetch = (...what: string[]): Promise<string> => repo.raw("fetch", "--no-tags", "origin", ...what);
  await explainRemoteErrors(address, options, async () => {
    await repo.raw("init", `--object-format=${commit.length === 64 ? "sha256" : "sha1"}`);
    // Git LFS finds its server through this.
    await repo.addRemote("origin", address);
    // No server answers to a short hash, and some not to a full one: then only the whole history has it.
    await fetch("--depth=1", ref ?? commit).catch((error: unknown) => {
      throwIfStopped(error, options);
      return fetch("+refs/heads/*:refs/all/*", "+refs/tags/*:refs/tags/*");
    });
  });
  return repo.revparse(["--verify", `${commit}^{commit}`]).catch(() => {
    options.signal?.throwIfAborted();
    throw new InputError(`${withoutUser(address)} has no branch, tag or commit "${commit}".`);
  });
}

/** Each submodule's URL by its path, for a folder of checked-out files. */
export async function submoduleUrls(dir: string, options: GitOptions): Promise<Map<string, string>> {
  const listing = await git(dir, options).raw("config", "-z", "--list", "--file=.gitmodules");
  const settings = new Map(listing.split("\0").map((entry) => entry.split("\n", 2) as [string, string]));
  const paths = [...settings].filter(([key]) => key.endsWith(".path"));
  return new Map(paths.map(([key, path]) => [path, settings.get(key.replace(/path$/, "url")) ?? ""]));
}
