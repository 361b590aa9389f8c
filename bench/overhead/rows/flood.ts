import { interleaved } from "../measure.ts";
import { type Plan, projectOf } from "../project.ts";
import type { Row } from "../row.ts";

const STEPS = 10_000;
/** Enough to fill all that benchgate keeps of a trial's output. */
const FULL_BYTES = 2e7;

const FLOODS: Record<string, (bytes: number) => Plan> = {
  "a command agent": (bytes) => ({
    agent: `echo first; yes 'a line of output' | head -c ${bytes}; echo last\n`,
    check: { answer: { contains: ["first", "last"] } },
  }),
  "an agent CLI, in 10,000 steps,": (bytes) => ({
    agent: "",
    treatment: { agent: { use: "codex", model: "gpt-5", version: "0.0.0" }, secrets: [] },
    cached: { [`agents/linux-${process.arch}/@openai/codex/0.0.0/node_modules/.bin/codex`]: scriptedCodex(bytes) },
    check: { answer: { equals: "last" } },
  }),
};

export const flood: Row = async (bench) => {
  const figures = [];
  for (const [who, planOf] of Object.entries(FLOODS)) {
    const peakOf = (bytes: number) => async (): Promise<number> => {
      const project = projectOf(bench, { ...planOf(bytes), tasks: 1 });
      const { megabytes } = await project.weigh("run", "evals", "--trials", "1");
      project.trials();
      return megabytes;
    };
    const peaks = await interleaved(bench.rounds, { quiet: peakOf(0), full: peakOf(FULL_BYTES), flood: peakOf(1e9) });
    const [quiet, full, flooded] = [peaks.quiet, peaks.full, peaks.flood].map((peak) => `${peak.toFixed(0)} MB`);
    figures.push({
      what: `peak memory when ${who} prints 1 GB`,
      measured: `${flooded} (${full} for 20 MB, ${quiet} for next to nothing)`,
      target: "≤ 1.1 × that for 20 MB",
      holds: peaks.flood <= 1.1 * peaks.full,
    });
  }
  return figures;
};

/** Prints Codex's stream: these bytes as the output of `STEPS` commands, and then an answer. */
function scriptedCodex(bytes: number): string {
  return `#!${process.execPath}
const print = (event) => new Promise((done) => process.stdout.write(JSON.stringify(event) + "\\n", done));
const item = (item) => print({ type: "item.completed", item });
(async () => {
  if (process.argv.includes("--version")) return;
  const aggregated_output = "a line of output ".repeat(${bytes / STEPS} / 17);
  for (let id = 0; id < ${bytes > 0 ? STEPS : 0}; id++) {
    await item({ id: String(id), type: "command_execution", command: "cat log" + id, aggregated_output, exit_code: 0 });
  }
  await item({ id: "end", type: "agent_message", text: "last" });
  await print({ type: "turn.completed", usage: {} });
})();
`;
}
