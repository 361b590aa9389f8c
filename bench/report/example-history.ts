import { seededRandom } from "../../src/decide/stats/random.ts";
import { writeRun } from "../../src/store/folder.ts";
import { SimulatedBranch, type SimulatedTask } from "../store/branch.ts";

const TASKS = ["paginate-orders", "refund", "retry-upload", "sign-in", "export-csv", "webhook", "search", "rotate-key"];
const RUNS = { all: 60, newModel: 25, broken: 52 };

/** Stores a simulated history: a cheaper and better model comes in, and later a commit breaks one task. */
export function writeExampleHistory(store: string): void {
  const random = seededRandom(1);
  const branch = new SimulatedBranch(random, { hoursApart: 20 });
  const about = (mean: number): number => mean * (0.8 + 0.4 * random());
  for (let run = 0; run < RUNS.all; run++) {
    const isNew = run >= RUNS.newModel;
    const tasks = TASKS.map((id, index): SimulatedTask => ({
      id,
      rate: index === 0 && run >= RUNS.broken ? 0 : isNew ? 0.96 : 0.85,
      controlRate: 0.4,
      report: { costUsd: about(isNew ? 0.08 : 0.12), tokens: about(30_000), seconds: about(45) },
    }));
    writeRun(store, branch.record(tasks, { arm: { model: isNew ? "model-b" : "model-a" } }).run);
  }
}
