import { MEGABYTE } from "../../lib/input/text.ts";
import type { Environment } from "../../lib/process/environment.ts";

const MOST_COMMITS = 100;

/**
 * The commits that were made in the workspace, from its reflog. A commit that a `setup` made has a new hash each time that it
 * runs. Its result is cached, so a replay right after the recording cannot learn that the hash varies.
 */
export function localCommits(environment: Environment): string[] {
  const log = environment.readFile("workspace", ".git/logs/HEAD", 16 * MEGABYTE);
  const hashes =
    "bytes" in log
      ? log.bytes.toString().match(/(?<=^[\da-f]{40} )[\da-f]{40}(?= .*\t(?!clone:|checkout:|reset:))/gm)
      : [];
  return hashes?.slice(-MOST_COMMITS) ?? [];
}
