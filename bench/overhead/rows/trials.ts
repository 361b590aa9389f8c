import { execa } from "execa";
import { interleaved, secondsOf } from "../measure.ts";
import { timePeerTrials } from "../peer.ts";
import { NO_OP, projectOf } from "../project.ts";
import { type Row, ratio } from "../row.ts";

const [TASKS, REPEATS] = [20, 100];

export const trials: Row = async (bench) => {
  const project = projectOf(bench, { ...NO_OP, tasks: TASKS });
  const peer = await bench.peer();
  const input = Array.from({ length: TASKS * REPEATS }, (_, trial) => `${trial}\n`).join("");
  const script = `export OUT=$0; sh ${project.dir}/agent.sh && ${NO_OP.check.run}`;
  const times = await interleaved(bench.rounds, {
    xargs: () =>
      secondsOf(() =>
        execa("xargs", ["-P", "4", "-n", "1", "sh", "-c", script], { cwd: bench.folder(), input, stdout: "ignore" }),
      ),
    ours: () => project.time("run", "evals", "--trials", String(REPEATS)),
    peer: async () => (peer ? timePeerTrials(bench, peer, TASKS, REPEATS) : Number.NaN),
  });
  if (project.trials().length !== TASKS * REPEATS) throw new Error("benchgate ran another number of trials.");
  return [
    ratio("2,000 no-op trials, to `xargs`", times.ours, times.xargs, 8),
    ...(peer ? [ratio("2,000 no-op trials, to promptfoo", times.ours, times.peer, 0.7)] : []),
  ];
};
