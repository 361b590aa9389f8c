import { resolve } from "node:path";
import type { Agent } from "../agents/agent.ts";
import { createAgent } from "../agents/index.ts";
import { readPlugin } from "../agents/probe/plugin.ts";
import { findInside } from "../lib/process/confined.ts";
import { pathsNamedBy } from "../suite/arm.ts";
import { startEnvironment } from "./environment/start.ts";
import type { BrokenArm, BuiltArm } from "./model.ts";

/** Installs an arm's agent and asks whether its treatment loads, before any trial is paid for. */
export async function loadAgent(arm: BuiltArm): Promise<Agent | BrokenArm> {
  const { runner, source, treatment } = arm;
  const { instructions, skills, mcp } = treatment;
  const broken = (problems: string[]): BrokenArm => {
    const [first, ...others] = runner.redact(problems.join("\n")).split("\n");
    const problem = `The treatment of ${arm.name} did not load. ${first}`;
    return { ready: false, stage: "load", problem, output: others.join("\n") };
  };

  // These are read outside the sandbox, so a link among them could fetch what it hides.
  const astray = pathsNamedBy(treatment).filter((path) => {
    const found = findInside(source, path);
    return "problem" in found && !found.missing;
  });
  if (astray.length > 0) return broken(astray.map((path) => `\`${path}\` does not lead to a file within the source.`));

  const plugins = treatment.plugins.map((path) => readPlugin(source, path));
  const unloadable = plugins.flatMap(({ problems }) => problems);
  if (unloadable.length > 0) return broken(unloadable);

  const agent = await createAgent({
    spec: treatment.agent,
    source,
    instructions: instructions && resolve(source, instructions),
    skills: skills.map((path) => resolve(source, path)),
    plugins,
    mcp,
    env: arm.variables,
    prices: runner.suite.prices,
    cacheDir: runner.cacheDir,
    storedVersions: runner.storedVersions,
    signal: runner.signal,
    onStatus: runner.onStatus,
  });
  const problems = await probe({ ...arm, agent });
  runner.signal.throwIfAborted();
  return problems.length > 0 ? { ...broken(problems), temporary: agent.metOutage() } : agent;
}

async function probe({
  runner,
  treatment,
  template,
  source,
  variables,
  agent,
}: BuiltArm & { agent: Agent }): Promise<string[]> {
  const environment = await startEnvironment(runner.host, {
    purpose: "trial",
    // Only a server could need the library, which may be slow to copy.
    template: Object.keys(treatment.mcp).length + treatment.plugins.length > 0 ? template : undefined,
    source,
    agent: agent.installation,
    variables: () => variables,
    signal: runner.signal,
  });
  try {
    return await agent.probe(environment);
  } finally {
    await environment.stop();
  }
}
