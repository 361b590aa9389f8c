import { interleaved } from "../measure.ts";
import { NO_OP, projectOf } from "../project.ts";
import { type Row, megabytes, ratio } from "../row.ts";

export const memory: Row = async (bench) => {
  const project = projectOf(bench, { ...NO_OP, tasks: 20 });
  const few = await project.weigh("run", "evals", "--trials", "100");
  const many = await project.weigh("run", "evals", "--trials", "1000");
  if (project.trials().length !== 20_000) throw new Error("benchgate ran another number of trials.");
  return [
    megabytes("peak memory, 2,000 trials", few.megabytes, 150),
    megabytes("peak memory, 20,000 trials", many.megabytes, 250),
    ratio("time of 20,000 trials, to 2,000", many.seconds, few.seconds, 11),
  ];
};

export const flood: Row = async (bench) => {
  const peakOf = (bytes: number) => async (): Promise<number> => {
    const agent = `echo first; yes 'a line of output' | head -c ${bytes}; echo last\n`;
    const project = projectOf(bench, { agent, tasks: 1, check: { answer: { contains: ["first", "last"] } } });
    const { megabytes } = await project.weigh("run", "evals", "--trials", "1");
    project.trials();
    return megabytes;
  };
  const peaks = await interleaved(bench.rounds, { quiet: peakOf(100), full: peakOf(2e6), flood: peakOf(1e9) });
  const measured = `${peaks.flood.toFixed(0)} MB (${peaks.full.toFixed(0)} MB for 2 MB, ${peaks.quiet.toFixed(0)} MB for 100 bytes)`;
  return [
    {
      what: "peak memory when an agent prints 1 GB, with its start and end kept",
      measured,
      target: "≤ 1.1 × that for 2 MB",
      holds: peaks.flood <= 1.1 * peaks.full,
    },
  ];
};
