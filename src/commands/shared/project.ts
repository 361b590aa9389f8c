import { existsSync, mkdirSync, realpathSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { type Repository, findRepository } from "../../git/repository.ts";
import { type Snapshot, snapshotFolder } from "../../git/snapshot.ts";
import { once } from "../../lib/collections.ts";
import { InputError } from "../../lib/input/errors.ts";
import { nearestFolder } from "../../lib/input/paths.ts";
import { makeScratch } from "../../lib/process/scratch.ts";
import { loadSuite, openRemotes } from "../../suite/load.ts";
import { noSuite, suiteAt } from "../../suite/locate.ts";
import type { Suite } from "../../suite/model.ts";
import type { JobContext, TrialOptions } from "./options.ts";

/** A suite and the files that it was loaded from. */
export interface Version {
  suite: Suite;
  snapshot: Snapshot;
}

/** The repository around a suite. Without one, the suite's own folder stands for it. */
export interface Project {
  repository: Repository | undefined;
  root: string;
  /** The suite file or folder that was asked for, from the root. */
  path: string;
  /** Goes when the job ends. */
  scratchDir: string;
  /** No ref means the working tree. */
  snapshot(ref?: string): Promise<Snapshot>;
  load(snapshot: Snapshot, path: string): Promise<Version>;
  versionAt(ref?: string): Promise<Version>;
}

export type ProjectOptions = Pick<TrialOptions, "suite" | "cache"> & Partial<Pick<TrialOptions, "out" | "store">>;

export async function withProject<T>(
  options: ProjectOptions,
  context: JobContext,
  use: (project: Project) => Promise<T>,
): Promise<T> {
  const { credentials, signal } = context;
  const { folder, wanted } = anchor(resolve(context.cwd, options.suite));
  const repository = await findRepository(folder, { credentials, signal });
  if (!repository && !existsSync(wanted))
    throw new InputError("no such suite file or folder.", { file: options.suite });
  const root = repository?.root ?? folder;
  const path = relative(root, wanted) || ".";
  const exclude = [options.out, options.store, options.cache].flatMap((dir) => (dir ? resolve(context.cwd, dir) : []));
  const serverUrl = context.env["GITHUB_SERVER_URL"];
  const remotes = openRemotes(root, { cacheDir: resolve(context.cwd, options.cache), credentials, serverUrl, signal });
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
  const project: Project = {
    repository,
    root,
    path,
    scratchDir: scratch.dir,
    snapshot: (ref) => once(snapshots, ref, () => take(ref)),
    load: (snapshot, file) =>
      once(versions, join(snapshot.dir, file), async () => ({
        snapshot,
        suite: await loadSuite(snapshot, file, remotes),
      })),
    async versionAt(ref) {
      const snapshot = await project.snapshot(ref);
      const file = suiteAt(snapshot, path);
      if (file === undefined) throw noSuite(snapshot, path);
      return project.load(snapshot, file);
    },
  };

  try {
    return await use(project);
  } catch (error) {
    // Whatever a stopped program reported on its way out, the stop is the cause.
    throw signal.aborted ? signal.reason : error;
  } finally {
    await Promise.allSettled(snapshots.values());
    await scratch.remove();
  }
}

/** For jobs that only read the working tree's suite. Its files last until `use` returns. */
export function withSuite<T>(
  options: ProjectOptions,
  context: JobContext,
  use: (version: Version, project: Project) => Promise<T> | T,
): Promise<T> {
  return withProject(options, context, async (project) => use(await project.versionAt(), project));
}

/** The suite may exist only in some commit, so the search for its repository starts at the nearest real folder. */
function anchor(path: string): { folder: string; wanted: string } {
  const nearest = nearestFolder(path);
  const folder = realpathSync(nearest);
  return { folder, wanted: join(folder, relative(nearest, path)) };
}
