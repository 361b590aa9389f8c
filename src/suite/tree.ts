import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, posix, relative } from "node:path";
import picomatch from "picomatch";
import type { Snapshot } from "../git/snapshot.ts";
import { once } from "../lib/collections.ts";
import { InputError, type Place } from "../lib/input/errors.ts";
import { fingerprintOf } from "../lib/input/hash.ts";
import { isWithin, leaves, withinAny } from "../lib/input/paths.ts";
import { filesAt } from "./folder-index.ts";
import { follow, isLink } from "./links.ts";

export interface Folder {
  dir: string;
  hash: string;
  /** The files elsewhere that its links lead to, from the root. */
  linked: string[];
}

/** The files that a suite's paths are looked up in: one snapshot, from one folder. */
export class Tree {
  private readonly folders = new Map<string, Folder>();

  constructor(
    readonly snapshot: Pick<Snapshot, "dir" | "files">,
    /** Where paths start, from the snapshot's root. */
    readonly start: string,
    /** Prefixes paths in messages, for a tree that is not the user's repository. */
    readonly prefix = "",
  ) {}

  /** The path from the root, links followed, of something that must exist inside it. */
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
    // The folders above the pattern's own are names, whatever symbols they contain.
    const [, up = "", rest = ""] = /^((?:\.\.\/)*)(.*)$/s.exec(posix.normalize(pattern))!;
    const base = posix.join(this.start, up, ".");
    const matches = picomatch(rest);
    const found = filesAt(this.snapshot.files, base)
      .filter((file) => matches(posix.relative(base, file)))
      .sort();
    if (found.length === 0) throw new InputError(`no file matches "${pattern}". Paths start at the suite file.`, place);
    return found.map((file) => this.find(posix.relative(this.start, file), "file", place));
  }

  absolute(found: string): string {
    return join(this.snapshot.dir, found);
  }

  /**
   * A folder that trials get a copy of, with a hash of its names and contents independent of its location. A link out of it
   * would dangle in that copy, so then `dir` is a new folder, with what each such link leads to in the link's place.
   * `without` starts at the folder.
   */
  folderAt(folder: string, without: string[] = []): Folder {
    return once(this.folders, [folder, ...without].join("\0"), () => {
      const isLeftOut = withinAny(without);
      const sources = [...this.sourcesIn(folder)];
      const kept = sources.filter(([name]) => !isLeftOut(name));
      const hash = fingerprintOf(Object.fromEntries(kept.map(([name, file]) => [name, this.snapshot.files.get(file)])));
      const linked = kept.filter(([name, file]) => posix.join(folder, name) !== file).map(([, file]) => file);
      return { dir: linked.length > 0 ? this.copyOf(kept, hash) : this.absolute(folder), hash, linked };
    });
  }

  /** Each name in a folder, with the file that it resolves to. `above` has the links that led here. */
  *sourcesIn(folder: string, above: string[] = []): Generator<[string, string]> {
    const { dir, files } = this.snapshot;
    for (const file of filesAt(files, folder)) {
      const name = posix.relative(folder, file);
      const leadsOut = isLink(this.absolute(file)) && leaves(posix.join(name, "..", readlinkSync(this.absolute(file))));
      const target = leadsOut ? follow(dir, file).target : undefined;
      // A link to nothing, or to a folder around itself, may be meant as a link.
      const stays =
        target === undefined ||
        filesAt(files, target).length === 0 ||
        [...above, file].some((path) => isWithin(target, path));
      if (stays) yield [name, file];
      else
        for (const [below, source] of this.sourcesIn(target, [...above, file])) yield [posix.join(name, below), source];
    }
  }

  /** A new folder of these files or texts. A remote's snapshot is in a shared cache, so it appears whole or not at all. */
  copyOf(sources: [string, string | { text: string }][], hash: string): string {
    const copy = `${this.snapshot.dir}-${hash}`;
    if (existsSync(copy)) return copy;
    const partial = mkdtempSync(`${copy}-`);
    for (const [name, file] of sources) {
      const to = join(partial, name);
      mkdirSync(dirname(to), { recursive: true });
      if (typeof file === "string") cpSync(this.absolute(file), to, { recursive: true, verbatimSymlinks: true });
      else writeFileSync(to, file.text);
    }
    if (existsSync(copy)) rmSync(partial, { recursive: true });
    else renameSync(partial, copy);
    return copy;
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
