import { join, resolve } from "node:path";
import type { Agent } from "../agents/agent.ts";
import { createAgent } from "../agents/index.ts";
import { findInside } from "../lib/process/confined.ts";
import { endDaemons } from "../lib/process/tree.ts";
import { pathsNamedBy } from "../suite/arm.ts";
import type { BuiltArm } from "./build.ts";
import type { Rig } from "./rig.ts";
import { openSite } from "./site.ts";
import type { BrokenArm } from "./step.ts";
import { openWorkspace } from "./workspace/workspace.ts";

/** Installs an arm's agent and asks whether its treatment loads, before any trial is paid for. */
export async function loadAgent(rig: Rig, arm: BuiltArm): Promise<Agent | BrokenArm> {
  const { source, treatment } = arm;
  const { instructions, skills, mcp } = treatment;
  const broken = (problems: string[]): BrokenArm => {
    const [first, ...others] = rig.redact(problems.join("\n")).split("\n");
    const problem = `The treatment of ${arm.name} did not load. ${first}`;
    return { ready: false, stage: "load", problem, output: others.join("\n") };
  };

  // These are read outside the sandbox, so a link among them could fetch what it hides.
  const astray = pathsNamedBy(treatment).filter((path) => {
    const found = findInside(source, path);
    return "problem" in found && !found.missing;
  });
  if (astray.length > 0) return broken(astray.map((path) => `\`${path}\` does not lead to a file within the source.`));

  const agent = await createAgent({
    spec: treatment.agent,
    source,
    instructions: instructions && resolve(source, instructions),
    skills: skills.map((path) => resolve(source, path)),
    mcp,
    env: arm.env,
    prices: rig.suite.prices,
    cacheDir: rig.cacheDir,
    signal: rig.signal,
    onStatus: rig.onStatus,
  });
  const problems = await probe(rig, arm, agent);
  rig.signal.throwIfAborted();
  return problems.length > 0 ? { ...broken(problems), temporary: agent.metOutage() } : agent;
}

async function probe(rig: Rig, arm: BuiltArm, agent: Agent): Promise<string[]> {
  // Only a server could need the library, which may be slow to copy.
  const workspace = await openWorkspace(rig, Object.keys(arm.treatment.mcp).length > 0 ? arm.template : undefined);
  try {
    const [home, tmp] = [join(workspace.site, "home"), join(workspace.site, "tmp")];
    const readable = [...arm.readable, ...agent.readable];
    return await agent.probe(openSite(rig, { workspace, home, tmp, env: arm.env, readable, signal: rig.signal }));
  } finally {
    endDaemons(workspace.site);
    await workspace.close();
  }
}
