// Submodules and Git LFS files that a clone lacks. They can be large or private, so only those that matter are fetched.
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { groupBy } from "../lib/collections.ts";
import { InputError } from "../lib/input/errors.ts";
import { makeScratch } from "../lib/process/scratch.ts";
import { download, submoduleUrls } from "./download.ts";
import { git, reasonOf, throwIfStopped } from "./git.ts";
import { type Pointer, copyContent, describePointers, downloadContent, storageOf } from "./lfs.ts";
import { submoduleAddress } from "./remote-address.ts";
import { type Checkout, type Missing, type Snapshot, hashFiles } from "./snapshot.ts";

const LFS_ADVICE = 'install git-lfs and run "git lfs pull", or give actions/checkout "lfs: true"';
const SUBMODULE_ADVICE =
  'run "git submodule update --init --recursive", or give actions/checkout "submodules: recursive"';

/** The parts of a snapshot that follow from what its folder holds now. */
export function contentsOf(dir: string, missing: Missing[]): Pick<Snapshot, "files" | "missing" | "warnings"> {
  const files = hashFiles(dir);
  const pointers = missing.filter(({ pointer }) => pointer).map(({ path }) => path);
  const warnings = pointers.length > 0 ? [`${describePointers(pointers)}. If agents need it, ${LFS_ADVICE}.`] : [];
  for (const { path, id } of missing.filter(({ pointer }) => !pointer)) {
    // Its commit is hashed in place of its files, so that moving it is still a change.
    files.set(path, id);
    warnings.push(
      `The submodule ${path} is not checked out, so agents find it empty. If they need it, ${SUBMODULE_ADVICE}.`,
    );
  }
  return { files, missing, warnings };
}

export interface Fetching {
  /** The snapshot has gained files. */
  changed: boolean;
  /** For the first that could not be fetched: which, why, and what to do. */
  problem?: string;
}

/** Adds to a snapshot, in place, those of its missing parts that are wanted. The user's clone gains nothing. */
export async function fetchMissing(snapshot: Snapshot, isWanted: (missing: Missing) => boolean): Promise<Fetching> {
  const all = snapshot.missing ?? [];
  const wanted = all.filter(isWanted);
  const problems = new Map<Missing, string>();
  for (const [checkout, files] of groupBy(
    wanted.filter(({ pointer }) => pointer),
    (each) => each.checkout,
  )) {
    const { left, reason } = await fetchPointers(
      checkout,
      files.map(({ pointer }) => pointer!),
    );
    for (const file of files.filter(({ pointer }) => left.has(pointer!))) {
      problems.set(file, `The Git LFS file ${file.path} cannot be fetched: ${reason}. To provide it, ${LFS_ADVICE}.`);
    }
  }
  for (const submodule of wanted.filter(({ pointer }) => !pointer)) {
    const into = join(snapshot.dir, submodule.path);
    await fetchSubmodule(submodule, into).catch((error: unknown) => {
      throwIfStopped(error, submodule.checkout.clone.options);
      rmSync(into, { recursive: true, force: true });
      mkdirSync(into);
      const reason = reasonOf(error).replace(/\. (Check|It has moved).*/, "");
      problems.set(
        submodule,
        `The submodule ${submodule.path} is not checked out. ${reason}. To provide it, ${SUBMODULE_ADVICE}.`,
      );
    });
  }
  const fetched = new Set(wanted.filter((each) => !problems.has(each)));
  if (fetched.size > 0)
    Object.assign(
      snapshot,
      contentsOf(
        snapshot.dir,
        all.filter((each) => !fetched.has(each)),
      ),
    );
  return { changed: fetched.size > 0, problem: [...problems.values()][0] };
}

async function fetchPointers(
  { clone, commit, dir }: Checkout,
  pointers: Pointer[],
): Promise<{ left: Set<Pointer>; reason: string }> {
  const temporary = await clone.commits.temporary();
  const storage = await storageOf(clone.root, temporary);
  const needed = copyContent(pointers, storage, dir);
  let reason = "its server did not send it";
  try {
    const paths = needed.map(({ path }) => path);
    if (paths.length > 0)
      await downloadContent(clone.root, commit ?? (await clone.commits.resolve("HEAD")), paths, temporary);
  } catch (error) {
    throwIfStopped(error, clone.options);
    reason = reasonOf(error);
  }
  return { left: new Set(copyContent(needed, storage, dir)), reason };
}

async function fetchSubmodule({ id, checkout: { clone, dir } }: Missing, into: string): Promise<void> {
  const { root, options } = clone;
  const url = (await submoduleUrls(dir, options)).get(into.slice(dir.length + 1));
  if (!url) throw new InputError("It has no URL in .gitmodules");
  const origin = await git(root, options).raw("config", `--default=${root}`, "--get", "remote.origin.url");
  const address = submoduleAddress(url, origin.trim(), options.credentials ?? []);
  const scratch = makeScratch();
  try {
    await download({ address, commit: id, into, scratch: scratch.dir }, options);
  } finally {
    await scratch.remove();
  }
}
