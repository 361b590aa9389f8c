import { existsSync, readdirSync, readlinkSync, realpathSync } from "node:fs";
import { isWithin } from "../../../lib/input/paths.ts";
import { INSIDE } from "./paths.ts";

/** These stay writable. Unless a folder is given for one, it is empty, in memory, and gone when the command ends. */
const PRIVATE = ["/tmp", "/var/tmp"];

export interface View {
  /** Real paths, shown as empty folders. */
  covered: string[];
  /** Shown again, within what is covered. */
  readable: string[];
  /** For each path inside, the file or folder outside. */
  readOnly: Record<string, string>;
  writable: Record<string, string>;
}

/** Bubblewrap's arguments for a view of the machine: all of it read-only, then each rule over those above it. */
export function mountsOf({ covered, readable, readOnly, writable }: View): string[] {
  const shown = readable.filter((path) => existsSync(path)).flatMap((path) => [path, realpathSync.native(path)]);
  const rules = [
    ...covered.map((path) => ({ path, hides: true })),
    ...[...new Set(shown)].filter((path) => !covered.includes(path)).map((path) => ({ path, hides: false })),
  ].sort((a, b) => a.path.length - b.path.length);

  const applied: typeof rules = [];
  for (const rule of rules) {
    const isHidden = applied.findLast(({ path }) => isWithin(path, rule.path))?.hides ?? false;
    if (rule.hides !== isHidden) applied.push(rule);
  }
  const cover = (path: string): string[] => (writable[path] ? ["--bind", writable[path], path] : ["--tmpfs", path]);
  return [
    ...machine(),
    ...applied.flatMap(({ path, hides }) => (hides ? cover(path) : ["--ro-bind-try", path, path])),
    ...Object.entries(readOnly).flatMap(([inside, outside]) => ["--ro-bind", outside, inside]),
    ...Object.entries(writable).flatMap(([inside, outside]) =>
      applied.some(({ path }) => path === inside) ? [] : ["--bind", outside, inside],
    ),
    ...["/", ...applied.flatMap(({ path, hides }) => (hides ? path : []))]
      .filter((path) => !PRIVATE.includes(path))
      .flatMap((path) => ["--remount-ro", path]),
  ];
}

/** The real paths of those that exist. */
export function realFolders(paths: (string | undefined)[]): string[] {
  const real = paths.flatMap((path) => (path && existsSync(path) ? realpathSync.native(path) : []));
  return [...new Set(real)].filter((path) => path !== "/");
}

/** The root is put together folder by folder, to make room for the sandbox's own. Settings in it are left out. */
function machine(): string[] {
  const entries = readdirSync("/", { withFileTypes: true }).flatMap((entry) => {
    const path = `/${entry.name}`;
    if (entry.name.startsWith(".") || ["/dev", "/proc", INSIDE.root].includes(path)) return [];
    if (entry.isSymbolicLink()) return ["--symlink", readlinkSync(path), path];
    return entry.isDirectory() ? ["--ro-bind-try", path, path] : [];
  });
  return [...entries, "--dev", "/dev", "--proc", "/proc"];
}
