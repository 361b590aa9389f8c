import { appendFileSync, copyFileSync, existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { once } from "../lib/collections.ts";
import { InputError } from "../lib/input/errors.ts";
import { makeScratch } from "../lib/process/scratch.ts";
import { shortCommit } from "../lib/text/format.ts";
import { type GitOptions, checkRef, git, isCommitHash, reasonOf, throwIfStopped } from "./git.ts";

export interface Clone {
  root: string;
  gitDir: string;
  commits: Commits;
  options: GitOptions;
  /** Opens a submodule's clone. */
  open(path: string): Promise<Clone | undefined>;
}

interface Commit {
  hash: string;
  /** Its lines above the message. */
  header: string;
}

/**
 * Finds a clone's commits. Those it lacks are fetched into a temporary repository that borrows the
 * clone's objects and settings. A fetch into the clone itself would change its objects and its shallow boundary.
 */
export class Commits {
  readonly #known = new Map<string, Promise<Commit>>();
  #tempRepo?: Promise<GitOptions>;
  #tempObjects?: GitOptions;
  #fetching: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly root: string,
    private readonly gitDir: string,
    private readonly options: GitOptions,
  ) {}

  /** Options under which git sees every commit that `resolve` has given. */
  async access(): Promise<GitOptions> {
    if (this.#tempRepo) return this.#tempRepo;
    return isPartial(this.gitDir) ? (this.#tempObjects ??= this.#makeTempObjects()) : this.options;
  }

  /** Options under which what git downloads goes to the temporary repository. */
  temporary(): Promise<GitOptions> {
    return (this.#tempRepo ??= this.#makeTempRepo());
  }

  /** The full hash of a ref's commit, which is fetched where the clone lacks it. */
  async resolve(ref: string): Promise<string> {
    return (await this.#commitAt(ref)).hash;
  }

  /** Read from the commit itself: at a shallow boundary, git says that there are none. */
  async parents(ref: string): Promise<string[]> {
    return (await this.#commitAt(ref)).header.match(/(?<=^parent )\w+$/gm) ?? [];
  }

  async committedAt(ref: string): Promise<Date> {
    const [, seconds = 0] = /^committer .*> (\d+)/m.exec((await this.#commitAt(ref)).header) ?? [];
    return new Date(Number(seconds) * 1000);
  }

  async #commitAt(ref: string): Promise<Commit> {
    checkRef(ref);
    const found = once(this.#known, ref, () => this.#find(ref));
    this.#known.set((await found).hash, found);
    return found;
  }

  async #find(ref: string): Promise<Commit> {
    const local = await this.#lookUp(ref);
    if (local) return local;
    const [, start, step, digits] = /^(.+)([~^])(\d*)$/.exec(ref) ?? [];
    if (start) return this.#walk(ref, start, step === "~", Number(digits || 1));
    const tracked = isCommitHash(ref) ? undefined : await this.#lookUp(`refs/remotes/origin/${ref}`);
    if (tracked) return tracked;
    // One at a time: fetches share the temporary repository's FETCH_HEAD and its shallow boundary.
    const fetched = this.#fetching.then(() => this.#fetch(ref));
    this.#fetching = fetched.catch(() => undefined);
    return fetched;
  }

  async #lookUp(ref: string, options = this.options): Promise<Commit | undefined> {
    try {
      const asking = { ...options, env: { ...options.env, GIT_NO_LAZY_FETCH: "1" }, input: `${ref}^{commit}\n` };
      const answer = await git(this.root, asking).raw("cat-file", "--batch");
      const [, hash, header = ""] = /^(\w+) commit \d+\n(.*?)\n\n/s.exec(answer) ?? [];
      return hash === undefined ? undefined : { hash, header };
    } catch {
      this.options.signal?.throwIfAborted();
      return undefined;
    }
  }

  async #walk(ref: string, start: string, generations: boolean, count: number): Promise<Commit> {
    let commit = await this.resolve(start);
    for (let left = generations ? count : Math.min(count, 1); left > 0; left--) {
      const parent = (await this.parents(commit))[generations ? 0 : count - 1];
      if (!parent) throw new InputError(`There is no commit "${ref}": ${shortCommit(commit)} has no such parent.`);
      commit = await this.resolve(parent);
    }
    return this.#commitAt(commit);
  }

  async #fetch(ref: string): Promise<Commit> {
    const unknown = `There is no branch, tag or commit "${ref}" in ${this.root}`;
    const remotes = (await git(this.root, this.options).getRemotes()).map(({ name }) => name);
    const short = ref.replace(/^refs\/remotes\//, "");
    const named = remotes.find((name) => short.startsWith(`${name}/`));
    const remote = named ?? (remotes.includes("origin") ? "origin" : remotes[0]);
    if (ref === "HEAD") throw new InputError(`${this.root} has no commit yet. Make one first.`);
    if (!remote) throw new InputError(`${unknown}. "git branch --all" lists the branches.`);

    const tempRepo = await this.temporary();
    const wanted = named ? short.slice(named.length + 1) : ref;
    try {
      await git(this.root, tempRepo).raw("fetch", "--depth=1", "--no-tags", "--no-recurse-submodules", remote, wanted);
      const fetched = await this.#lookUp("FETCH_HEAD", tempRepo);
      if (!fetched) throw new Error("the fetched object is not a commit");
      return fetched;
    } catch (error) {
      throwIfStopped(error, this.options);
      throw new InputError(
        `${unknown}, and fetching it from ${remote} failed: ${reasonOf(error)}. ` +
          "Check the name (a commit needs its full hash) and that you may read the repository, or fetch it first.",
      );
    }
  }

  /** A partial clone fetches files as they are read. This keeps them out of it, and its own settings in force. */
  #makeTempObjects(): GitOptions {
    const { dir } = makeScratch();
    this.#borrowObjects(dir);
    return { ...this.options, env: { ...this.options.env, GIT_OBJECT_DIRECTORY: dir } };
  }

  #borrowObjects(objects: string): void {
    mkdirSync(join(objects, "info"), { recursive: true });
    writeFileSync(join(objects, "info/alternates"), `${join(this.gitDir, "objects")}\n`);
  }

  async #makeTempRepo(): Promise<GitOptions> {
    // It goes when the process ends.
    const { dir } = makeScratch();
    const format = await git(this.root, this.options).revparse(["--show-object-format"]);
    await git(dir, this.options).raw("init", "--bare", `--object-format=${format}`);
    this.#borrowObjects(join(dir, "objects"));
    appendFileSync(join(dir, "config"), `[include]\n\tpath = ${JSON.stringify(join(this.gitDir, "config"))}\n`);
    if (existsSync(join(this.gitDir, "shallow"))) copyFileSync(join(this.gitDir, "shallow"), join(dir, "shallow"));
    return { ...this.options, env: { ...this.options.env, GIT_DIR: dir } };
  }
}

function isPartial(gitDir: string): boolean {
  const packs = join(gitDir, "objects/pack");
  return existsSync(packs) && readdirSync(packs).some((name) => name.endsWith(".promisor"));
}
