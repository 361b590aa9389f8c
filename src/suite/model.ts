import type { AgentSpec, McpServer } from "../agents/schema.ts";
import type { FallbackRule, Prices } from "../agents/trajectory/schema.ts";
import type { Difficulty } from "../decide/model.ts";
import type { Policy } from "../decide/policy.ts";
import type { JudgeSpec } from "../grading/judge/schema.ts";
import type { Check } from "../grading/schema.ts";
import type { Place } from "../lib/input/errors.ts";
import type { Fault } from "./task-schema.ts";

/** A suite as loaded from one commit. Paths are absolute unless they say otherwise. */
export interface Suite {
  name: string;
  version: string | null;
  /** The suite file, from the repository's root. */
  path: string;
  library?: Library;
  treatments: Record<string, Treatment>;
  tasks: Task[];
  judge?: JudgeSpec;
  prices?: Prices;
  fallback?: FallbackRule;
  /** The names under `gate`. `treatment` is unset where there are several and none is chosen. */
  treatment?: string;
  control?: string;
  policy: Policy;
  run: RunSettings;
  /** What no arm's source may hold, from the repository's root: YAML files, datasets, `hidden` and `solution`. */
  withheld: string[];
  warnings: string[];
}

export interface RunSettings {
  concurrency: number;
  timeoutMs: number;
  retries: number;
  sandbox: "auto" | "on" | "off";
}

export interface Library {
  dir: string;
  setup?: string;
  repo: string | null;
  commit: string | null;
  /** What it holds that no workspace may, from `dir`: see `Suite.withheld`. */
  withheld: string[];
  /** Of its other files and its `setup`. */
  fingerprint: string;
}

export interface Treatment {
  name: string;
  agent: AgentSpec;
  secrets: string[];
  build?: string;
  setup?: string;
  /** These two start at the source's root. */
  instructions?: string;
  skills: string[];
  mcp: Record<string, McpServer>;
  env: Record<string, string>;
  paths?: string[];
  ignore: string[];
}

export interface Task {
  id: string;
  prompt: string;
  tags: string[];
  difficulty?: Difficulty;
  holdout: boolean;
  /** Folders. */
  files?: string;
  hidden?: string;
  solution?: string;
  timeoutMs: number;
  rubric: Check[];
  /** For its `run` checks: a dataset's cells reach commands this way, never as shell text. */
  checkEnv: Record<string, string>;
  faults: Fault[];
  /** The clean task that `perturb` derived it from. */
  derivedFrom?: string;
  fingerprint: string;
  place: Place;
}
