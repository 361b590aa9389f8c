import { resolve } from "node:path";
import { InputError } from "../input/errors.ts";
import { isWithin } from "../input/paths.ts";
import { lockFolder } from "../output/lock.ts";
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
    if (isWithin(options.out, resolve(project.root, project.path))) {
      throw new InputError(
        "the suite is inside --out, which is left out of every source. Choose a folder of its own.",
        { file: given.out },
      );
    }
    const unlock = lockFolder(options.out);
    const closers: (() => Promise<void>)[] = [];
    try {
      return await use({ ...project, options, context, defer: (close) => void closers.push(close) });
    } finally {
      await Promise.all(closers.map((close) => close())).finally(unlock);
    }
  });
}
