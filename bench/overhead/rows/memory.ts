import { NO_OP, projectOf } from "../project.ts";
import { type Row, megabytes, ratio } from "../row.ts";

export const memory: Row = async (bench) => {
  const project = projectOf(bench, { ...NO_OP, tasks: 20 });
  const few = await project.weigh("run", "evals", "--trials", "100");
  const many = await project.weigh("run", "evals", "--trials", "1000");
  if (project.trials().length !== 20_000) throw new Error("benchgate ran another number of trials.");
  return [
    megabytes("peak memory, 2,000 trials", few.megabytes, 200),
    megabytes("peak memory, 20,000 trials", many.megabytes, 300),
    ratio("time of 20,000 trials, to 2,000", many.seconds, few.seconds, 11),
  ];
};
