import type { Counts } from "../../decide/model.ts";
import { bare } from "../../decide/stats/counts.ts";
import { cellIn, isPaired } from "./arms.ts";
import type { ArmCard, CommonFailure, ArmFigures, Scorecard, TaskRow, TaskTraits } from "./model.ts";

type Reshaped = "suite" | "arms" | "tasks" | "previews" | "slices";

/** `result.json`. Fields may be added, and none is ever renamed or removed. */
export interface Result extends Omit<Scorecard, Reshaped | "shard" | "spentIsPartial"> {
  format: 1;
  suite: string;
  suiteVersion: string | null;

  arms: Record<string, ArmResult>;
  tasks: TaskResult[];
  previews: (Counts & { id: string; added: boolean; failure: CommonFailure | null })[];
  slices: { by: string; name: string; tasks: number; arms: Record<string, ArmFigures["passRate"]> }[];
}

export interface ArmResult extends Omit<ArmCard, "name" | "workingTree" | "skills" | "mcpServers"> {
  passRate: number | null;
  meanTokens: number | null;
  meanCostUsd: number | null;
  meanSeconds: number | null;
  meanSteps: number | null;
  meanFriction: number | null;
  fallbackRate: number | null;
  errorRate: number | null;
}

export interface TaskResult extends TaskTraits, Pick<TaskRow, "guarded" | "status" | "stored" | "replayed" | "replay"> {
  /** These two are for a gate and a comparison. */
  baseline?: Counts;
  candidate?: Counts;
  arms: Record<string, Counts & { errors: number; failure: CommonFailure | null }>;
}

export function resultOf(card: Scorecard): Result {
  const byArm = <Value>(valueOf: (arm: ArmCard, index: number) => Value): Record<string, Value> =>
    Object.fromEntries(card.arms.map((arm, index) => [arm.name, valueOf(arm, index)]));
  const { kind, headline, verdict, reasons, spent, comparisons, frictions, certificates, catchRate, change } = card;
  const { alerts, warnings, caveats, conditions, undone, reproduce } = card;
  return {
    format: 1,
    suite: card.suite.name,
    verdict,
    headline,
    reasons,
    arms: byArm(armResult),
    tasks: [...card.tasks.map((task) => taskResult(card, task)), ...addedTasks(card)],
    spent,
    kind,
    suiteVersion: card.suite.version,
    previews: card.previews.map(({ id, added, cell }) => ({ id, added, ...bare(cell), failure: cell.failure })),
    comparisons,
    slices: card.slices.map(({ passRates, ...slice }) => ({ ...slice, arms: byArm((_, i) => passRates[i] ?? null) })),
    faults: card.faults,
    load: card.load,
    userCostUsd: card.userCostUsd,
    frictions,
    certificates,
    catchRate,
    typicalCatchRate: card.typicalCatchRate,
    change,
    seen: card.seen,
    testEdits: card.testEdits,
    alerts,
    warnings,
    caveats,
    conditions,
    undone,
    reproduce,
  };
}

function armResult(arm: ArmCard): ArmResult {
  const { from, treatment, commit, fingerprint, agent, agentVersion, model, tasks, figures, use } = arm;
  return {
    from,
    passRate: figures.passRate?.value ?? null,
    meanTokens: figures.tokens?.value ?? null,
    meanCostUsd: figures.costUsd?.value ?? null,
    meanSeconds: figures.seconds?.value ?? null,
    meanSteps: figures.steps?.value ?? null,
    meanFriction: figures.friction?.value ?? null,
    fallbackRate: figures.fallback?.value ?? null,
    errorRate: figures.errorRate?.value ?? null,
    treatment,
    commit,
    fingerprint,
    agent,
    agentVersion,
    model,
    tasks,
    figures,
    use,
  };
}

function taskResult(card: Scorecard, task: TaskRow): TaskResult {
  const { id, status, stored, guarded, tags, difficulty, holdout, rough, replayed, replay } = task;
  const countsIn = (arm: string): Counts => bare(cellIn(card, task, arm));
  const arms = card.arms.map(({ name }, index) => {
    const cell = task.cells[index];
    return [name, { ...bare(cell), errors: cell?.errors ?? 0, failure: cell?.failure ?? null }] as const;
  });
  const pair = isPaired(card) ? { baseline: countsIn("baseline"), candidate: countsIn("candidate") } : {};
  return {
    id,
    status,
    stored,
    ...pair,
    guarded,
    replayed,
    replay,
    tags,
    difficulty,
    holdout,
    rough,
    arms: Object.fromEntries(arms),
  };
}

/** A task that the change adds is listed as `new`, with its preview's counts. */
function addedTasks({ previews }: Scorecard): TaskResult[] {
  return previews
    .filter(({ added }) => added)
    .map(({ id, cell, tags, difficulty, holdout, rough }) => {
      const counts = { stored: null, baseline: bare(), candidate: bare(cell) };
      return {
        id,
        status: "new",
        ...counts,
        guarded: false,
        replayed: false,
        replay: null,
        tags,
        difficulty,
        holdout,
        rough,
        arms: {},
      };
    });
}
