import { readFileSync } from "node:fs";
import { join } from "node:path";
import pRetry from "p-retry";
import { reasonOf } from "../git/git.ts";
import { groupBy } from "../lib/collections.ts";
import { InputError } from "../lib/input/errors.ts";
import { GATE_SPAN } from "./baseline.ts";
import { DECAY_RUNS } from "./decay.ts";
import { allRunPaths, checkStore, readStoredRun, writeFile } from "./folder.ts";
import { type BranchChoice, chooseBranch, currentPaths } from "./layout.ts";
import { GitFailure, type StoreRemote, describeRemote, type Mirror, withMirror } from "./mirror.ts";

export interface SyncOptions extends StoreRemote {
  /** The store's folder. */
  dir: string;
}

export interface PullOptions extends SyncOptions, BranchChoice {
  /** What is to be read: a gate's baseline, the longer period that `record` watches for decay, or every run. */
  depth: "baseline" | "record" | "all";
}

const RUNS_FOR = { baseline: GATE_SPAN.runs, record: DECAY_RUNS } as const;
/** A push fails only when another succeeds, so this many concurrent writers all succeed. */
const MOST_RACES = 64;
const RETRY = { retries: 3, minTimeout: 200, randomize: true };

/** Adds the branch's runs to the folder, and returns how many. A branch that does not exist is an empty store. */
export function pullStore(options: PullOptions): Promise<number> {
  const { dir, depth } = options;
  checkStore(dir);
  return sync(options, "read", async (mirror) => {
    const tip = await mirror.fetchTip({ whole: depth === "all" });
    if (!tip) return 0;
    const paths = currentPaths([...tip.files.keys()].sort(), depth === "all");
    const wanted = depth === "all" ? paths : newest(paths, RUNS_FOR[depth], options);
    const missing = wanted.filter((path) => !readStoredRun(dir, path));
    const copies = await mirror.extract(tip, missing);
    for (const path of missing) writeFile(dir, path, readFileSync(join(copies, path), "utf8"));
    return missing.length;
  });
}

/** Adds the folder's runs to the branch, and returns how many. It never forces, changes or removes anything there. */
export async function pushStore(options: SyncOptions): Promise<number> {
  const { dir } = options;
  checkStore(dir);
  const local = allRunPaths(dir);
  if (local.length === 0) return 0;
  return sync(options, "write", async (mirror) => {
    let tip = await mirror.fetchTip();
    for (let race = 1; ; race++) {
      const unsent = local.filter((path) => !tip?.files.has(path) && readStoredRun(dir, path));
      if (unsent.length === 0) return 0;
      if (tip) await mirror.extract(tip, []);
      try {
        await mirror.push(tip, dir, unsent);
        return unsent.length;
      } catch (error) {
        // Servers report a concurrent push in many ways, but the branch has always moved.
        const before = tip?.commit;
        tip = await mirror.fetchTip();
        if (tip?.commit === before || race === MOST_RACES) throw error;
      }
    }
  });
}

async function sync<T>(remote: StoreRemote, access: "read" | "write", use: (mirror: Mirror) => Promise<T>): Promise<T> {
  const { signal } = remote;
  try {
    return await pRetry(() => withMirror(remote, use), {
      ...RETRY,
      signal,
      shouldRetry: ({ error }) => !isFinal(error),
    });
  } catch (error) {
    signal?.throwIfAborted();
    throw explainRefusal(error, remote, access);
  }
}

/** For each suite, the newest runs of the one branch whose baseline will be read. */
function newest(paths: readonly string[], count: number, choice: BranchChoice): string[] {
  return [...groupBy(paths, (path) => path.split("/")[1]).values()].flatMap((ofSuite) => {
    const branches = groupBy(ofSuite, (path) => path.split("/")[2] ?? "");
    const chosen = chooseBranch([...branches.keys()], (branch) => branches.get(branch)?.at(-1), choice);
    return branches.get(chosen ?? "")?.slice(-count) ?? [];
  });
}

const PROTECTED = /protected branch|GH006|GH013|rule violation|hook declined|not allowed to (push|create)/i;
const DENIED =
  /error: 40[134]|HTTP 40[134]|permission|denied|not granted|read.only|authentication failed|could not read Username|not found|does not appear to be a git repository|unable to create temporary object/i;

/** Trying again will not help. */
export function isFinal(error: unknown): boolean {
  return !(error instanceof GitFailure) || PROTECTED.test(error.message) || DENIED.test(error.message);
}

/** Git's failure as advice that names the permission to add. */
export function explainRefusal(error: unknown, remote: StoreRemote, access: "read" | "write"): unknown {
  if (!(error instanceof GitFailure)) return error;
  const said = /^remote: +(?:error: )?(\S.*?)\.?\s*$/m.exec(error.message)?.[1];
  const rejected = /\[remote rejected\].*\((.*)\)/.exec(error.message)?.[1];
  const cause = (isFinal(error) && said) || rejected || reasonOf(error);
  return new InputError(
    `Cannot ${access} ${describeRemote(remote)}: ${cause}. ${adviceFor(error.message, remote, access)}`,
  );
}

function adviceFor(message: string, { storeBranch }: StoreRemote, access: "read" | "write"): string {
  if (PROTECTED.test(message)) {
    return `The branch is protected. Exclude ${storeBranch} from the protection rule or ruleset, or use a token that may bypass it and has "contents: write".`;
  }
  if (DENIED.test(message)) {
    return `Check the address, and add "contents: ${access}" to the workflow's permissions. A store in another repository needs a token of its own with that permission.`;
  }
  return "Check the address and the network, and try again.";
}
