import { mean } from "../../src/decide/stats/sums.ts";
import { checked, printHead, printRow, share, shown } from "../figures.ts";
import { type Sample, WORLDS, histories, scaled, times } from "./sample.ts";

const MERGES = 20;

/** Every rate shrinks alike, so that the suite's pass rate loses one point with each merge. */
export function decaying(sample: Sample): void {
  printHead(`A point lost a merge, flagged within ${MERGES} merges, % (target ≥ 80)`, [
    "steady merges before",
    ...Object.keys(WORLDS),
  ]);
  for (const before of [0, 20]) {
    const cells = Object.entries(WORLDS).map(([name, world]) => {
      const flagged = histories(sample, `decaying ${name} ${before}`, world, (branch, tasks) => {
        const start = mean(tasks.map(({ rate }) => rate)) ?? 1;
        times(before, () => branch.record(tasks));
        return times(MERGES, (step) => branch.record(scaled(tasks, 1 - step / 100 / start))).some(
          ({ run }) => run.decay,
        );
      });
      const figure = share(flagged);
      return checked(shown(figure), figure.value >= 80);
    });
    printRow([before, ...cells]);
  }
}
