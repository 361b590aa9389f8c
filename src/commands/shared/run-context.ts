import { existsSync, mkdirSync, realpathSync } from "node:fs";
import { join, relative, resolve, dirname } from "node:path";
import type { AgentVersions } from "../../agents/agent.ts";
import { git } from "../../git/git.ts";
import { type Repository, findRepository } from "../../git/repository.ts";
import { type Snapshot, snapshotFolder } from "../../git/snapshot.ts";
import { known, once } from "../../lib/collections.ts";
import { InputError } from "../../lib/input/errors.ts";
import { isWithin, leaves, nearestFolder } from "../../lib/input/paths.ts";
import { makeScratch } from "../../lib/process/scratch.ts";
import { lockFolder } from "../../results/lock.ts";
import { clearVerdict } from "../../results/write.ts";
import { MARKER } from "../../store/layout.ts";
import { loadSuite, openRemotes } from "../../suite/load.ts";
import { noSuite, suiteAt } from "../../suite/locate.ts";
import type { Suite } from "../../suite/model.ts";
import { ignoredFileWarnings } from "./ignored-files.ts";
import { loadWithContent } from "./missing-content.ts";
import type { CommandContext, TrialOptions } from "./options.ts";

/** A suite and the files that it was loaded from. */
export interface Version {
  suite: Suite;
  snapshot: Snapshot;
}

export type SuiteOptions = Pick<TrialOptions, "suite" | "cache"> &
  Partial<Pick<TrialOptions, "out" | "store" | "recordings">>;

/** All that a command works with: its options, and the repository around its suite. */
export interface RunContext<Options extends SuiteOptions = TrialOptions> extends CommandContext {
  /** `out`, `store` and `cache` are absolute. */
  options: Options;
  /** Without one, the suite's own folder is used. */
  repository: Repository | undefined;
  root: string;
  /** The suite file or folder that was asked for, from the root. */
  path: string;
  /** Goes when the command ends. */
  scratchDir: string;
  storedVersions?: AgentVersions;
  /** No ref means the working tree. */
  snapshot(ref?: string): Promise<Snapshot>;
  load(snapshot: Snapshot, path: string): Promise<Version>;
  versionAt(ref?: string): Promise<Version>;
  /** Has something closed when the command ends, however it ends. */
  defer(close: () => Promise<void>): void;
}

export async function withRunContext<Options extends SuiteOptions, T>(
  given: Options,
  caller: CommandContext,
  use: (context: RunContext<Options>) => Promise<T>,
): Promise<T> {
  const { cwd, credentials, signal } = caller;
  const [out, store, cache] = [given.out, given.store, given.cache].map((dir) => dir && resolve(cwd, dir));
  const options = { ...given, out, store, cache };
  const { folder, wanted } = anchor(resolve(cwd, options.suite));
  const repository = await findRepository(folder, { credentials, signal });
  if (!repository && !existsSync(wanted))
    throw new InputError("no such suite file or folder.", { file: options.suite });
  const root = repository?.root ?? folder;
  const path = relative(root, wanted) || ".";
  const exclude = known([out, store, cache]);
  const serverUrl = caller.env["GITHUB_SERVER_URL"];
  const remotes = openRemotes(root, { cacheDir: options.cache, credentials, serverUrl, signal });
  const scratch = makeScratch();
  const snapshots = new Map<string | undefined, Promise<Snapshot>>();
  const versions = new Map<string, Promise<Version>>();

  const take = async (ref: string | undefined): Promise<Snapshot> => {
    const into = join(scratch.dir, "snapshots", String(snapshots.size));
    mkdirSync(dirname(into), { recursive: true });
    if (repository) return repository.snapshot(ref, into, { exclude });
    if (ref === undefined) return snapshotFolder(root, into, { exclude });
    throw new InputError(`this is in no git repository, so "${ref}" means nothing. Commit the suite to one.`, {
      file: options.suite,
    });
  };
  const closers: (() => Promise<void>)[] = [];
  const context: RunContext<Options> = {
    ...caller,
    options,
    defer: (close) => void closers.push(close),
    repository,
    root,
    path,
    scratchDir: scratch.dir,
    snapshot: (ref) => once(snapshots, ref, () => take(ref)),
    load: (snapshot, file) =>
      once(versions, join(snapshot.dir, file), async () => {
        const suite = await loadWithContent(snapshot, file, () => loadSuite(snapshot, file, remotes));
        if (repository) suite.warnings.push(...(await ignoredFileWarnings(root, suite.folders)));
        return { snapshot, suite };
      }),
    async versionAt(ref) {
      const snapshot = await context.snapshot(ref);
      const file = suiteAt(snapshot, path);
      if (file === undefined) throw noSuite(snapshot, path);
      return context.load(snapshot, file);
    },
  };

  try {
    return await use(context);
  } catch (error) {
    // Whatever a stopped program reported on its way out, the stop is the cause.
    throw signal.aborted ? signal.reason : error;
  } finally {
    await Promise.allSettled([...snapshots.values(), ...closers.map((close) => close())]);
    await scratch.remove();
  }
}

/** For commands that only read the working tree's suite. Its files last until `use` returns. */
export function withSuite<T>(
  options: SuiteOptions,
  caller: CommandContext,
  use: (version: Version, context: RunContext<SuiteOptions>) => Promise<T> | T,
): Promise<T> {
  return withRunContext(options, caller, async (context) => use(await context.versionAt(), context));
}

/** The suite may exist only in some commit, so the search for its repository starts at the nearest real folder. */
function anchor(path: string): { folder: string; wanted: string } {
  const nearest = nearestFolder(path);
  const folder = realpathSync(nearest);
  return { folder, wanted: join(folder, relative(nearest, path)) };
}

/** For commands that run trials, which have `--out` to themselves. */
export function withOutputLocked<Options extends TrialOptions, T>(
  options: Options,
  caller: CommandContext,
  use: (context: RunContext<Options>) => Promise<T>,
): Promise<T> {
  return withRunContext(options, caller, async (context) => {
    await refuseSharedFolders(context);
    const unlock = lockFolder(context.options.out);
    try {
      clearVerdict(context.options.out);
      return await use(context);
    } finally {
      unlock();
    }
  });
}

/** Both folders are left out of every source, so a change to anything of the user's in them would go unseen. */
async function refuseSharedFolders({ root, path, repository, options: { out, store } }: RunContext): Promise<void> {
  for (const [flag, dir] of Object.entries({ "--out": out, "--store": store })) {
    const refuse = (what: string): InputError =>
      new InputError(`${what} inside ${flag}, which is left out of every source. Choose a folder of its own.`, {
        file: dir,
      });
    if (isWithin(dir, resolve(root, path))) throw refuse("the suite is");
    const inside = relative(root, dir);
    const isOurs = inside.split("/").includes(".benchgate") || (dir === store && existsSync(join(dir, MARKER)));
    if (!repository || isOurs || leaves(inside) || !existsSync(dir)) continue;
    const tracked = await git(root).raw("ls-files", "-z", "--", `:(literal)${inside}`);
    const [file] = tracked.split("\0").filter((each) => each && !/(^|\/)\.git\w*$/.test(each));
    if (file !== undefined) throw refuse(`git tracks ${file}`);
  }
}
