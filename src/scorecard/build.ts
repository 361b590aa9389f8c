import type { Reason, Stored } from "../decide/model.ts";
import { outcomesOf, spentOf } from "../decide/rates.ts";
import type { ArmInfo, Header, Run, TaskInfo, TrialRecord } from "../output/model.ts";
import { plainText } from "./document.ts";
import { figuresOf } from "./figures/arm.ts";
import { cellOf } from "./figures/cell.ts";
import { compareArms } from "./figures/comparison.ts";
import { frictionsOf } from "./figures/friction.ts";
import { groupBy, known } from "./figures/groups.ts";
import { slicesOf } from "./figures/slices.ts";
import { useOf } from "./figures/use.ts";
import type { ArmCard, Comparison, Facts, Preview, Sample, Scorecard, TaskRow, Traits } from "./model.ts";
import { isPaired } from "./roles.ts";
import { caveatsOf } from "./wording/caveats.ts";
import { headlineOf } from "./wording/headline.ts";
import { withoutDetails } from "./withhold.ts";

/** What people call the treatment with nothing added, which the others are then set against. */
const PLAIN = /^(plain|control|baseline)(@|$)/;

export function buildScorecard(run: Run): Scorecard {
  const facts = factsOf(run);
  return { ...facts, headline: plainText(headlineOf(facts)), caveats: caveatsOf(facts) };
}

function factsOf({ header, trials, ending }: Run): Facts {
  const infos = Object.entries(header.arms).filter(([name]) => !isPaired(header) || name !== "preview");
  const names = infos.map(([name]) => name);
  const byArm = groupBy(trials, ({ arm }) => arm);
  const tasks = rowsOf({ header, trials, ending }, names, byArm);
  const holdouts = new Set([...header.tasks, ...header.previews].filter((task) => task.holdout).map(({ id }) => id));
  const open = outcomesOf(trials).filter(({ task }) => !holdouts.has(task));
  const hide = (reason: Reason): Reason => (holdouts.has(reason.task ?? "") ? withoutDetails(reason) : reason);

  return {
    kind: header.kind,
    suite: header.suite,
    verdict: ending.decision?.verdict ?? null,
    reasons: (ending.decision?.reasons ?? []).map(hide),
    shard: header.shard ?? null,
    arms: infos.map(([name, info], index) => {
      return armOf(name, info, known(tasks.map(({ cells }) => cells[index]?.sample)), byArm.get(name) ?? []);
    }),
    comparisons: comparisonsOf(header, tasks, names),
    tasks,
    previews: previewsOf(header, byArm.get("preview") ?? [], holdouts),
    slices: slicesOf(tasks),
    frictions: frictionsOf(names, open, header.tasks),
    certificates: ending.certificates ?? [],
    catchRate: ending.catchRate ?? null,
    change: header.change,
    alerts: header.alerts,
    warnings: header.warnings,
    conditions: {
      ...header.conditions,
      benchgate: header.benchgate,
      startedAt: header.startedAt,
      alpha: header.policy.alpha,
      confirm: header.kind === "gate" && header.policy.confirm,
    },
    spent: { ...spentOf(trials), seconds: ending.seconds },
    undone: ending.undone,
    reproduce: header.reproduce,
  };
}

function rowsOf({ header, ending }: Run, names: string[], byArm: Map<string, TrialRecord[]>): TaskRow[] {
  const decided = new Map(ending.decision?.tasks.map((task) => [task.id, task]));
  const arms = names.map((name) => ({ name, byTask: groupBy(byArm.get(name) ?? [], ({ task }) => task) }));
  return header.tasks.map((task) => ({
    ...traitsOf(task),
    status: decided.get(task.id)?.status ?? null,
    guarded: decided.get(task.id)?.guarded ?? null,
    derivedFrom: task.derivedFrom ?? null,
    file: task.file ?? null,
    line: task.line ?? null,
    stored: task.stored?.trials ? { passed: task.stored.passed, trials: task.stored.trials } : null,
    cells: arms.map(({ name, byTask }) => {
      return cellOf(byTask.get(task.id) ?? [], { stored: storedFor(header, name, task), holdout: task.holdout });
    }),
  }));
}

function storedFor(header: Header, arm: string, task: TaskInfo): Stored | undefined {
  if (!isPaired(header)) return undefined;
  return arm === "baseline" ? task.stored : arm === "control" ? task.storedControl : undefined;
}

function armOf(name: string, info: ArmInfo, samples: Sample[], attempts: TrialRecord[]): ArmCard {
  const stored = samples.filter(({ from }) => from === "stored").length;
  return {
    ...info,
    name,
    from: stored === 0 ? "run" : stored === samples.length ? "stored" : "mixed",
    tasks: samples.length,
    figures: figuresOf(samples, attempts),
    use: useOf(info, outcomesOf(attempts)),
  };
}

function comparisonsOf(header: Header, tasks: TaskRow[], names: string[]): Comparison[] {
  if (isPaired(header)) {
    const others = ["baseline", "control"].filter((name) => names.includes(name));
    return others.map((against) => compareArms(tasks, names, "candidate", against));
  }
  // A record lists its treatment first and its control last.
  const against = names.find((name) => PLAIN.test(name)) ?? names.at(header.kind === "record" ? -1 : 0) ?? "";
  return names.filter((name) => name !== against).map((name) => compareArms(tasks, names, name, against));
}

function previewsOf(header: Header, attempts: TrialRecord[], holdouts: Set<string>): Preview[] {
  const byTask = groupBy(attempts, ({ task }) => task);
  const existing = new Set(header.tasks.map(({ id }) => id));
  return header.previews.map((task) => ({
    ...traitsOf(task),
    added: !existing.has(task.id),
    cell: cellOf(byTask.get(task.id) ?? [], { holdout: holdouts.has(task.id) }),
  }));
}

function traitsOf({ id, tags = [], difficulty, holdout = false, rough = false }: TaskInfo): Traits {
  return { id, tags, difficulty: difficulty ?? null, holdout, rough };
}
