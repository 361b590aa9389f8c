import { existsSync, realpathSync } from "node:fs";
import { isWithin } from "../../../lib/input/paths.ts";

/** These stay writable. They are empty, in memory, and gone when the command ends. */
const PRIVATE = ["/tmp", "/var/tmp"];

const MACHINE = ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"];

export interface View {
  /** Real paths, shown as empty folders. */
  covered: string[];
  /** Shown again, within what is covered. */
  readable: string[];
  /** For each path inside, the folder outside. */
  writable: Record<string, string>;
}

/** Bubblewrap's arguments for a view of the machine: all of it read-only, then each rule over those above it. */
export function mountsOf({ covered, readable, writable }: View): string[] {
  const shown = readable.filter((path) => existsSync(path)).flatMap((path) => [path, realpathSync.native(path)]);
  const rules = [
    ...covered.map((path) => ({ path, hides: true })),
    ...[...new Set(shown)].filter((path) => !covered.includes(path)).map((path) => ({ path, hides: false })),
  ].sort((a, b) => a.path.length - b.path.length);

  const applied: typeof rules = [];
  for (const rule of rules) {
    const isHidden = applied.findLast(({ path }) => isWithin(path, rule.path))?.hides ?? false;
    if (rule.hides || isHidden) applied.push(rule);
  }
  return [
    ...MACHINE,
    ...applied.flatMap(({ path, hides }) => (hides ? ["--tmpfs", path] : ["--ro-bind-try", path, path])),
    ...Object.entries(writable).flatMap(([inside, outside]) => ["--bind", outside, inside]),
    ...covered.filter((path) => !PRIVATE.includes(path)).flatMap((path) => ["--remount-ro", path]),
  ];
}

/** The real paths of those that exist. */
export function realFolders(paths: (string | undefined)[]): string[] {
  const real = paths.flatMap((path) => (path && existsSync(path) ? realpathSync.native(path) : []));
  return [...new Set(real)].filter((path) => path !== "/");
}
