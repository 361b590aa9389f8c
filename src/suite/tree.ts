import { existsSync, realpathSync, statSync } from "node:fs";
import { join, posix, relative } from "node:path";
import picomatch from "picomatch";
import type { Snapshot } from "../git/snapshot.ts";
import { once } from "../lib/collections.ts";
import { InputError, type Place } from "../lib/input/errors.ts";
import { fingerprintOf } from "../lib/input/hash.ts";
import { isWithin, leaves, withinAny } from "../lib/input/paths.ts";

/** The files that a suite's paths are looked up in: one snapshot, from one folder. */
export class Tree {
  private readonly hashes = new Map<string, string>();

  constructor(
    readonly snapshot: Pick<Snapshot, "dir" | "files">,
    /** Where paths start, from the snapshot's root. */
    readonly start: string,
    /** Stands before paths in messages, for a tree that is not the user's repository. */
    readonly prefix = "",
  ) {}

  /** The path from the root, links followed, of something that must exist and lie inside. */
  find(path: string, kind: "file" | "folder", place: Place): string {
    const full = join(this.snapshot.dir, this.inside(path, place));
    if (!existsSync(full)) {
      const from = this.start === "." ? "the repository's root" : `${this.prefix}${this.start}`;
      throw new InputError(`no ${kind} "${path}". Paths here start at ${from}, and git must not ignore them.`, place);
    }
    const real = relative(realpathSync(this.snapshot.dir), realpathSync(full)) || ".";
    if (leaves(real)) throw new InputError(`"${path}" is a link that leaves the repository. Keep it inside.`, place);
    if (statSync(full).isDirectory() !== (kind === "folder"))
      throw new InputError(`"${path}" is not a ${kind}.`, place);
    return real;
  }

  /** The files that a path or a glob names, from the root. */
  match(pattern: string, place: Place): string[] {
    const glob = this.inside(pattern, place);
    if (this.snapshot.files.has(glob) || !picomatch.scan(pattern).isGlob) return [this.find(pattern, "file", place)];
    // The folders above the pattern's own are names, whatever symbols they hold.
    const [, up = "", rest = ""] = /^((?:\.\.\/)*)(.*)$/s.exec(posix.normalize(pattern))!;
    const base = posix.join(this.start, up, ".");
    const matches = picomatch(rest);
    const found = [...this.snapshot.files.keys()]
      .filter((file) => isWithin(base, file) && matches(posix.relative(base, file)))
      .sort();
    if (found.length === 0) throw new InputError(`no file matches "${pattern}". Paths start at the suite file.`, place);
    return found.map((file) => this.find(posix.relative(this.start, file), "file", place));
  }

  absolute(found: string): string {
    return join(this.snapshot.dir, found);
  }

  /** Of the names and contents in a folder, wherever that folder stands. `without` starts at the folder. */
  hashOf(folder: string, without: string[] = []): string {
    return once(this.hashes, [folder, ...without].join("\0"), () => {
      const isLeftOut = withinAny(without);
      const inside = [...this.snapshot.files]
        .filter(([file]) => isWithin(folder, file))
        .map(([file, hash]) => [posix.relative(folder, file), hash] as const);
      return fingerprintOf(Object.fromEntries(inside.filter(([file]) => !isLeftOut(file))));
    });
  }

  /** The path from the root of something that need not exist yet, such as a skill that `build` makes. */
  inside(path: string, place: Place): string {
    const joined = posix.join(this.start, path.replaceAll("\\", "/"), ".");
    if (posix.isAbsolute(path) || leaves(joined) || path.includes("\0")) {
      throw new InputError(
        `"${path}" leaves the repository. Use a path inside it, so that each commit has its own.`,
        place,
      );
    }
    return joined;
  }
}
