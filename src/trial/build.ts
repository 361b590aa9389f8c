import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { copyTree } from "../lib/process/copy.ts";
import type { Library, Treatment } from "../suite/model.ts";
import { type Environment, treatmentEnvironment } from "./environment.ts";
import type { Rig } from "./rig.ts";
import { type SourceWatch, watchSource } from "./source-watch.ts";
import { type BrokenArm, runStep } from "./step.ts";
import { type Template, templateOf } from "./workspace/workspace.ts";

export interface ArmSpec {
  name: string;
  treatment: Treatment;
  /** The arm's own copy, which `build` may change. */
  source: string;
  library?: Library;
}

/** An arm after its `build` and `setup`. */
export interface BuiltArm extends ArmSpec {
  ready: true;
  /** The treatment's `env`, its secrets and `BENCHGATE_SOURCE`. */
  env: Environment;
  template?: Template;
  /** What the sandbox lets its programs read. */
  readable: string[];
  watch?: SourceWatch;
}

/** `libraryDir` has had the library's own `setup`. */
export async function buildArm(rig: Rig, spec: ArmSpec, libraryDir?: string): Promise<BuiltArm | BrokenArm> {
  const { name, treatment, source, library } = spec;
  const env = { ...treatmentEnvironment(treatment, source, rig.env), BENCHGATE_SOURCE: source };
  // What a set-up installs may point back to where it was installed.
  const readable = [source, ...(libraryDir && library?.setup !== undefined ? [libraryDir] : [])];

  if (treatment.build !== undefined) {
    rig.onStatus(`Building ${name}`);
    const step = { stage: "build", subject: `The build of ${name}`, command: treatment.build } as const;
    const broken = await runStep(rig, { ...step, dir: source, env, readable: [] });
    if (broken) return broken;
  }
  const watch = rig.sandbox ? undefined : watchSource(source);

  let dir = libraryDir;
  if (treatment.setup !== undefined) {
    rig.onStatus(`Setting up ${name}`);
    dir = join(rig.newFolder(), "library");
    if (libraryDir) await copyTree(libraryDir, dir);
    else mkdirSync(dir);
    const subject = `The setup of ${name}`;
    const broken = await runStep(rig, { stage: "setup", subject, command: treatment.setup, dir, env, readable });
    if (broken) return broken;
    const changed = watch?.("now");
    if (changed !== undefined)
      return { ready: false, stage: "setup", problem: changedSource(subject, changed), output: "" };
    readable.push(dir);
  }
  return { ...spec, ready: true, env, readable, watch, template: dir ? await templateOf(rig, dir) : undefined };
}

export function changedSource(subject: string, path: string): string {
  return `${subject} changed \`${path}\` in $BENCHGATE_SOURCE, which trials share. Only \`build\` may write there: write to the workspace or HOME.`;
}
