import { SimulatedBranch, type SimulatedTask } from "../../bench/store/branch.ts";
import { seededRandom } from "../../src/decide/stats/random.ts";
import { writeRun } from "../../src/store/folder.ts";
import type { StoredRun } from "../../src/store/format.ts";
import { repository } from "./cli.ts";
import { type Files, folder } from "./folders.ts";

/** The first task of `tasksAt`, as the store knows it. */
export const T0 = { id: "t0", fingerprint: "t0" };

export const tasksAt = (...rates: number[]): SimulatedTask[] => rates.map((rate, index) => ({ id: `t${index}`, rate }));

/** A made-up branch on which these tasks have been recorded a number of times. */
export function recorded(
  tasks: SimulatedTask[],
  times = 1,
  settings: ConstructorParameters<typeof SimulatedBranch>[1] = {},
) {
  const branch = new SimulatedBranch(seededRandom(1), settings);
  for (let run = 0; run < times; run++) branch.record(tasks);
  return branch;
}

export function storeOf(runs: readonly StoredRun[], dir = folder()) {
  for (const run of runs) writeRun(dir, run);
  return dir;
}

/** The agent passes tasks a to d, but for those listed in `broken`, `erring` or, outside the repository, `model`. */
export function project({ gate = {}, files = {} }: { gate?: object; files?: Files } = {}) {
  const outside = folder({ model: "" });
  const listed = (file: string) => `grep -qx "$BENCHGATE_TASK" "${file}"`;
  const command = [
    `${listed("$BENCHGATE_SOURCE/erring")} && exit 75`,
    `${listed("$BENCHGATE_SOURCE/broken")} || ${listed(`${outside}/model`)} || echo the-right-answer`,
  ].join("\n");
  const suite = {
    name: "sdk",
    treatments: { current: { agent: { command } }, plain: { agent: { command: "echo no idea" } } },
    gate: { treatment: "current", ...gate },
    run: { sandbox: "off", retries: 0 },
    tasks: ["a", "b", "c", "d"].map((id) => ({
      id,
      prompt: `A private prompt for ${id}.`,
      rubric: [{ answer: { contains: "right" } }],
    })),
  };
  return { ...repository({ "suite.yaml": JSON.stringify(suite), broken: "", erring: "", ...files }), outside };
}
