import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { copyTree } from "../lib/process/system.ts";
import type { Arm } from "../suite/arm.ts";
import { treatmentVariables } from "./environment/variables.ts";
import { copyWithout } from "./environment/workspace/copy-over.ts";
import { templateOf } from "./environment/workspace/workspace.ts";
import { setUpLibrary } from "./library.ts";
import { loadAgent } from "./load-agent.ts";
import type { BrokenArm, PreparedArm } from "./model.ts";
import { type TrialRunner, redactedError } from "./runner.ts";
import { runSetupCommand } from "./setup-command.ts";
import { changedSource, watchSource } from "./source-watch.ts";

/** Does all that can fail before a trial is paid for: the library's setup, `build`, `setup`, and loading the agent. */
export async function prepareArm(runner: TrialRunner, arm: Arm): Promise<PreparedArm | BrokenArm> {
  const built = await buildArm(runner, arm);
  if (!built.ready) return built;
  const agent = await loadAgent(built).catch((error: unknown) => Promise.reject(redactedError(runner, error)));
  return "ready" in agent ? agent : { ...built, agent, readable: [...built.readable, ...agent.readable] };
}

/** The same without the agent, which is enough for testing rubrics. */
export async function buildArm(runner: TrialRunner, arm: Arm): Promise<Omit<PreparedArm, "agent"> | BrokenArm> {
  const { name, treatment } = arm;
  const { host, suite, onStatus } = runner;
  const library = await setUpLibrary(runner, treatment);
  if (typeof library === "object") return library;
  const source = await copyWithout(arm.snapshot.dir, join(host.newFolder(), "source"), arm.withheld);
  const variables = { ...treatmentVariables(treatment, source, runner.env), BENCHGATE_SOURCE: source };
  // What a set-up installs may point back to where it was installed.
  const readable = [source, ...(library && suite.library?.setup !== undefined ? [library] : [])];

  if (treatment.build !== undefined) {
    onStatus(`Building ${name}`);
    const build = { stage: "build", subject: `The build of ${name}`, command: treatment.build } as const;
    const broken = await runSetupCommand(runner, { ...build, dir: source, variables, readable: [] });
    if (broken) return broken;
  }
  const watch = host.sandbox ? undefined : watchSource(source);

  let dir = library;
  if (treatment.setup !== undefined) {
    onStatus(`Setting up ${name}`);
    dir = join(host.newFolder(), "library");
    if (library) await copyTree(library, dir);
    else mkdirSync(dir);
    const setup = { stage: "setup", subject: `The setup of ${name}`, command: treatment.setup } as const;
    const broken = await runSetupCommand(runner, { ...setup, dir, variables, readable });
    if (broken) return broken;
    const changed = watch?.("now");
    if (changed) return { ready: false, stage: "setup", problem: changedSource(setup.subject, changed), output: "" };
    readable.push(dir);
  }
  const template = dir === undefined ? undefined : await templateOf(host, dir);
  return { ready: true, name, runner, treatment, source, variables, readable, watch, template };
}
