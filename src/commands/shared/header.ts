import { type Flags, commandLine } from "../../lib/text/command-line.ts";
import { blankHeader, runKeyOf, taskInfoOf } from "../../results/header.ts";
import type { ArmInfo, Header } from "../../results/model.ts";
import type { Arm } from "../../suite/arm.ts";
import type { Suite } from "../../suite/model.ts";
import type { PreparedArms } from "./prepare-arms.ts";
import type { RunContext } from "./run-context.ts";

export interface HeaderParts {
  kind: "gate" | "run" | "record";
  suite: Suite;
  arms: Arm[];
  /** Unset where no trial will run. */
  prepared?: PreparedArms;
  /** What follows the suite on the command line that reproduces the run. */
  flags: Flags;
}

export function headerOf(context: RunContext, { kind, suite, arms, prepared, flags }: HeaderParts): Header {
  const { name, version, path, library, judge, policy, run } = suite;
  const tasks = suite.tasks.map(taskInfoOf);
  const infos = Object.fromEntries(arms.map((arm) => [arm.name, armInfoOf(arm, prepared)]));
  return {
    ...blankHeader(kind, name),
    key: runKeyOf({ kind, suite, arms: infos, tasks, policy }),
    suite: { name, version, path },
    arms: infos,
    tasks,
    policy,
    conditions: {
      library: library ? { repo: library.repo, commit: library.commit, fingerprint: library.fingerprint } : null,
      judge: judge?.model ?? null,
      timeoutMs: run.timeoutMs,
      concurrency: context.options.concurrency ?? run.concurrency,
      sandbox: prepared?.runner.host.status ?? null,
    },
    warnings: [...new Set([...suite.warnings, ...arms.flatMap(({ snapshot }) => snapshot.warnings)])],
    reproduce: commandLine([kind, context.path], flags),
  };
}

export function armInfoOf({ name, treatment, snapshot, fingerprint }: Arm, prepared?: PreparedArms): ArmInfo {
  const agent = prepared?.ready.get(name)?.agent;
  return {
    treatment: treatment.name,
    commit: snapshot.commit,
    workingTree: snapshot.commit === null,
    fingerprint,
    agent: agent?.name ?? ("use" in treatment.agent ? treatment.agent.use : "command"),
    agentVersion: agent?.version ?? null,
    model: agent?.model ?? ("model" in treatment.agent ? treatment.agent.model : null),
    skills: agent?.skills ?? treatment.skills.map((path) => path.split("/").at(-1)!),
    mcpServers: Object.keys(treatment.mcp),
    tools: agent?.tools,
  };
}
