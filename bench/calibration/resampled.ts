import { existsSync } from "node:fs";
import { join } from "node:path";
import { countsOf } from "../../src/decide/stats/counts.ts";
import { type Random, seededRandom } from "../../src/decide/stats/random.ts";
import { mean } from "../../src/decide/stats/sums.ts";
import { type TrialResult, gate } from "../../src/index.ts";
import { known, once } from "../../src/lib/collections.ts";
import { seedOf } from "../../src/lib/input/hash.ts";
import { readTable } from "../../src/lib/input/table/read.ts";
import { average, checked, printHead, printRow, share, shown } from "../figures.ts";
import type { Settings } from "./measure.ts";
import { DATA } from "./worlds.ts";

/** One system's real trials, by task. */
type System = Map<string, TrialResult[]>;

const KNOWN_REGRESSION = "full/cand_0001 full/cand_0002";
const POOLED = "same, pooled";
const STORED_TRIALS = 10;

/** For each pair of systems in public results, a gate whose trials are drawn with replacement from their real ones. */
export async function resampled({ runs, seed, only = "" }: Settings): Promise<void> {
  if (!existsSync(DATA)) return;
  const { rows } = await readTable(join(DATA, "pairs.tsv"), { required: ["file", "a", "b", "kind"] });
  const files = new Map<string, Promise<Map<string, System>>>();
  const columns = ["file", "base", "candidate", "kind", "blocked, %", "trials per task", "cost, $"];
  printHead(`Resampled real results: ${runs} runs a pair`, columns);
  // Drawn apart, two samples of one system keep their chance differences as true ones. Drawn from both, the arms are alike.
  const pairs = rows.flatMap(({ cells }): (typeof cells)[] =>
    cells["kind"] === "same" ? [cells, { ...cells, kind: POOLED }] : [cells],
  );
  for (const { file = "", a = "", b = "", kind = "" } of pairs) {
    if (![file, a, b, kind].join(" ").includes(only)) continue;
    const systems = await once(files, file, () => systemsIn(`${file}.csv`));
    const random = seededRandom(seedOf(seed, file, a, b));
    const [base, candidate] = [systems.get(a)!, systems.get(b)!];
    const both: System = new Map(
      [...base].map(([task, trials]) => [task, [...trials, ...(candidate.get(task) ?? [])]]),
    );
    const seen = [];
    while (seen.length < runs)
      seen.push(await (kind === POOLED ? runOnce(both, both, random) : runOnce(base, candidate, random)));
    const blocked = share(seen.map((run) => run.blocked));
    const holds = kind.startsWith("same")
      ? blocked.value <= 2
      : `${a} ${b}` !== KNOWN_REGRESSION || blocked.value >= 95;
    const trials = average(seen.map((run) => run.trialsPerTask)).value.toFixed(1);
    const cost = mean(known(seen.map((run) => run.costUsd)))?.toFixed(0) ?? "unknown";
    printRow([file, a, b, kind, checked(shown(blocked), holds), trials, cost]);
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

async function runOnce(baseline: System, candidate: System, random: Random): Promise<Seen> {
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
  const { verdict } = await gate({
    tasks,
    concurrency: Infinity,
    runTrial: ({ task, arm }) => draw(arm === "baseline" ? baseline : candidate, task),
    onTrial: ({ costUsd }) => costs.push(costUsd),
  });
  const usual = mean(known(costs));
  return {
    blocked: verdict === "regression",
    trialsPerTask: costs.length / tasks.length,
    costUsd: usual === null ? null : usual * costs.length,
  };
}
