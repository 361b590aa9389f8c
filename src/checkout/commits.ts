import { appendFileSync, copyFileSync, existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../input/errors.ts";
import { makeScratch } from "../process/scratch.ts";
import { shortCommit } from "../text/format.ts";
import { type GitOptions, checkRef, git, isCommitHash, reasonOf } from "./git.ts";

/**
 * Finds a clone's commits. Those it lacks are fetched into an annex: a temporary repository that borrows the
 * clone's objects and settings. A fetch into the clone itself would change its objects and its shallow boundary.
 */
export class Commits {
  readonly #known = new Map<string, Promise<string>>();
  #annex?: Promise<GitOptions>;
  #fetching: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly root: string,
    private readonly gitDir: string,
    private readonly options: GitOptions,
  ) {}

  /** Options under which git sees every commit that `resolve` has given. */
  async access(): Promise<GitOptions> {
    return this.#annex ?? this.options;
  }

  async resolve(ref: string): Promise<string> {
    checkRef(ref);
    const found = this.#known.get(ref) ?? this.#find(ref);
    this.#known.set(ref, found).set(await found, found);
    return found;
  }

  /** Read from the commit itself: at a shallow boundary, git says that there are none. */
  async parents(ref: string): Promise<string[]> {
    return (await this.#headerOf(ref)).match(/(?<=^parent )\w+$/gm) ?? [];
  }

  async committedAt(ref: string): Promise<Date> {
    const [, seconds = 0] = /^committer .*> (\d+)/m.exec(await this.#headerOf(ref)) ?? [];
    return new Date(Number(seconds) * 1000);
  }

  async #headerOf(ref: string): Promise<string> {
    const commit = await this.resolve(ref);
    const text = await git(this.root, await this.access()).raw("cat-file", "commit", commit);
    return text.split("\n\n", 1)[0] ?? "";
  }

  async #find(ref: string): Promise<string> {
    const local = await this.#lookUp(ref);
    if (local) return local;
    const [, start, step, digits] = /^(.+)([~^])(\d*)$/.exec(ref) ?? [];
    if (start) return this.#walk(ref, start, step === "~", Number(digits || 1));
    const tracked = isCommitHash(ref) ? undefined : await this.#lookUp(`refs/remotes/origin/${ref}`);
    if (tracked) return tracked;
    // One at a time: fetches share the annex's FETCH_HEAD and its shallow boundary.
    const fetched = this.#fetching.then(() => this.#fetch(ref));
    this.#fetching = fetched.catch(() => undefined);
    return fetched;
  }

  async #lookUp(ref: string, options = this.options): Promise<string | undefined> {
    try {
      return await git(this.root, options).revparse(["--verify", `${ref}^{commit}`]);
    } catch {
      this.options.signal?.throwIfAborted();
      return undefined;
    }
  }

  async #walk(ref: string, start: string, generations: boolean, count: number): Promise<string> {
    let commit = await this.resolve(start);
    for (let left = generations ? count : Math.min(count, 1); left > 0; left--) {
      const parent = (await this.parents(commit))[generations ? 0 : count - 1];
      if (!parent) throw new InputError(`There is no commit "${ref}": ${shortCommit(commit)} has no such parent.`);
      commit = await this.resolve(parent);
    }
    return commit;
  }

  async #fetch(ref: string): Promise<string> {
    const unknown = `There is no branch, tag or commit "${ref}" in ${this.root}`;
    const remotes = (await git(this.root, this.options).getRemotes()).map(({ name }) => name);
    const short = ref.replace(/^refs\/remotes\//, "");
    const named = remotes.find((name) => short.startsWith(`${name}/`));
    const remote = named ?? (remotes.includes("origin") ? "origin" : remotes[0]);
    if (ref === "HEAD") throw new InputError(`${this.root} has no commit yet. Make one first.`);
    if (!remote) throw new InputError(`${unknown}. "git branch --all" lists the branches.`);

    const annex = await (this.#annex ??= this.#makeAnnex());
    const wanted = named ? short.slice(named.length + 1) : ref;
    try {
      await git(this.root, annex).raw("fetch", "--depth=1", "--no-tags", "--no-recurse-submodules", remote, wanted);
      return await git(this.root, annex).revparse(["--verify", "FETCH_HEAD^{commit}"]);
    } catch (error) {
      this.options.signal?.throwIfAborted();
      throw new InputError(
        `${unknown}, and fetching it from ${remote} failed: ${reasonOf(error)}. ` +
          "Check the name (a commit needs its full hash) and that you may read the repository, or fetch it first.",
      );
    }
  }

  async #makeAnnex(): Promise<GitOptions> {
    // It goes when the process ends.
    const { dir } = makeScratch();
    const format = await git(this.root, this.options).revparse(["--show-object-format"]);
    await git(dir, this.options).raw("init", "--bare", `--object-format=${format}`);
    writeFileSync(join(dir, "objects/info/alternates"), `${join(this.gitDir, "objects")}\n`);
    appendFileSync(join(dir, "config"), `[include]\n\tpath = ${JSON.stringify(join(this.gitDir, "config"))}\n`);
    if (existsSync(join(this.gitDir, "shallow"))) copyFileSync(join(this.gitDir, "shallow"), join(dir, "shallow"));
    return { ...this.options, env: { ...this.options.env, GIT_DIR: dir } };
  }
}
