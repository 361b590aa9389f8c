import type { Agent } from "../agents/agent.ts";
import type { Treatment } from "../suite/model.ts";
import type { Variables } from "./environment/variables.ts";
import type { Template } from "./environment/workspace/template.ts";
import type { ModelAccess } from "./model-access.ts";
import type { TrialRunner } from "./runner.ts";
import type { SourceWatch } from "./source-watch.ts";

/** An arm after its `build` and `setup`. */
export interface BuiltArm {
  ready: true;
  name: string;
  runner: TrialRunner;
  treatment: Treatment;
  /** Its own copy of the source. */
  source: string;
  /** The treatment's `env`, its secrets and `BENCHGATE_SOURCE`. */
  variables: Variables;
  /** That of its set-up. Each trial has a copy of the arm with its own. */
  access: ModelAccess;
  /** What its workspaces start from. */
  template?: Template;
  watch?: SourceWatch;
  agent?: Agent;
}

/** An arm that is ready for trials. */
export type PreparedArm = BuiltArm & {
  agent: Agent;
  /** Of the arm and of its agent's release, which the treatment may leave open. */
  fingerprint: string;
  /** A trial waits for this once it is ready, so that many agents can start together. */
  beforeAgent?: () => Promise<void>;
};

/** An arm that cannot run, and why. */
export interface BrokenArm {
  ready: false;
  stage: "library" | "build" | "setup" | "load" | "service";
  problem: string;
  output: string;
  /** It exited 75 or had a network error on every try, so the change is not at fault. */
  temporary?: boolean;
}
