import type { Judge } from "../grading/judge/index.ts";
import type { Suite } from "../suite/model.ts";
import type { Environment } from "./environment.ts";
import type { Redact } from "./redact.ts";
import type { Sandbox } from "./sandbox/bubblewrap.ts";
import type { Trash } from "./workspace/trash.ts";

/** What all the arms and trials of one harness share. */
export interface Rig {
  suite: Suite;
  /** The job's whole environment, of which programs get `inherited`. */
  env: NodeJS.ProcessEnv;
  inherited: Environment;
  outDir: string;
  cacheDir: string;
  scratchDir: string;
  sandbox?: Sandbox;
  judge?: Judge;
  redact: Redact;
  trash: Trash;
  signal: AbortSignal;
  onStatus: (text: string) => void;
  /** Makes an empty folder under `scratchDir`. */
  newFolder(): string;
}
