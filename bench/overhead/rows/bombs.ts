import { BOMBS } from "../../../test/support/bombs.ts";
import { PRINT_PEAK, peakMegabytes } from "../../../test/support/peak.ts";
import { timeNode } from "../launch.ts";
import { CLI } from "../project.ts";
import { type Row, megabytes } from "../row.ts";

const MOST_SECONDS = 2;

export const bombs: Row = async (bench) => {
  const refusals = [];
  for (const bomb of BOMBS) {
    const cwd = bench.folder();
    const { seconds, stderr } = await timeNode(bench, [PRINT_PEAK, CLI, ...bomb.plant(cwd)], { cwd, exit: 3 });
    if (!bomb.message.test(stderr)) throw new Error(`${bomb.what} was refused for another reason: ${stderr}`);
    refusals.push({ what: bomb.what, seconds, peak: peakMegabytes(stderr) });
  }
  const slowest = refusals.reduce((most, each) => (each.seconds > most.seconds ? each : most));
  return [
    {
      what: `the slowest refusal of ${BOMBS.length} bombs, cycles and oversized files`,
      measured: `${slowest.seconds.toFixed(1)} s (${slowest.what})`,
      target: `≤ ${MOST_SECONDS} s`,
      holds: slowest.seconds <= MOST_SECONDS,
    },
    megabytes("the highest peak memory among them", Math.max(...refusals.map(({ peak }) => peak)), 512),
  ];
};
