import { lstatSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type GitOptions, git, throwIfStopped } from "../../git/git.ts";
import type { Snapshot } from "../../git/snapshot.ts";
import { writeTree } from "../../git/write-tree.ts";

/** A file in a tree. */
export interface Entry {
  path: string;
  mode: string;
  blob: string;
}

/** A file that was added has no `before`, and one that was deleted no `after`. */
export interface FileChange {
  before?: Entry;
  after?: Entry;
}

export const LINK_MODE = "120000";

/** A snapshot's files are already as a checkout makes them, so none of its `.gitattributes` may apply again. */
const AS_THEY_ARE = "* -text -eol -ident -filter -working-tree-encoding !diff\n";
const RAW_DIFF = /:(\d+) (\d+) (\w+) (\w+) (?:R\d+\0([^\0]+)|\w)\0([^\0]+)\0/g;

/** A bare repository of benchgate's own, in which git compares and builds trees. The user's gains nothing. */
export class ObjectStore {
  private constructor(
    private readonly dir: string,
    private readonly signal: AbortSignal,
  ) {}

  static async open(dir: string, signal: AbortSignal): Promise<ObjectStore> {
    mkdirSync(join(dir, "info"), { recursive: true });
    writeFileSync(join(dir, "info/attributes"), AS_THEY_ARE);
    const store = new ObjectStore(dir, signal);
    await store.#git(["init", "--bare"]);
    return store;
  }

  /** How these paths differ between two snapshots, with renames found. */
  async compare(before: Snapshot, after: Snapshot, paths: string[]): Promise<FileChange[]> {
    const trees: string[] = [];
    for (const { dir, files } of [before, after]) {
      // A submodule that is not checked out is listed among the files, and is an empty folder.
      const present = paths.filter((path) => files.has(path) && !lstatSync(join(dir, path)).isDirectory());
      trees.push(await this.#treeOf(["--add", "--stdin"], present, { GIT_WORK_TREE: dir }));
    }
    const raw = await this.#git(["diff-tree", "-r", "-z", "--find-renames", ...trees]);
    return Array.from(raw.matchAll(RAW_DIFF), ([, oldMode, newMode, oldBlob, newBlob, from, path]) => ({
      before: entryOf(from ?? path!, oldMode!, oldBlob!),
      after: entryOf(path!, newMode!, newBlob!),
    }));
  }

  async addBlob(content: Buffer): Promise<string> {
    writeFileSync(join(this.dir, "content"), content);
    return (await this.#git(["hash-object", "-w", "--no-filters", "content"])).trim();
  }

  /** Writes these files into a folder. What is in their way is replaced, and never written through. */
  async checkOut(entries: Entry[], into: string): Promise<void> {
    const lines = entries.map(({ path, mode, blob }) => `${mode} ${blob}\t${path}`);
    await writeTree(this.dir, await this.#treeOf(["--index-info"], lines), into, this.#options());
  }

  async #treeOf(flags: string[], lines: string[], env?: GitOptions["env"]): Promise<string> {
    rmSync(join(this.dir, "index"), { force: true });
    const input = lines.map((line) => `${line}\0`).join("");
    if (input) await this.#git(["update-index", "-z", "--verbose", ...flags], { env, input });
    return (await this.#git(["write-tree"])).trim();
  }

  async #git(words: string[], options?: GitOptions): Promise<string> {
    try {
      return await git(options?.env?.["GIT_WORK_TREE"] ?? this.dir, this.#options(options)).raw(words);
    } catch (error) {
      throwIfStopped(error, this.#options());
      throw error;
    }
  }

  #options({ env, input }: GitOptions = {}): GitOptions {
    return { signal: this.signal, env: { GIT_DIR: this.dir, ...env }, input };
  }
}

function entryOf(path: string, mode: string, blob: string): Entry | undefined {
  return Number(mode) === 0 ? undefined : { path, mode, blob };
}
