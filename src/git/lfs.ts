import { lstatSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";

const POINTER = "version https://git-lfs.github.com/spec/";
const LARGEST_POINTER = 1024;

/** Says which of the files hold a Git LFS pointer in place of their content, if any do. */
export function describePointers(dir: string, paths: string[], under = ""): string | undefined {
  const text = (path: string, most: number): string => {
    const stats = lstatSync(join(dir, path), { throwIfNoEntry: false });
    return stats?.isFile() && stats.size <= most ? readFileSync(join(dir, path), "utf8") : "";
  };
  const attributes = paths.filter((path) => basename(path) === ".gitattributes");
  if (!attributes.some((path) => text(path, 1024 * 1024).includes("filter=lfs"))) return undefined;
  const [first, ...others] = paths.filter(
    (path) => path.startsWith(under) && text(path, LARGEST_POINTER).startsWith(POINTER),
  );
  if (first === undefined) return undefined;
  return others.length === 0
    ? `${first} is a Git LFS pointer, without its content`
    : `${first} and ${others.length} more are Git LFS pointers, without their content`;
}
