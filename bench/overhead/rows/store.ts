import { join } from "node:path";
import { readRuns, writeRun } from "../../../src/store/folder.ts";
import { runIdOf } from "../../../src/store/layout.ts";
import { interleaved } from "../measure.ts";
import { NO_OP, projectOf } from "../project.ts";
import { type Row, ratio } from "../row.ts";

const HOUR_MS = 3600 * 1000;

/** One real record, stored again for each hour before it. */
export const store: Row = async (bench) => {
  const project = projectOf(bench, NO_OP);
  await project.time("record", "evals");
  project.commit({ "change.txt": "harmless\n" });
  const recorded = readRuns({ dir: join(project.dir, ".benchgate/store"), suite: "bench" }).runs[0]!;

  const gateWith = (runs: number): (() => Promise<number>) => {
    const dir = bench.folder();
    for (let age = 0; age < runs; age++) {
      const at = new Date(Date.parse(recorded.startedAt) - age * HOUR_MS).toISOString();
      writeRun(dir, { ...recorded, id: runIdOf(at, at, { age }), startedAt: at });
    }
    return async () => {
      const seconds = await project.time("gate", "evals", "--base", "HEAD~1", "--store", dir);
      if (project.trials().some(({ arm }) => arm === "baseline")) throw new Error("The gate did not use the store.");
      return seconds;
    };
  };
  const times = await interleaved(bench.rounds * 5, { few: gateWith(10), many: gateWith(10_000) });
  return [ratio("a gate with 10,000 runs in the store, to one with 10", times.many, times.few, 1.2)];
};
