import { readHeader } from "../../../src/results/read.ts";
import { interleaved } from "../measure.ts";
import { NO_OP, projectOf } from "../project.ts";
import type { Row } from "../row.ts";

const [TASKS, REPEATS] = [10, 10];
const MOST_MS = 200;

/** One trial at a time, so that none of the wait is hidden behind another trial. */
export const sandbox: Row = async (bench) => {
  const [off, on] = ["off", "auto"].map((mode) =>
    projectOf(bench, { ...NO_OP, tasks: TASKS, run: { sandbox: mode, concurrency: 1 } }),
  );
  const args = ["run", "evals", "--trials", String(REPEATS)];
  const times = await interleaved(bench.rounds, { off: () => off!.time(...args), on: () => on!.time(...args) });
  const status = readHeader(`${on!.dir}/.benchgate/out`).conditions.sandbox;
  const [what, target] = ["what the sandbox and its network add to a trial", `≤ ${MOST_MS} ms`];
  if (status?.note) return [{ what, measured: status.note, target, holds: null }];
  const added = (1000 * (times.on - times.off)) / on!.trials().length;
  return [{ what, measured: `${added.toFixed(0)} ms`, target, holds: added <= MOST_MS }];
};
