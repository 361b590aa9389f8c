import { fingerprintOf } from "../lib/input/hash.ts";
import { RUN_ID, type StoredRun } from "./format.ts";

export const MARKER = "benchgate-store.json";
export const RUNS = "runs";

const FOLDER = /[a-z0-9-]+/;
const RUN_STEM = `^${RUNS}/${FOLDER.source}/${FOLDER.source}/\\d{6}/${RUN_ID.source}\\.\\d{7}`;
const RUN_PATH = new RegExp(`${RUN_STEM}\\.json$`);
/** Releases from before excluded runs skip files with this name. */
const ANY_RUN_PATH = new RegExp(`${RUN_STEM}(\\.excluded)?\\.json$`);
const USUAL_BRANCHES = ["main", "master"];

/** Whose baseline is wanted. */
export interface BranchChoice {
  branch?: string | undefined;
  /** The branches that it was stacked on, nearest first. */
  ancestors?: readonly string[] | undefined;
}

/** From the store's root, with `/` between the parts. A folder for each month keeps every listing short. */
export function runPath({ suite, branch, id, spent, excluded }: StoredRun): string {
  const name = `${id}.${String(spent.trials).padStart(7, "0")}${excluded ? ".excluded" : ""}.json`;
  return [RUNS, folderName(suite.name), folderName(branch), id.slice(0, 6), name].join("/");
}

/** Of sorted paths, one for each run. A run that was stored and then resumed has a later file with more trials. */
export function currentPaths(paths: readonly string[], withExcluded = false): string[] {
  const runs = paths.filter((path) => (withExcluded ? ANY_RUN_PATH : RUN_PATH).test(path));
  return runs.filter((path, index) => !runs[index + 1]?.startsWith(path.slice(0, path.indexOf("."))));
}

/** Any text as a file name. The hash keeps names apart that differ only in case or in what was dropped. */
export function folderName(name: string): string {
  const words = name.toLowerCase().match(/[a-z0-9]+/g) ?? [];
  return [...words.join("-").slice(0, 40).split("-"), fingerprintOf([name]).slice(0, 12)].filter(Boolean).join("-");
}

/** Ordering by the commit first keeps a run that ends late behind the runs of newer commits. */
export function runIdOf(committedAt: string, startedAt: string, content: object): string {
  return [compact(committedAt), compact(startedAt), fingerprintOf(content).slice(0, 12)].join("-");
}

/** The branch's own folder, else its nearest ancestor's, else the usual default branch's, else the last recorded. */
export function chooseBranch(
  folders: readonly string[],
  newestRun: (folder: string) => string | undefined,
  { branch, ancestors = [] }: BranchChoice,
): string | undefined {
  const named = [...(branch === undefined ? [] : [branch]), ...ancestors, ...USUAL_BRANCHES].map(folderName);
  const found = named.find((folder) => folders.includes(folder) && newestRun(folder) !== undefined);
  if (found !== undefined) return found;
  const byNewestRun = new Map(folders.map((folder) => [newestRun(folder)?.split("/").at(-1) ?? "", folder]));
  return byNewestRun.get([...byNewestRun.keys()].sort().at(-1) ?? "");
}

function compact(time: string): string {
  return new Date(time).toISOString().replaceAll(/[-:.]/g, "");
}
