import { existsSync, statSync } from "node:fs";
import { dirname, posix } from "node:path";

/** Whether `path` is this folder or lies below it. Both are normalised, and both absolute or from one root. */
export function isWithin(folder: string, path: string): boolean {
  return folder === "." || path === folder || path.startsWith(folder === "/" ? folder : `${folder}/`);
}

/** The same for many folders from one root, in a time that does not grow with their number. */
export function withinAny(folders: string[]): (path: string) => boolean {
  const set = new Set(folders);
  const within = (path: string): boolean => set.has(path) || (path !== "." && within(posix.dirname(path)));
  return within;
}

/** Whether a normalised relative path climbs out of where it starts. */
export function leaves(path: string): boolean {
  return path === ".." || path.startsWith("../");
}

export function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}

/** An absolute path itself, or the first folder above it that exists. */
export function nearestFolder(path: string): string {
  return isFolder(path) ? path : nearestFolder(dirname(path));
}
