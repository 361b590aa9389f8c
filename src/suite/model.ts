import type * as z from "zod";
import type { Policy } from "../decide/policy.ts";
import type { Place } from "../lib/input/errors.ts";
import type { RawSuite, treatmentSchema } from "./schema.ts";
import type { RawTask } from "./task-schema.ts";

/** A suite as loaded from one commit. Paths are absolute unless they say otherwise. */
export interface Suite extends Pick<RawSuite, "name" | "judge" | "prices" | "fallback"> {
  version: string | null;
  /** The suite file, from the repository's root. */
  path: string;
  library?: Library;
  treatments: Record<string, Treatment>;
  tasks: Task[];
  /** `defaults.rubric`, which each task already has. */
  defaultRubric: Task["rubric"];
  /** The names under `gate`. `treatment` is unset where there are several and none is chosen. */
  treatment?: string;
  control?: string;
  policy: Policy;
  run: RunSettings;
  /** What no arm's source may contain, from the repository's root: YAML files, evals, datasets, `hidden` and `solution`. */
  withheld: string[];
  /** The tasks' `files`, `hidden` and `solution` in this repository, and what links in them lead to, from its root. */
  folders: string[];
  warnings: string[];
}

export type RunSettings = Omit<RawSuite["run"], "timeout"> & { timeoutMs: number };

export interface Library {
  dir: string;
  setup?: string;
  repo: string | null;
  commit: string | null;
  /** Its files that no workspace may contain, from `dir`: see `Suite.withheld`. */
  withheld: string[];
  /** Of its other files and its `setup`. */
  fingerprint: string;
}

export interface Treatment extends Omit<z.output<typeof treatmentSchema>, "extends"> {
  name: string;
  secrets: string[];
}

export interface Task extends Omit<RawTask, "timeout" | "dataset" | "perturb" | "fields" | "isList" | "files"> {
  /** The one folder that contains them all. */
  files?: string;
  /** Of the contents of those two folders. */
  hashes: { files: string | undefined; hidden: string | undefined };
  timeoutMs: number;
  /** For its `run` checks: a dataset's cells reach commands this way, never as shell text. */
  checkEnv: Record<string, string>;
  /** The clean task that `perturb` derived it from. */
  derivedFrom?: string;
  fingerprint: string;
  /** The same without the library. */
  ownFingerprint?: string;
  place: Place;
}
