import { join, posix } from "node:path";
import type { Snapshot } from "../git/snapshot.ts";
import { InputError } from "../lib/input/errors.ts";
import { isObject } from "../lib/input/json.ts";
import { readText } from "../lib/input/text.ts";
import { YAML_LIMITS, readYaml } from "./yaml.ts";

const USUAL_NAMES = ["suite.yaml", "suite.yml", "benchgate.yaml", "benchgate.yml"];

interface Found {
  path: string;
  /** Unset where the file is too broken to tell. */
  name?: string;
}

/** The suite file that a path means: the file itself, or the one in that folder. */
export function suiteAt(snapshot: Snapshot, path: string): string | undefined {
  if (snapshot.files.has(path)) return path;
  const usual = USUAL_NAMES.map((name) => posix.join(path, name)).find((file) => snapshot.files.has(file));
  if (usual !== undefined) return usual;
  const found = suitesIn(snapshot, (file) => posix.dirname(file) === path).map((each) => each.path);
  if (found.length > 1)
    throw new InputError(`this folder has several suites: ${found.join(", ")}. Name one.`, { file: path });
  return found[0];
}

export function suiteNamed(snapshot: Snapshot, name: string): string | undefined {
  return suitesIn(snapshot).find((found) => found.name === name)?.path;
}

/** The base's suite files that the head has neither at the same path nor under the same name. */
export function removedSuites(base: Snapshot, head: Snapshot): string[] {
  const kept = suitesIn(head);
  return suitesIn(base)
    .filter(({ path, name }) => !kept.some((each) => each.path === path || (name !== undefined && each.name === name)))
    .map(({ path }) => path);
}

export function noSuite(snapshot: Snapshot, path: string): InputError {
  const others = suitesIn(snapshot).map((each) => each.path);
  const advice =
    others.length > 0
      ? `This repository has: ${others.slice(0, 5).join(", ")}.`
      : "Name a suite file or its folder that git does not ignore, or write one with `benchgate init`.";
  return new InputError(`no suite here. ${advice}`, { file: path });
}

function suitesIn(snapshot: Snapshot, wanted: (file: string) => boolean = () => true): Found[] {
  return [...snapshot.files.keys()]
    .filter((file) => /\.ya?ml$/i.test(file) && wanted(file))
    .sort()
    .flatMap((path) => peek(snapshot, path) ?? []);
}

/** A broken suite must still be found, so that its error is shown and its repair is not mistaken for a new suite. */
function peek(snapshot: Snapshot, path: string): Found | undefined {
  const file = join(snapshot.dir, path);
  let looksLikeSuite = false;
  try {
    const text = readText(file, { maxBytes: YAML_LIMITS.bytes });
    looksLikeSuite = /^treatments\s*:/m.test(text);
    if (!text.includes("treatments")) return undefined;
    const yaml = readYaml(file, path);
    return isObject(yaml.data) && "treatments" in yaml.data ? { path, name: yaml.spellingOf(["name"]) } : undefined;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return looksLikeSuite ? { path } : undefined;
  }
}
