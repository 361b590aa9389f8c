import { costOf, outcomesOf, spentOf } from "../../decide/attempts.ts";
import type { Stored } from "../../decide/model.ts";
import { hasBudget } from "../../decide/policy.ts";
import { bare } from "../../decide/stats/counts.ts";
import { sum, sumIfKnown } from "../../decide/stats/sums.ts";
import { known, groupBy } from "../../lib/collections.ts";
import { explanationSchema } from "../../results/explanation.ts";
import type { ArmInfo, Header, Run, TaskInfo, TrialRecord } from "../../results/model.ts";
import { isPaired } from "./arms.ts";
import { asCompared, breachAlerts, openCertificates } from "./compared-trials.ts";
import { plainText } from "./document.ts";
import { figuresOf } from "./figures/arm.ts";
import { cellOf } from "./figures/cell.ts";
import { armComparisonOf } from "./figures/comparison.ts";
import { faultsMetBy } from "./figures/faults.ts";
import { frictionsOf } from "./figures/friction.ts";
import { loadFiguresOf } from "./figures/load.ts";
import { useOf } from "./figures/skill-and-tool-use.ts";
import { slicesOf } from "./figures/slices.ts";
import { withoutHoldouts } from "./hide-holdouts.ts";
import type {
  ArmCard,
  ScorecardData,
  Preview,
  ReplayRow,
  CellSample,
  Scorecard,
  TaskRow,
  TaskTraits,
} from "./model.ts";
import { caveatsOf } from "./wording/caveats.ts";
import { headlineOf } from "./wording/headline.ts";

/** What people call the treatment with nothing added, which the others are compared with. */
const PLAIN = /^(plain|control|baseline)(@|$)/;

export function buildScorecard(run: Run): Scorecard {
  const facts = factsOf(asCompared(run));
  return { ...facts, headline: plainText(headlineOf(facts)), caveats: caveatsOf(facts) };
}

function factsOf(run: Run): ScorecardData {
  const { header, trials, ending } = run;
  const infos = Object.entries(header.arms).filter(([name]) => !isPaired(header) || name !== "preview");
  const names = infos.map(([name]) => name);
  const byArm = groupBy(trials, ({ arm }) => arm);
  const faults = faultsMetBy(isPaired(header) ? ["candidate"] : names, outcomesOf(trials));
  // A task whose faults never fired ran under clean conditions.
  const untested = new Set(faults.flatMap((each) => each.untested));
  const tasks = rowsOf(run, names, byArm).map((task) =>
    untested.has(task.id) && task.derivedFrom === null ? { ...task, rough: false } : task,
  );
  const arms = infos.map(([name, info], index) => {
    return armOf(name, info, known(tasks.map(({ cells }) => cells[index]?.sample)), byArm.get(name) ?? []);
  });
  const holdouts = new Set([...header.tasks, ...header.previews].filter((task) => task.holdout).map(({ id }) => id));
  const certificates = openCertificates(ending.certificates ?? [], holdouts);
  const replays = known(header.tasks.map(({ replay }) => replay));
  const userCosts = trials.map(({ userCostUsd }) => userCostUsd).filter((cost) => cost !== undefined);
  const open = outcomesOf(trials).filter(({ task }) => !holdouts.has(task));

  return {
    kind: header.kind,
    suite: header.suite,
    verdict: ending.decision?.verdict ?? null,
    reasons: withoutHoldouts(ending.decision?.reasons ?? [], trials, holdouts),
    shard: header.shard ?? null,
    arms,
    comparisons: pairingsOf(header, names).map(([arm, against]) => armComparisonOf({ arms, tasks }, arm, against)),
    tasks,
    previews: previewsOf(header, byArm.get("preview") ?? [], holdouts),
    slices: slicesOf(tasks),
    faults,
    load: ending.load?.map((level) => loadFiguresOf(level, byArm.get(level.arm) ?? [], holdouts)),
    bisection: ending.bisection?.headline,
    frictions: frictionsOf(names, open, header.tasks),
    certificates,
    catchRate: ending.catchRate ?? null,
    typicalCatchRate: ending.typicalCatchRate ?? null,
    change: header.change,
    ...explanationSchema.parse(ending),
    alerts: [...breachAlerts(certificates), ...header.alerts],
    warnings: header.warnings,
    conditions: {
      ...header.conditions,
      benchgate: header.benchgate,
      startedAt: header.startedAt,
      alpha: header.policy.alpha,
      hasBudget: hasBudget(header.policy.budget),
      confirm: header.kind === "gate" && header.policy.confirm,
    },
    spent: {
      ...spentOf(trials),
      replays: sum(replays.map((replay) => replay.replays)),
      savedUsd: sumIfKnown(replays.map(({ savedUsd }) => (savedUsd === undefined ? 0 : savedUsd))),
      seconds: ending.seconds,
    },
    spentIsPartial: trials.some((trial) => costOf(trial) === null),
    ...(userCosts.length > 0 && { userCostUsd: sumIfKnown(userCosts) }),
    undone: ending.undone,
    reproduce: header.reproduce,
  };
}

function rowsOf({ header, ending }: Run, names: string[], byArm: Map<string, TrialRecord[]>): TaskRow[] {
  const decided = new Map(ending.decision?.tasks.map((task) => [task.id, task]));
  const arms = names.map((name) => ({ name, byTask: groupBy(byArm.get(name) ?? [], ({ task }) => task) }));
  // The more tasks there are, the less of each one's output is kept, so that no file grows out of bounds.
  const longestOutput = Math.max(150, Math.min(2000, Math.floor(1e6 / (header.tasks.length * names.length))));
  return header.tasks.map((task) => ({
    ...traitsOf(task),
    status: decided.get(task.id)?.status ?? null,
    guarded: decided.get(task.id)?.guarded ?? null,
    derivedFrom: task.derivedFrom ?? null,
    file: task.file ?? null,
    line: task.line ?? null,
    // A record judges a break against a longer past than a gate does, and its reason quotes that.
    stored:
      (header.kind === "record" ? decided.get(task.id)?.stored : null) ??
      (task.stored?.trials ? bare(task.stored) : null),
    replayed: decided.get(task.id)?.replayed ?? false,
    replay: replayOf(task),
    cells: arms.map(({ name, byTask }) => {
      return cellOf(byTask.get(task.id) ?? [], {
        stored: storedFor(header, name, task),
        holdout: task.holdout,
        longestOutput,
      });
    }),
  }));
}

function replayOf({ replay, holdout }: TaskInfo): ReplayRow | null {
  if (!replay) return null;
  const { result, replays, earlierPush, difference, cause } = replay;
  return { result, replays, earlierPush, ...(!holdout && { difference, cause }) };
}

function storedFor(header: Header, arm: string, task: TaskInfo): Stored | undefined {
  // Both arms' figures are then of the same tasks: those that ran live.
  if (!isPaired(header) || task.replay?.result === "cleared") return undefined;
  return arm === "baseline" ? task.stored : arm === "control" ? task.storedControl : undefined;
}

function armOf(name: string, info: ArmInfo, samples: CellSample[], attempts: TrialRecord[]): ArmCard {
  const stored = samples.filter(({ from }) => from === "stored").length;
  return {
    ...info,
    model: info.model ?? attempts.find(({ model }) => model)?.model ?? null,
    name,
    from: stored === 0 ? "run" : stored === samples.length ? "stored" : "mixed",
    tasks: samples.length,
    figures: figuresOf(samples, attempts),
    use: useOf(info, outcomesOf(attempts)),
  };
}

/** Which arm is compared with which. */
function pairingsOf(header: Header, names: string[]): [string, string][] {
  if (isPaired(header)) {
    return ["baseline", "control"].filter((name) => names.includes(name)).map((against) => ["candidate", against]);
  }
  // A record lists its treatment first and its control last.
  const against =
    (header.kind === "record" ? names.at(-1) : (names.find((name) => PLAIN.test(name)) ?? names[0])) ?? "";
  return names.filter((name) => name !== against).map((name) => [name, against]);
}

function previewsOf(header: Header, attempts: TrialRecord[], holdouts: Set<string>): Preview[] {
  const byTask = groupBy(attempts, ({ task }) => task);
  const existing = new Set(header.tasks.map(({ id }) => id));
  return header.previews.map((task) => ({
    ...traitsOf(task),
    added: !existing.has(task.id),
    cell: cellOf(byTask.get(task.id) ?? [], { holdout: holdouts.has(task.id), longestOutput: 500 }),
  }));
}

function traitsOf({ id, tags = [], difficulty, holdout = false, rough = false }: TaskInfo): TaskTraits {
  return { id, tags, difficulty: difficulty ?? null, holdout, rough };
}
