import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { rename } from "node:fs/promises";
import { join, posix, resolve } from "node:path";
import { InputError } from "../lib/input/errors.ts";
import { fingerprintOf } from "../lib/input/hash.ts";
import { suggest } from "../lib/input/names.ts";
import { removeAbandoned } from "../lib/process/remove.ts";
import { shortCommit } from "../lib/text/format.ts";
import { type Download, download, explainRemoteErrors } from "./download.ts";
import { type Credential, type GitOptions, checkRef, git, isCommitHash } from "./git.ts";
import { describePointers, findPointers } from "./lfs.ts";
import { addressOf, withoutUser } from "./remote-address.ts";
import { listFiles } from "./snapshot.ts";

export interface RemoteSource {
  repo: string;
  /** Without one, the default branch. */
  ref?: string;
  /** The part that is needed. LFS pointers outside it do no harm. */
  path?: string;
}

export interface RemoteOptions extends Pick<GitOptions, "credentials" | "signal"> {
  cacheDir: string;
  /** Where `owner/name` lives. */
  serverUrl?: string;
  /** Where a `repo` such as `../library` starts. */
  baseDir?: string;
}

export interface Fetched {
  /** The root of the commit's files. It is shared between runs, so it must not be changed. */
  dir: string;
  commit: string;
  warnings: string[];
}

/** Another repository's files at one commit. A full hash that is in the cache needs no network. */
export async function fetchRemote({ repo, ref, path = "." }: RemoteSource, options: RemoteOptions): Promise<Fetched> {
  const serverUrl = options.serverUrl ?? (process.env["GITHUB_SERVER_URL"] || "https://github.com");
  const address = addressOf(repo, serverUrl, options.baseDir ?? ".");
  if (ref !== undefined) checkRef(ref);
  const home = resolve(options.cacheDir, "git", fingerprintOf([address]));
  mkdirSync(home, { recursive: true });
  const access = { credentials: forLibrary(options.credentials ?? []), signal: options.signal };

  const target = await pin(address, ref ?? "HEAD", home, access);
  const warnings = warningsFor(withoutUser(repo), target, home);
  // Each part has a folder of its own, since a tree is only cached once that part is known to be whole.
  const part = posix.join("/", path, "/").slice(1);
  const dirOf = (commit: string): string => join(home, `${commit}-${fingerprintOf([part])}`);
  if (existsSync(dirOf(target.commit))) return { dir: dirOf(target.commit), commit: target.commit, warnings };

  await removeAbandoned(home, "partial-");
  const scratch = mkdtempSync(join(home, "partial-"));
  try {
    const into = join(scratch, "files");
    const commit = await download({ address, ...target, into, part, scratch }, access);
    const pointers = findPointers(into, listFiles(into)).flatMap((file) =>
      file.path.startsWith(part) ? file.path : [],
    );
    if (pointers.length > 0) {
      throw new InputError(
        `In ${withoutUser(repo)}, ${describePointers(pointers)}. Install git-lfs and run "git lfs install".`,
      );
    }
    // Other runs see the whole tree or none of it. Where one of them got there first, its tree serves.
    await rename(into, dirOf(commit)).catch((error: unknown) => {
      if (!existsSync(dirOf(commit))) throw error;
    });
    return { dir: dirOf(commit), commit, warnings };
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

type Target = Pick<Download, "commit" | "ref">;

/** Of two tokens for one server, git sends the later. */
function forLibrary(credentials: Credential[]): Credential[] {
  const own = credentials.filter(({ only }) => only).map(({ server, token }) => ({ server, token }));
  return [...credentials, ...own];
}

async function pin(address: string, name: string, dir: string, access: GitOptions): Promise<Target> {
  if (isCommitHash(name)) return { commit: name.toLowerCase() };
  const list = async (...args: string[]): Promise<Map<string, string>> => {
    const listing = await explainRemoteErrors(address, access, () => git(dir, access).raw("ls-remote", ...args));
    return new Map(listing.split("\n").map((line) => line.split("\t").reverse() as [string, string]));
  };
  const refs = await list(address, name, `${name}^{}`);
  for (const ref of [name, `refs/tags/${name}`, `refs/heads/${name}`]) {
    const commit = refs.get(`${ref}^{}`) ?? refs.get(ref);
    if (commit) return { commit, ref };
  }
  if (/^[0-9a-f]{7,}$/i.test(name)) return { commit: name.toLowerCase() };
  const known = [...(await list("--heads", "--tags", "--refs", address)).keys()].filter(Boolean);
  const names = known.map((ref) => ref.replace(/^refs\/\w+\//, ""));
  throw new InputError(`${withoutUser(address)} has no branch or tag "${name}". ${suggest(name, names)}`);
}

function warningsFor(repo: string, { commit, ref }: Target, home: string): string[] {
  if (!ref) return [];
  const name = ref.replace(/^refs\/(heads|tags)\//, "");
  const advice = `To pin it, write "ref: ${commit}".`;
  if (!ref.startsWith("refs/tags/")) {
    const branch = ref === "HEAD" ? "its default branch" : `the branch ${name}`;
    return [`${repo} follows ${branch}, so each new commit there resets the stored baseline. ${advice}`];
  }
  const note = join(home, `tag-${fingerprintOf([ref])}`);
  if (!existsSync(note)) writeFileSync(note, commit);
  const first = readFileSync(note, "utf8");
  if (first === commit || !isCommitHash(first)) return [];
  return [
    `The tag ${name} of ${repo} has moved from ${shortCommit(first)} to ${shortCommit(commit)}, ` +
      `so trials stored before the move are not compared. ${advice}`,
  ];
}
