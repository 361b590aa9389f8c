import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { quote } from "shlex";
import type { AgentSite } from "../agents/agent.ts";
import type { Trajectory } from "../agents/trajectory/model.ts";
import type { TrialRequest } from "../decide/model.ts";
import type { Evidence, Figures } from "../grading/evidence.ts";
import { reportOf } from "../results/figures.ts";
import type { Task } from "../suite/model.ts";
import type { BuiltArm } from "./build.ts";
import { installFaults } from "./faults.ts";
import type { Rig } from "./rig.ts";
import { openSite } from "./site.ts";
import { clear, layOver, reclaimFolder } from "./workspace/lay.ts";
import { type Workspace, openWorkspace } from "./workspace/workspace.ts";

/** One task's workspace, with the sites of the agent and of the checks around it. */
export interface Scene {
  workspace: Workspace;
  reportPath: string;
  agentSite(readable: string[]): AgentSite;
  /** What there is to grade, once the agent has stopped. */
  evidence(trajectory: Trajectory, figures: Figures): Evidence;
}

export type Cue = Pick<TrialRequest, "index" | "seed" | "signal">;

export async function openScene(rig: Rig, arm: BuiltArm, task: Task, { index, seed, signal }: Cue): Promise<Scene> {
  const workspace = await openWorkspace(rig, arm.template, task.files);
  const at = (name: string): string => join(workspace.site, name);
  const exchange = at("exchange");
  const reportPath = join(exchange, "report.json");
  const env = {
    ...arm.env,
    BENCHGATE_TASK: task.id,
    BENCHGATE_TRIAL: String(index),
    BENCHGATE_SEED: String(seed),
    BENCHGATE_REPORT: reportPath,
  };
  const shared = { workspace, writable: [exchange], signal };

  // Checks get a HOME of their own, so that no .npmrc or .gitconfig that the agent wrote can speak for them.
  const openCheckSite = async (answer: string): Promise<AgentSite> => {
    const [home, answerPath] = [at("check-home"), join(exchange, "answer.txt")];
    reclaimFolder(exchange);
    await clear(home);
    await clear(answerPath);
    writeFileSync(answerPath, answer, { flag: "wx" });
    const checkEnv = { ...env, ...task.checkEnv, BENCHGATE_ANSWER: answerPath };
    return openSite(rig, { ...shared, home, env: checkEnv, readable: arm.readable });
  };

  return {
    workspace,
    reportPath,
    agentSite(readable) {
      mkdirSync(exchange);
      const options = { ...shared, home: at("home"), tmp: at("tmp"), readable: [...arm.readable, ...readable] };
      if (task.faults.length === 0) return openSite(rig, { ...options, env });
      const path = { ...rig.inherited, ...arm.env }["PATH"]!;
      const PATH = installFaults(task.faults, { dir: join(exchange, "faults"), seed, path });
      const site = openSite(rig, { ...options, env: { ...env, PATH } });
      // Some agents run commands in a login shell, where /etc/profile may set PATH afresh.
      writeFileSync(join(site.home, ".profile"), `export PATH=${quote(PATH)}\n`);
      return site;
    },
    evidence(trajectory, figures) {
      workspace.reclaim();
      let revealed: Promise<void> | undefined;
      let site: AgentSite | undefined;
      return {
        trajectory,
        figures,
        diff: workspace.diff(),
        judge: rig.judge,
        redact: rig.redact,
        signal,
        workspace: {
          dir: workspace.dir,
          changeAt: (path) => workspace.changeAt(path),
          reveal: () => (revealed ??= task.hidden ? layOver(task.hidden, workspace.dir) : Promise.resolve()),
          async run(command, timeoutMs = task.timeoutMs) {
            if (site) workspace.reclaim();
            site ??= await openCheckSite(trajectory.answer);
            return site.shell(command, { timeoutMs });
          },
        },
      };
    },
  };
}

/** The evidence of an agent that took no step and gave no answer. */
export function idleEvidence(scene: Scene, { prompt }: Task): Evidence {
  const usage = { inputTokens: 0, cachedTokens: 0, outputTokens: 0, costUsd: 0, uncachedCostUsd: 0 };
  const agent = { name: "idle", version: null };
  const trajectory = { agent, model: null, prompt, events: [], answer: "", usage, fallback: false };
  return scene.evidence(trajectory, reportOf(trajectory, { seconds: 0 }));
}
