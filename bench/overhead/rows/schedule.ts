import { execa } from "execa";
import { seededRandom, shuffled } from "../../../src/decide/stats/random.ts";
import { sum } from "../../../src/decide/stats/sums.ts";
import { secondsOf } from "../measure.ts";
import { projectOf } from "../project.ts";
import { type Row, ratio } from "../row.ts";

/** How long slots stand empty at the end is the luck of the draw, which moves one round's figure by 1.3%. */
const DRAWS_A_ROUND = 4;

/** Each trial has a time of its own, so nothing can be learned of it before it runs. Each round draws new ones. */
export const schedule: Row = async (bench) => {
  const [tasks, repeats, slots] = [20, 10, 16];
  const rounds: { ours: number; xargs: number; ideal: number }[] = [];
  while (rounds.length < bench.rounds * DRAWS_A_ROUND) {
    const sleeps = Array.from({ length: tasks * repeats }, () => Number((0.5 + 2.5 * Math.random()).toFixed(3)));
    const cases = sleeps.map((sleep, at) => `t${at % tasks}/${Math.floor(at / tasks)}) exec sleep ${sleep};;`);
    const agent = `case $BENCHGATE_TASK/$BENCHGATE_TRIAL in\n${cases.join("\n")}\n*) exit 1;;\nesac\n`;
    const project = projectOf(bench, { agent, tasks, run: { concurrency: slots } });
    const input = sleeps.join("\n");
    // Both mostly sleep, so they can share the machine.
    const [ours, xargs] = await Promise.all([
      project.time("run", "evals", "--trials", String(repeats)),
      secondsOf(() => execa("xargs", ["-P", String(slots), "-n", "1", "sleep"], { input })),
    ]);
    project.trials();
    rounds.push({ ours, xargs, ideal: sum(sleeps) / slots });
  }
  const meanOf = (name: "ours" | "xargs" | "ideal"): number => sum(rounds.map((round) => round[name])) / rounds.length;
  return [
    ratio("200 sleeping trials, 16 at a time, to a schedule with no idle slot", meanOf("ours"), meanOf("ideal"), 1.15),
    ratio("the same, to `xargs`", meanOf("ours"), meanOf("xargs")),
  ];
};

/** The agent itself notes when it starts and ends, so all of benchgate's work between two agents counts as idle. */
export const slots: Row = async (bench) => {
  const [tasks, concurrency] = [12, 4];
  const sleeps = shuffled(
    Array.from({ length: tasks }, (_, step) => 0.4 + (3.6 * step) / (tasks - 1)),
    seededRandom(1),
  );
  const cases = sleeps.map((sleep, task) => `t${task}) sleep ${sleep.toFixed(2)};;`);
  const agent = `date +%s.%N\ncase $BENCHGATE_TASK in\n${cases.join("\n")}\nesac\ndate +%s.%N\n`;
  const project = projectOf(bench, { agent, tasks, run: { concurrency } });
  await project.time("record", "evals", "--concurrency", "32");
  project.commit({ "change.txt": "harmless\n" });
  await project.time("gate", "evals", "--base", "HEAD~1");

  const spans = project
    .trials()
    .filter(({ planned, index }) => planned && index === 0)
    .map((trial) => project.answerOf(trial).trim().split("\n").map(Number) as [number, number])
    .sort(([a], [b]) => a - b);
  const [first, last] = [spans[0]![0], spans.at(-1)![0]];
  const idle = 1 - sum(spans.map(([start, end]) => Math.min(end, last) - start)) / (concurrency * (last - first));
  // Trials that start within a moment of each other are in no order.
  const late = spans.filter(([start, end]) => spans.some(([s, e]) => s < start - 0.15 && e - s < end - start - 0.15));
  return [
    {
      what: "a gate with times from 0.4 to 4 s: slot time idle while a trial waits",
      measured: `${(idle * 100).toFixed(1)}%`,
      target: "≤ 2%, for starting processes",
      holds: idle <= 0.02,
    },
    {
      what: "the same gate: trials that start after a shorter one",
      measured: `${late.length} of ${spans.length}`,
      target: "none",
      holds: late.length === 0 && spans.length === tasks,
    },
  ];
};
