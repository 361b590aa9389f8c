import { existsSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { git } from "../../git/git.ts";
import { InputError } from "../../lib/input/errors.ts";
import { isWithin, leaves } from "../../lib/input/paths.ts";
import { lockFolder } from "../../results/lock.ts";
import { clearVerdict } from "../../results/write.ts";
import { MARKER } from "../../store/layout.ts";
import type { JobContext, TrialOptions } from "./options.ts";
import { type Project, withProject } from "./project.ts";

/** A job that runs trials: its project, and sole use of its output folder. */
export interface Session extends Project {
  /** With absolute paths. */
  options: TrialOptions;
  context: JobContext;
  /** Has something closed when the job ends, however it ends. */
  defer(close: () => Promise<void>): void;
}

export function withSession<T>(
  given: TrialOptions,
  context: JobContext,
  use: (session: Session) => Promise<T>,
): Promise<T> {
  const [out, store, cache] = [given.out, given.store, given.cache].map((dir) => resolve(context.cwd, dir));
  const options = { ...given, out: out!, store: store!, cache: cache! };
  return withProject(options, context, async (project) => {
    await refuseSharedFolders(project, options);
    const unlock = lockFolder(options.out);
    const closers: (() => Promise<void>)[] = [];
    try {
      clearVerdict(options.out);
      return await use({ ...project, options, context, defer: (close) => void closers.push(close) });
    } finally {
      await Promise.all(closers.map((close) => close())).finally(unlock);
    }
  });
}

/** Both folders are left out of every source, so a change to anything of the user's in them would go unseen. */
async function refuseSharedFolders({ root, path, repository }: Project, { out, store }: TrialOptions): Promise<void> {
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
