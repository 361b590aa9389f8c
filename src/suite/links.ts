import { lstatSync, readlinkSync } from "node:fs";
import { join, posix } from "node:path";
import { leaves } from "../lib/input/paths.ts";

/** As many as Linux follows. */
const MOST_LINKS = 40;

export interface Followed {
  /** Where the path ends, which need not exist. Unset where it leaves the root or has a cycle. */
  target?: string;
  /** The links on the way. */
  links: string[];
}

/** Follows a path from `root` through its links, without looking outside `root`. */
export function follow(root: string, path: string): Followed {
  const links: string[] = [];
  const ahead = path.split("/");
  let reached = ".";
  for (let name; (name = ahead.shift()) !== undefined;) {
    const next = posix.join(reached, name);
    if (leaves(next)) return { links };
    if (!isLink(join(root, next))) {
      reached = next;
      continue;
    }
    const to = readlinkSync(join(root, next));
    if (links.push(next) > MOST_LINKS || posix.isAbsolute(to)) return { links };
    ahead.unshift(...to.split("/"));
  }
  return { target: reached, links };
}

export function isLink(path: string): boolean {
  try {
    return lstatSync(path).isSymbolicLink();
  } catch {
    return false;
  }
}
