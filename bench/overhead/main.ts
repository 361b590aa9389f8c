import { mkdtempSync } from "node:fs";
import { availableParallelism, cpus, loadavg } from "node:os";
import { join } from "node:path";
import { Argument, Command } from "commander";
import { execaSync } from "execa";
import { wholeNumber } from "../../src/cli/flags.ts";
import { makeScratch } from "../../src/lib/process/scratch.ts";
import { PEER_VERSION, installPeer } from "./peer.ts";
import type { Bench, Row } from "./row.ts";
import { bombs } from "./rows/bombs.ts";
import { flood } from "./rows/flood.ts";
import { memory } from "./rows/memory.ts";
import { sandbox } from "./rows/sandbox.ts";
import { schedule, slots } from "./rows/schedule.ts";
import { size } from "./rows/size.ts";
import { start } from "./rows/start.ts";
import { store } from "./rows/store.ts";
import { trials } from "./rows/trials.ts";
import { workspace } from "./rows/workspace.ts";

const ROWS: Record<string, Row> = {
  start,
  trials,
  schedule,
  slots,
  sandbox,
  workspace,
  memory,
  flood,
  store,
  size,
  bombs,
};

const program = new Command("npm run bench:overhead --")
  .description("Measures dist/ against xargs, cp and promptfoo. Exits 1 where a target is missed.")
  .addArgument(new Argument("[rows...]", "only these rows").choices(Object.keys(ROWS)))
  .option("--rounds <n>", "how often the slow rows are measured", wholeNumber, 3)
  .option("--node <path>", "the Node that runs benchgate", process.execPath)
  .option("--no-peer", "leave promptfoo out")
  .parse();
const { rounds, node, peer } = program.opts<{ rounds: number; node: string; peer: boolean }>();

const machine = `${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${execaSync(node, ["-p", "process.versions.node"]).stdout}`;
console.log(
  `${machine}${peer ? `, promptfoo ${PEER_VERSION}` : ""}. Load at the start: ${loadavg()[0]?.toFixed(1)}.\n`,
);
console.log("| figure | measured | target | |\n|---|---|---|---|");

for (const name of program.args.length > 0 ? program.args : Object.keys(ROWS)) {
  const scratch = makeScratch();
  const bench: Bench = {
    folder: () => mkdtempSync(join(scratch.dir, "bench-")),
    rounds,
    node,
    peer: async () => (peer ? installPeer() : undefined),
  };
  try {
    for (const { what, measured, target, holds } of await ROWS[name]!(bench)) {
      console.log(`| ${what} | ${measured} | ${target} | ${holds === null ? "" : holds ? "holds" : "MISSED"} |`);
      if (holds === false) process.exitCode = 1;
    }
  } finally {
    await scratch.remove();
  }
}
