// Which of the submodules and Git LFS files that a clone lacks are worth fetching.
import { dirname, relative, resolve } from "node:path";
import picomatch from "picomatch";
import { type Fetching, fetchMissing } from "../../git/missing.ts";
import type { Missing, Snapshot } from "../../git/snapshot.ts";
import { known } from "../../lib/collections.ts";
import { InputError } from "../../lib/input/errors.ts";
import { isWithin, withinAny } from "../../lib/input/paths.ts";
import { type Arm, armOf, pathsNamedBy } from "../../suite/arm.ts";
import type { Suite } from "../../suite/model.ts";
import { pathsInCommands } from "../../suite/named-paths.ts";

/** Loads a suite with the content of all that it names. */
export async function loadWithContent(snapshot: Snapshot, file: string, load: () => Promise<Suite>): Promise<Suite> {
  if (!snapshot.missing?.length) return load();
  // Datasets and included files are read while it loads.
  if (dirname(file) !== ".") await fetchMissing(snapshot, ({ path }) => isWithin(dirname(file), path));
  const suite = await load();
  const isNamed = withinAny(pathsNamedIn(suite, snapshot));
  const handed = Object.values(suite.treatments).flatMap(pathsNamedBy);
  const { changed, problem } = await fetchMissing(
    snapshot,
    ({ path }) => isNamed(path) || handed.some((each) => isWithin(path, each)),
  );
  if (problem) throw new InputError(problem, { file });
  // A command may only mention a path, so what cannot be fetched for one keeps its warning and stops nothing.
  const inCommands = pathsInCommands(Object.values(suite.treatments), suite.tasks, (path) => snapshot.files.has(path));
  const used = await fetchMissing(snapshot, ({ path }) => inCommands.some((each) => isWithin(path, each)));
  return changed || used.changed ? load() : suite;
}

function pathsNamedIn({ library, folders, treatments, withheld }: Suite, { dir }: Snapshot): string[] {
  // A library that is the whole repository names no file in particular.
  const inLibrary = known([library?.dir]).map((path) => relative(dir, resolve(dir, path)));
  return [...inLibrary.filter(Boolean), ...folders, ...withheld, ...Object.values(treatments).flatMap(pathsNamedBy)];
}

/** Fetches what an arm lacks where the other arm has something else. Without it, the change would go untested. */
export function fetchChangedContent(arm: Arm, other: Arm): Promise<Fetching> {
  const theirs = new Map(other.snapshot.missing?.map(({ path, id }) => [path, id]));
  return fetchMissing(arm.snapshot, (each) => theirs.get(each.path) !== each.id && mayCount(arm, each));
}

function mayCount({ name, treatment, snapshot, withheld, counted }: Arm, { path, pointer }: Missing): boolean {
  if (counted.has(path) || pointer) return counted.has(path);
  // A pattern of `paths` can match files inside a submodule without matching the submodule.
  const starts = (treatment.paths ?? []).map((pattern) => picomatch.scan(pattern.replace(/^\.?\//, "")));
  const reaches = starts.some(({ base, negated }) => !negated && (isWithin(path, base) || isWithin(base || ".", path)));
  return reaches && armOf(name, { ...treatment, paths: undefined }, snapshot, withheld).counted.has(path);
}
