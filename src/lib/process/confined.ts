import { type Stats, closeSync, constants, lstatSync, openSync, readFileSync, readlinkSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { codeOf, messageOf } from "../input/errors.ts";
import { isWithin } from "../input/paths.ts";
import { MEGABYTE } from "../input/text.ts";

const MOST_LINKS = 40;

/** `problem` completes a sentence that starts with the path. */
export interface Unreadable {
  problem: string;
  /** Nothing at all is there. */
  missing: boolean;
}

/** A path with its links followed. */
export interface Found {
  path: string;
  stats: Stats;
}

/** Reads a file in a folder that an agent could write to. No link leads it outside, and no pipe holds it up. */
export function readInside(
  root: string,
  path: string,
  maxBytes: number,
  seenAs: string = root,
): { bytes: Buffer } | Unreadable {
  const found = findInside(root, path, seenAs);
  if ("problem" in found) return found;
  if (!found.stats.isFile()) return refuse("is not a regular file");
  if (found.stats.size > maxBytes) return refuse(`is over the limit of ${maxBytes / MEGABYTE} MB`);
  let file: number | undefined;
  try {
    file = openSync(join(root, found.path), constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    return { bytes: readFileSync(file) };
  } catch (error) {
    return cannotRead(error);
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

/** Follows a relative path one name at a time, through those links that stay under `root`, which their maker saw at `seenAs`. */
export function findInside(root: string, path: string, seenAs: string = root): Found | Unreadable {
  const ahead = path.split("/");
  let behind: string[] = [];
  let links = 0;
  try {
    for (let name = ahead.shift(); name !== undefined; name = ahead.shift()) {
      if (name === "" || name === ".") continue;
      if (name === "..") {
        if (behind.pop() === undefined) return refuse("leads outside the workspace");
        continue;
      }
      const here = join(root, ...behind, name);
      const stats = lstatSync(here, { throwIfNoEntry: false });
      if (!stats) return links > 0 ? refuse("is a link to nothing") : MISSING;
      if (!stats.isSymbolicLink()) {
        behind.push(name);
        if (ahead.length === 0) return { path: behind.join("/"), stats };
        continue;
      }
      if (++links > MOST_LINKS) return refuse("is a loop of links");
      let target = readlinkSync(here);
      if (isAbsolute(target)) {
        if (!isWithin(seenAs, target)) return refuse("leads outside the workspace");
        target = target.slice(seenAs.length);
        behind = [];
      }
      ahead.unshift(...target.split("/"));
    }
    return { path: behind.join("/"), stats: lstatSync(`${join(root, ...behind)}/`) };
  } catch (error) {
    return codeOf(error) === "ENOTDIR" ? MISSING : cannotRead(error);
  }
}

const MISSING: Unreadable = { problem: "does not exist", missing: true };

function refuse(problem: string): Unreadable {
  return { problem, missing: false };
}

function cannotRead(error: unknown): Unreadable {
  return refuse(`cannot be read (${codeOf(error) ?? messageOf(error)})`);
}
