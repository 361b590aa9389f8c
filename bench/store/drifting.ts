import { printHead, printRow, share, shown } from "../figures.ts";
import { type Sample, WORLDS, histories, scaled, times } from "./sample.ts";

const UNCHANGED = { arm: { fingerprint: "unchanged" } };
const [STEADY, DOWN, BACK] = [20, 10, 8];

/** Under an unchanged repository every rate falls by a quarter, and later comes back. */
export function drifting(sample: Sample): void {
  const seen = Object.entries(WORLDS).map(([name, world]) =>
    histories(sample, `drifting ${name}`, world, (branch, tasks) => {
      const drifts = (count: number, factor: number): boolean[] =>
        times(count, () =>
          branch.record(scaled(tasks, factor), UNCHANGED).decision.reasons.some(({ kind }) => kind === "drift"),
        );
      drifts(STEADY, 1);
      return { down: drifts(DOWN, 0.75), back: drifts(BACK, 1) };
    }),
  );
  const row = (title: string, holds: (life: (typeof seen)[number][number]) => boolean): void =>
    printRow([title, ...seen.map((lives) => shown(share(lives.map(holds))))]);
  printHead(`Drift by a quarter after ${STEADY} steady runs, %`, ["", ...Object.keys(WORLDS)]);
  row("proven within 5 runs", ({ down }) => down.slice(0, 5).includes(true));
  row(`proven within ${DOWN} runs`, ({ down }) => down.includes(true));
  row("called recovered while still down", ({ down }) => down.some((now, step) => !now && down[step - 1] === true));
  row(`clear ${BACK} runs after it ends`, ({ back }) => back.at(-1) === false);
}
