import { InputError } from "../../lib/input/errors.ts";
import type { StoredRun } from "../../store/format.ts";
import { suiteNamed } from "../../suite/locate.ts";
import type { Version } from "./run-context.ts";

/** The store knows a suite by its name, so that it can move. A second suite of that name would erase its findings. */
export function refuseOthersHistory({ suite, snapshot }: Version, latest: StoredRun | undefined): void {
  if (!latest || latest.suite.path === suite.path) return;
  const { path } = latest.suite;
  const ids = new Set(suite.tasks.map(({ id }) => id));
  // A run that does not say where its suite was is told by its tasks.
  if (path === null && latest.arm.tasks.filter(({ id }) => ids.has(id)).length * 2 > latest.arm.tasks.length) return;
  const others = [...snapshot.files].filter(([file]) => (path === null ? file !== suite.path : file === path));
  const owner = suiteNamed({ ...snapshot, files: new Map(others) }, suite.name);
  if (owner === undefined) return;
  throw new InputError(
    `the store's history of "${suite.name}" belongs to ${owner}, which has the same name. Give this suite a \`name\` of its own.`,
    { file: suite.path },
  );
}
