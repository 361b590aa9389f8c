import { existsSync } from "node:fs";
import { join } from "node:path";
import { countsOf } from "../../src/decide/stats/counts.ts";
import { type Random, seededRandom } from "../../src/decide/stats/random.ts";
import { mean } from "../../src/decide/stats/sums.ts";
import type { TrialResult } from "../../src/index.ts";
import { known, once } from "../../src/lib/collections.ts";
import { seedOf } from "../../src/lib/input/hash.ts";
import { readTable } from "../../src/lib/input/table/read.ts";
import { average, checked, printHead, printRow, share, shown } from "../figures.ts";
import { type Settings, decide } from "./measure.ts";
import { DATA } from "./worlds.ts";

/** One system's real trials, by task. */
type System = Map<string, TrialResult[]>;

const KNOWN_REGRESSION = "full/cand_0001 full/cand_0002";
const STORED_TRIALS = 10;

/**
 * For each pair of systems in public results, a gate whose trials are drawn with replacement from their real ones.
 * Drawing each arm from its own few trials turns their sampling noise into a true difference. So for a pair that is
 * known to be identical, the target applies to draws from the pooled trials, and the other figure is only shown.
 */
export async function resampled({ runs, seed, only = "" }: Settings): Promise<void> {
  if (!existsSync(DATA)) return;
  const { rows } = await readTable(join(DATA, "pairs.tsv"), { required: ["file", "a", "b", "kind"] });
  const files = new Map<string, Promise<Map<string, System>>>();
  const columns = ["file", "base", "candidate", "kind", "drawn from", "blocked, %", "trials per task", "cost, $"];
  printHead(`Resampled real results: ${runs} runs per pair`, columns);
  for (const { file = "", a = "", b = "", kind = "" } of rows.map(({ cells }) => cells)) {
    if (![file, a, b, kind].join(" ").includes(only)) continue;
    const systems = await once(files, file, () => systemsIn(`${file}.csv`));
    const random = seededRandom(seedOf(seed, file, a, b));
    const report = (from: string, arms: [System, System], meetsTarget: (percent: number) => boolean): void => {
      const seen = Array.from({ length: runs }, () => runOnce(...arms, random));
      const blocked = share(seen.map((run) => run.blocked));
      const trials = average(seen.map((run) => run.trialsPerTask)).value.toFixed(1);
      const cost = mean(known(seen.map((run) => run.costUsd)))?.toFixed(0) ?? "unknown";
      printRow([file, a, b, kind, from, checked(shown(blocked), meetsTarget(blocked.value)), trials, cost]);
    };
    const [base, candidate] = [systems.get(a)!, systems.get(b)!];
    report("own trials", [base, candidate], (percent) => `${a} ${b}` !== KNOWN_REGRESSION || percent >= 95);
    if (kind !== "same") continue;
    const both: System = new Map(
      [...base].map(([task, trials]) => [task, [...trials, ...(candidate.get(task) ?? [])]]),
    );
    report("pooled trials", [both, both], (percent) => percent <= 2);
  }
}

async function systemsIn(file: string): Promise<Map<string, System>> {
  const columns = { required: ["system", "task", "passed", "error"], optional: ["score", "cost_usd"] };
  const systems = new Map<string, System>();
  for (const { cells } of (await readTable(join(DATA, file), columns)).rows) {
    if (cells["error"] === "true") continue;
    const system = once(systems, cells["system"]!, (): System => new Map());
    once(system, cells["task"]!, () => []).push({
      outcome: cells["passed"] === "true" ? "pass" : "fail",
      score: cells["score"] ? Number(cells["score"]) : undefined,
      costUsd: cells["cost_usd"] ? Number(cells["cost_usd"]) : null,
    });
  }
  return systems;
}

interface Seen {
  blocked: boolean;
  trialsPerTask: number;
  costUsd: number | null;
}

function runOnce(baseline: System, candidate: System, random: Random): Seen {
  const draw = (system: System, task: string): TrialResult => {
    const trials = system.get(task)!;
    return trials[Math.floor(random() * trials.length)]!;
  };
  const tasks = [...baseline.keys()]
    .filter((id) => candidate.has(id))
    .map((id) => {
      const past = Array.from({ length: STORED_TRIALS }, () => draw(baseline, id));
      return { id, stored: { ...countsOf(past), score: mean(known(past.map(({ score }) => score))) } };
    });
  const costs: (number | null | undefined)[] = [];
  const { verdict } = decide(tasks, {}, ({ task, arm }) => {
    const trial = draw(arm === "baseline" ? baseline : candidate, task);
    costs.push(trial.costUsd);
    return trial;
  });
  const usual = mean(known(costs));
  return {
    blocked: verdict === "regression",
    trialsPerTask: costs.length / tasks.length,
    costUsd: usual === null ? null : usual * costs.length,
  };
}
