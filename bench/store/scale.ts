import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { seededRandom } from "../../src/decide/stats/random.ts";
import { makeScratch } from "../../src/lib/process/scratch.ts";
import { pullStore, pushStore } from "../../src/store/branch.ts";
import { writeRun } from "../../src/store/folder.ts";
import { readStored } from "../../src/store/read.ts";
import { packagePath } from "../../src/version.ts";
import { drawSuite, mature } from "../calibration/worlds.ts";
import { checked, printHead, printRow } from "../figures.ts";
import { interleaved, secondsOf } from "../overhead/measure.ts";
import { SimulatedBranch } from "./branch.ts";
import { TASKS, times } from "./sample.ts";

const [FEW, SOME, MANY] = [20, 2000, 10_000];
const ROUNDS = 7;
const storeBranch = "benchgate-data";

/** How reading, pulling and the site grow with history. It runs the bundled CLI, so bundle first. */
export async function scale(): Promise<void> {
  const random = seededRandom(1);
  const report = { costUsd: 0.11, tokens: 31_000, seconds: 48, steps: 9, tools: { bash: 6, read: 3 } };
  const tasks = drawSuite(mature, TASKS, random).rates.map((rate, place) => ({
    id: `task-${place}`,
    rate,
    controlRate: rate / 2,
    report,
  }));
  const branch = new SimulatedBranch(random);
  times(MANY, () => branch.record(tasks));

  const scratch = makeScratch();
  const folder = (): string => mkdtempSync(join(scratch.dir, "each-"));
  const storeOf = (count: number): string => {
    const dir = folder();
    for (const run of branch.runs.slice(0, count)) writeRun(dir, run);
    return dir;
  };
  const remoteOf = async (dir: string): Promise<string> => {
    const remote = folder();
    await execa("git", ["init", "--bare", remote]);
    await execa("git", ["config", "uploadpack.allowFilter", "true"], { cwd: remote });
    await pushStore({ remote, storeBranch, dir });
    return remote;
  };
  const compare = async (what: string, work: (from: string) => unknown, few: string, many: string): Promise<void> => {
    const timed = (from: string) => () => secondsOf(async () => work(from));
    const seconds = await interleaved(ROUNDS, { few: timed(few), many: timed(many) });
    printRow([
      `${what}, ${MANY} runs against ${FEW}`,
      `${(seconds.many / seconds.few).toFixed(2)} × (${ms(seconds.many)} against ${ms(seconds.few)})`,
    ]);
  };

  try {
    const [few, many] = [storeOf(FEW), storeOf(MANY)];
    printHead(`The store as history grows, with ${TASKS} tasks and a control`, ["", "median"]);
    await compare("read the baseline", (dir) => readStored({ dir, suite: "sdk" }), few, many);
    const pull = (remote: string): Promise<number> =>
      pullStore({ remote, storeBranch, dir: folder(), depth: "baseline" });
    await compare("pull the baseline", pull, await remoteOf(few), await remoteOf(many));
    const args = [packagePath("dist", "cli.js"), "history", "--store", storeOf(SOME), "--out", folder()];
    const { site } = await interleaved(3, { site: () => secondsOf(() => execa(process.execPath, args)) });
    printRow([`history of ${SOME} runs (target < 5 s)`, checked(ms(site), site < 5)]);
  } finally {
    await scratch.remove();
  }
}

function ms(seconds: number): string {
  return `${Math.round(seconds * 1000)} ms`;
}
