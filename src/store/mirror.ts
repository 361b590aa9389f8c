import { mkdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { type GitOptions, checkRef, git, throwIfStopped } from "../git/git.ts";
import { withoutUser } from "../git/remote-address.ts";
import { InputError, messageOf } from "../lib/input/errors.ts";
import { makeScratch } from "../lib/process/scratch.ts";
import { MARKER_TEXT, checkStore } from "./folder.ts";
import { MARKER, RUNS } from "./layout.ts";

export interface StoreRemote extends Pick<GitOptions, "credentials" | "signal"> {
  /** A git URL or an absolute path. */
  remote: string;
  storeBranch: string;
}

export interface Tip {
  commit: string;
  /** The blob of each ordinary file, by path. */
  files: Map<string, string>;
  /** The blobs came too. */
  whole: boolean;
}

/** Git failed, as opposed to the disk or benchgate. */
export class GitFailure extends Error {
  override name = "GitFailure";
}

const [NAME, EMAIL] = ["benchgate", "benchgate@localhost"];
const AUTHOR = { GIT_AUTHOR_NAME: NAME, GIT_AUTHOR_EMAIL: EMAIL, GIT_COMMITTER_NAME: NAME, GIT_COMMITTER_EMAIL: EMAIL };
const FETCH = ["fetch", "--no-tags", "--no-recurse-submodules"];
const NO_BLOBS = "--filter=blob:none";
const OTHER_FORMAT = /mismatched algorithms|does not support this repository's hash algorithm/;

export async function withMirror<T>(remote: StoreRemote, use: (mirror: Mirror) => Promise<T>): Promise<T> {
  checkRef(remote.storeBranch);
  // The mirror must use the remote's hash algorithm, whatever this machine's git defaults to.
  return withFormat("sha1", remote, use).catch((error: unknown) => {
    if (!OTHER_FORMAT.test(messageOf(error))) throw error;
    return withFormat("sha256", remote, use);
  });
}

async function withFormat<T>(format: string, remote: StoreRemote, use: (mirror: Mirror) => Promise<T>): Promise<T> {
  const scratch = makeScratch();
  try {
    const mirror = new Mirror(scratch.dir, remote);
    await mirror.call(["init", `--object-format=${format}`]);
    return await use(mirror);
  } finally {
    await scratch.remove();
  }
}

export function describeRemote({ remote, storeBranch }: StoreRemote): string {
  return `the branch ${storeBranch} of ${withoutUser(remote)}`;
}

/** The store's branch in a temporary repository, so that the user's checkout is never touched. */
export class Mirror {
  readonly #ref: string;

  constructor(
    private readonly root: string,
    private readonly remote: StoreRemote,
  ) {
    this.#ref = `refs/heads/${remote.storeBranch}`;
  }

  /** The last commit and the names of its files. Undefined where there is no such branch. */
  async fetchTip({ whole } = { whole: false }): Promise<Tip | undefined> {
    try {
      await this.call([...FETCH, "--depth=1", ...(whole ? [] : [NO_BLOBS]), "origin", this.#ref]);
    } catch (error) {
      if (messageOf(error).includes("couldn't find remote ref")) return undefined;
      throw error;
    }
    const commit = (await this.call(["rev-parse", "FETCH_HEAD"])).trim();
    const listing = await this.call(["ls-tree", "-r", commit]);
    const entries = [...listing.matchAll(/^100\d+ blob (\w+)\t(.*)$/gm)];
    const files = new Map(entries.map(([, blob = "", path = ""]) => [path, blob]));
    checkIsStore(files, this.remote);
    return { commit, whole, files };
  }

  /** Copies these files into a folder, which it returns, having checked that the store's format is ours. */
  async extract({ files, whole }: Tip, paths: readonly string[]): Promise<string> {
    const entries = [MARKER, ...paths].filter((path) => files.has(path)).map((path) => [files.get(path) ?? "", path]);
    const copies = join(this.root, "copies");
    mkdirSync(copies, { recursive: true });
    if (entries.length === 0) return copies;
    const blobs = entries.map(([blob = ""]) => blob);
    // Otherwise git would fetch them one at a time.
    if (!whole) await this.call([...FETCH, NO_BLOBS, "--stdin", "origin"], blobs);
    await this.#stage(entries);
    await this.call(
      ["checkout-index", "--force", "--prefix=copies/", "--stdin"],
      entries.map(([, path = ""]) => path),
    );
    checkStore(copies, describeRemote(this.remote));
    return copies;
  }

  /** One commit on `tip` that adds these files of `dir`. */
  async push(tip: Tip | undefined, dir: string, paths: readonly string[]): Promise<void> {
    writeFileSync(join(this.root, MARKER), MARKER_TEXT);
    const marker = tip?.files.has(MARKER) ? [] : [MARKER];
    const sources = [...marker.map((path) => join(this.root, path)), ...paths.map((path) => resolve(dir, path))];
    const blobs = (await this.call(["hash-object", "-w", "--no-filters", "--stdin-paths"], sources)).split("\n");
    await this.call(["read-tree", tip?.commit ?? "--empty"]);
    await this.#stage([...marker, ...paths].map((path, index) => [blobs[index] ?? "", path]));
    const tree = (await this.call(["write-tree", "--missing-ok"])).trim();
    // The mark keeps workflows that run on every push from running on this branch.
    const message = `Record ${paths.length === 1 ? "a run" : `${paths.length} runs`} [skip ci]`;
    const commit = await this.call(["commit-tree", tree, ...(tip ? ["-p", tip.commit] : []), "-m", message]);
    await this.call(["push", "--no-thin", "--no-signed", "origin", `${commit.trim()}:${this.#ref}`]);
  }

  async call(args: string[], lines?: readonly string[]): Promise<string> {
    const { remote, credentials, signal } = this.remote;
    const config = { "remote.origin.url": remote, "core.autocrlf": "false", "fetch.negotiationAlgorithm": "noop" };
    const input = lines?.map((line) => `${line}\n`).join("");
    try {
      return await git(this.root, { credentials, config, env: AUTHOR, input, signal }).raw(args);
    } catch (error) {
      throwIfStopped(error, this.remote);
      throw new GitFailure(messageOf(error));
    }
  }

  #stage(entries: string[][]): Promise<string> {
    const lines = entries.map(([blob, path]) => `100644 ${blob}\t${path}`);
    return this.call(["update-index", "--verbose", "--add", "--index-info"], lines);
  }
}

/** A branch that has only a README is accepted. One that holds code was named by mistake. */
function checkIsStore(files: Map<string, string>, remote: StoreRemote): void {
  const stranger = [...files.keys()].find(
    (path) => !path.startsWith(`${RUNS}/`) && !/^(readme|license|\.git\w+$)/i.test(path),
  );
  if (files.has(MARKER) || stranger === undefined) return;
  throw new InputError(
    `Cannot use ${describeRemote(remote)} as a store: it contains other files, such as ${stranger}. Name a branch that does not exist yet.`,
  );
}
