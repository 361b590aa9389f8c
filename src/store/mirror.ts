import { mkdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { type Credential, checkRef, git } from "../git/git.ts";
import { withoutUser } from "../git/remote-address.ts";
import { InputError, messageOf } from "../lib/input/errors.ts";
import { makeScratch } from "../lib/process/scratch.ts";
import { MARKER_TEXT, checkStore } from "./folder.ts";
import { MARKER, RUNS } from "./layout.ts";

export interface StoreRemote {
  /** A git URL or an absolute path. */
  remote: string;
  storeBranch: string;
  credentials?: Credential[] | undefined;
  signal?: AbortSignal | undefined;
}

export interface Tip {
  commit: string;
  /** The blob of each ordinary file, by path. */
  files: Map<string, string>;
  /** The blobs came too. */
  whole: boolean;
}

/** The store's branch in a temporary repository, so that the user's checkout is never touched. */
export interface Mirror {
  /** The last commit and the names of its files. Undefined where there is no such branch. */
  fetchTip(options?: { whole: boolean }): Promise<Tip | undefined>;
  /** Copies these files into a folder, which it returns, having checked that the store's format is ours. */
  extract(tip: Tip, paths: readonly string[]): Promise<string>;
  /** One commit on `tip` that adds these files of `dir`. */
  push(tip: Tip | undefined, dir: string, paths: readonly string[]): Promise<void>;
}

/** Git failed, as opposed to the disk or benchgate. */
export class GitFailure extends Error {
  override name = "GitFailure";
}

type Call = (args: string[], input?: readonly string[]) => Promise<string>;

const [NAME, EMAIL] = ["benchgate", "benchgate@localhost"];
const AUTHOR = { GIT_AUTHOR_NAME: NAME, GIT_AUTHOR_EMAIL: EMAIL, GIT_COMMITTER_NAME: NAME, GIT_COMMITTER_EMAIL: EMAIL };
const FETCH = ["fetch", "--no-tags", "--no-recurse-submodules"];
const NO_BLOBS = "--filter=blob:none";

export async function withMirror<T>(remote: StoreRemote, use: (mirror: Mirror) => Promise<T>): Promise<T> {
  checkRef(remote.storeBranch);
  const scratch = makeScratch();
  try {
    const call = caller(scratch.dir, remote);
    await call(["init"]);
    return await use(mirrorIn(scratch.dir, remote, call));
  } finally {
    await scratch.remove();
  }
}

export function describeRemote({ remote, storeBranch }: StoreRemote): string {
  return `the branch ${storeBranch} of ${withoutUser(remote)}`;
}

function mirrorIn(root: string, remote: StoreRemote, call: Call): Mirror {
  const ref = `refs/heads/${remote.storeBranch}`;
  const stage = (entries: string[][]): Promise<string> =>
    call(
      ["update-index", "--verbose", "--add", "--index-info"],
      entries.map(([blob, path]) => `100644 ${blob}\t${path}`),
    );
  return {
    async fetchTip({ whole } = { whole: false }) {
      try {
        await call([...FETCH, "--depth=1", ...(whole ? [] : [NO_BLOBS]), "origin", ref]);
      } catch (error) {
        if (messageOf(error).includes("couldn't find remote ref")) return undefined;
        throw error;
      }
      const commit = (await call(["rev-parse", "FETCH_HEAD"])).trim();
      const listing = await call(["ls-tree", "-r", commit]);
      const files = [...listing.matchAll(/^100\d+ blob (\w+)\t(.*)$/gm)];
      return {
        commit,
        whole,
        files: checkIsStore(new Map(files.map(([, blob = "", path = ""]) => [path, blob])), remote),
      };
    },

    async extract({ files, whole }, paths) {
      const entries = [MARKER, ...paths].filter((path) => files.has(path)).map((path) => [files.get(path) ?? "", path]);
      const copies = join(root, "copies");
      mkdirSync(copies, { recursive: true });
      if (entries.length === 0) return copies;
      const blobs = entries.map(([blob = ""]) => blob);
      // Left to itself, git would fetch them one at a time.
      if (!whole) await call([...FETCH, NO_BLOBS, "--stdin", "origin"], blobs);
      await stage(entries);
      await call(
        ["checkout-index", "--force", "--prefix=copies/", "--stdin"],
        entries.map(([, path = ""]) => path),
      );
      checkStore(copies, describeRemote(remote));
      return copies;
    },

    async push(tip, dir, paths) {
      writeFileSync(join(root, MARKER), MARKER_TEXT);
      const marker = tip?.files.has(MARKER) ? [] : [MARKER];
      const sources = [...marker.map((path) => join(root, path)), ...paths.map((path) => resolve(dir, path))];
      const blobs = (await call(["hash-object", "-w", "--no-filters", "--stdin-paths"], sources)).split("\n");
      await call(["read-tree", tip?.commit ?? "--empty"]);
      await stage([...marker, ...paths].map((path, index) => [blobs[index] ?? "", path]));
      const tree = (await call(["write-tree", "--missing-ok"])).trim();
      // The mark keeps workflows that run on every push from running on this branch.
      const message = `Record ${paths.length === 1 ? "a run" : `${paths.length} runs`} [skip ci]`;
      const commit = await call(["commit-tree", tree, ...(tip ? ["-p", tip.commit] : []), "-m", message]);
      await call(["push", "--no-thin", "--no-signed", "origin", `${commit.trim()}:${ref}`]);
    },
  };
}

function caller(dir: string, { remote, credentials, signal }: StoreRemote): Call {
  const config = { "remote.origin.url": remote, "core.autocrlf": "false", "fetch.negotiationAlgorithm": "noop" };
  return async (args, lines) => {
    const input = lines?.map((line) => `${line}\n`).join("");
    try {
      return await git(dir, { credentials, config, env: AUTHOR, input, signal }).raw(args);
    } catch (error) {
      throw new GitFailure(messageOf(error));
    }
  };
}

/** A branch that someone began with a README is welcome. One that holds code was named by mistake. */
function checkIsStore(files: Map<string, string>, remote: StoreRemote): Map<string, string> {
  const stranger = [...files.keys()].find(
    (path) => !path.startsWith(`${RUNS}/`) && !/^(readme|license|\.git\w+$)/i.test(path),
  );
  if (files.has(MARKER) || stranger === undefined) return files;
  throw new InputError(
    `Cannot use ${describeRemote(remote)} as a store: it holds other files, such as ${stranger}. Name a branch that does not exist yet.`,
  );
}
