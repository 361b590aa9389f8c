import { join } from "node:path";
import picomatch from "picomatch";
import { importedFiles } from "../agents/probe/imports.ts";
import { linkedFiles } from "../agents/probe/linked-files.ts";
import type { Snapshot } from "../git/snapshot.ts";
import { InputError } from "../lib/input/errors.ts";
import { suggest } from "../lib/input/names.ts";
import { withinAny } from "../lib/input/paths.ts";
import { fingerprintOfArm } from "./fingerprint.ts";
import { filesAt } from "./folder-index.ts";
import { follow, isLink } from "./links.ts";
import type { Suite, Treatment } from "./model.ts";

/** A treatment with a source. */
export interface Arm {
  name: string;
  treatment: Treatment;
  snapshot: Snapshot;
  /** Left out of its copy of the source. */
  withheld: string[];
  /** The source's files that can matter, with their hashes. */
  counted: Map<string, string>;
  fingerprint: string;
}

/** The paths in `also` count whatever `paths` and `ignore` say. */
export function armOf(
  name: string,
  treatment: Treatment,
  snapshot: Snapshot,
  withheld: string[],
  also: string[] = [],
): Arm {
  const { paths, ignore } = treatment;
  const named = [
    ...also,
    ...pathsNamedBy(treatment),
    ...(treatment.instructions === undefined ? [] : importedFiles(snapshot.dir, treatment.instructions)),
    ...[...linkedFiles(snapshot.dir, [...treatment.skills, ...treatment.plugins]).values()].flat(),
  ];
  const isNamed = withinAny(named);
  const [isListed, isIgnored] = [matcherOf(paths ?? ["**"]), matcherOf(ignore)];
  const isWithheld = withinAny(withheld);
  const own = [...snapshot.files.keys()].filter(
    (file) => !isWithheld(file) && (isNamed(file) || (isListed(file) && !isIgnored(file))),
  );
  const listed = (paths ?? []).filter((pattern) => !pattern.startsWith("!"));
  const reached = withLinked(snapshot, own, [...named, ...listed.map((pattern) => picomatch.scan(pattern).base)]);
  const counted = new Map([...snapshot.files].filter(([file]) => reached.has(file) && !isWithheld(file)));
  const fingerprint = fingerprintOfArm(treatment, counted);
  return { name, treatment, snapshot, withheld, counted, fingerprint };
}

/** These files, and all that an agent reads through a link among them or on the way to one of `paths`. */
function withLinked({ dir, files }: Snapshot, own: string[], paths: string[]): Set<string> {
  const [reached, onTheWay] = [new Set(own), new Set<string>()];
  const addBehind = (path: string): void => {
    const { target, links } = follow(dir, path);
    for (const link of links) onTheWay.add(link);
    if (links.length > 0 && target !== undefined) for (const file of filesAt(files, target)) reached.add(file);
  };
  for (const path of paths) addBehind(path);
  // The loop also visits what it adds.
  for (const file of reached) if (isLink(join(dir, file))) addBehind(file);
  return new Set([...reached, ...onTheWay]);
}

/** The files and folders of the source that a treatment hands to its agent. */
export function pathsNamedBy({ instructions, skills, plugins }: Treatment): string[] {
  return [instructions ?? [], skills, plugins].flat();
}

/** The changed files of the source: those that can matter, and those that are left out of it. */
export function changedFiles(before: Arm, after: Arm): { files: string[]; ignored: string[] } {
  const isWithheld = withinAny(before.withheld);
  const changed = [...new Set([...before.snapshot.files.keys(), ...after.snapshot.files.keys()])]
    .filter((file) => before.snapshot.files.get(file) !== after.snapshot.files.get(file) && !isWithheld(file))
    .sort();
  const counts = (file: string): boolean => before.counted.has(file) || after.counted.has(file);
  return { files: changed.filter(counts), ignored: changed.filter((file) => !counts(file)) };
}

/** The patterns of `paths` that match no file. A misspelt one would have changes skipped that matter. */
export function idlePaths({ paths = [] }: Treatment, snapshots: Snapshot[]): string[] {
  const files = snapshots.flatMap((snapshot) => [...snapshot.files.keys()]);
  return paths.filter((pattern) => !pattern.startsWith("!") && !files.some(matcherOf([pattern])));
}

/** The treatment of that name, or without one the suite's gated treatment. */
export function treatmentOf(suite: Suite, name = suite.treatment): Treatment {
  const names = Object.keys(suite.treatments);
  if (name !== undefined && names.includes(name)) return suite.treatments[name]!;
  const problem =
    name === undefined
      ? `the suite has several treatments (${names.join(", ")}). Choose one with \`gate: { treatment: NAME }\`.`
      : `no treatment "${name}". ${suggest(name, names)}`;
  throw new InputError(problem, { file: suite.path });
}

/** A folder's name covers all that is in it. A pattern that starts with `!` takes files out of the others again. */
function matcherOf(patterns: string[]): (file: string) => boolean {
  const widen = (pattern: string): string[] => {
    const bare = pattern.replace(/^!?(\.?\/)?|\/$/g, "");
    return bare === "." || bare === "" ? ["**"] : [bare, `${bare}/**`];
  };
  const [kept, removed] = [false, true].map((negated) =>
    picomatch(patterns.filter((pattern) => pattern.startsWith("!") === negated).flatMap(widen), { dot: true }),
  );
  const onlyRemoves = patterns.length > 0 && patterns.every((pattern) => pattern.startsWith("!"));
  return (file) => (onlyRemoves || kept!(file)) && !removed!(file);
}
