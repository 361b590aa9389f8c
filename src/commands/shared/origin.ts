import { describeCommit } from "../../git/describe-commit.ts";
import { git } from "../../git/git.ts";
import type { Repository } from "../../git/repository.ts";
import { InputError } from "../../lib/input/errors.ts";
import type { Origin } from "../../store/position.ts";

const MOST_IN_ONE_SECOND = 20;

/** The commit that a record is of, and its branch where git knows one. No ref means the working tree. */
export async function originOf(
  repository: Repository | undefined,
  ref: string | undefined,
): Promise<Omit<Origin, "branch"> & { branch: string | undefined }> {
  if (!repository) return { branch: undefined, commit: null, workingTree: true };
  const branch = (ref === undefined ? undefined : await branchNamed(repository, ref)) ?? (await repository.branch());
  const commit = await ifThere(repository.resolve(ref ?? "HEAD"));
  if (commit === undefined) return { branch, commit: null, workingTree: true };
  const workingTree = ref === undefined && !(await git(repository.root).status()).isClean();
  return {
    branch,
    commit,
    workingTree,
    committedAt: await timeOf(repository, commit),
    ...(await describeCommit(repository.root, commit)),
  };
}

/** Git counts whole seconds, and a merge queue or a rebase makes several commits in one. Each then gains 1 ms on its parent. */
async function timeOf(repository: Repository, commit: string, steps = MOST_IN_ONE_SECOND): Promise<Date> {
  const own = await repository.committedAt(commit);
  const [parent] = steps > 0 ? await repository.parents(commit) : [];
  const before = parent === undefined ? undefined : await ifThere(repository.committedAt(parent));
  if (parent === undefined || before === undefined || before < own) return own;
  return new Date((await timeOf(repository, parent, steps - 1)).getTime() + 1);
}

/** `main` for `main`, `origin/main` and `main~2`. */
export async function branchNamed({ root }: Repository, ref: string): Promise<string | undefined> {
  const start = ref.replace(/[~^].*/, "");
  const full = await git(root)
    .revparse(["--symbolic-full-name", start])
    .catch(() => "");
  return /^refs\/(?:heads|remotes\/[^/]+)\/(.+)$/.exec(full)?.[1];
}

/** Undefined for a commit that there is no getting: HEAD before the first, or a parent that cannot be fetched. */
async function ifThere<T>(lookUp: Promise<T>): Promise<T | undefined> {
  try {
    return await lookUp;
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}
