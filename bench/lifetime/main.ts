// Live trials over the life of many pull requests, for the built CLI and for a release's. It needs git and curl.
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { Command } from "commander";
import { execa } from "execa";
import { wholeNumber } from "../../src/cli/flags.ts";
import { seededRandom } from "../../src/decide/stats/random.ts";
import { sum } from "../../src/decide/stats/sums.ts";
import { mature } from "../calibration/worlds.ts";
import { checked, printHead, printRow } from "../figures.ts";
import { SKILLS, TASKS, projectFiles, serveModel, skillFile } from "./project.ts";

const PUSHES = 3;

const program = new Command("bench:lifetime")
  .argument("<release>", "the dist/cli.js of version 0.1.0, as `git worktree add` gives it")
  .option("--pulls <n>", "pull requests", wholeNumber, 30)
  .option("--keep <file>", "keeps the release's counts for each pull request in this file, and reuses them")
  .parse();
const { pulls, keep } = program.opts<{ pulls: number; keep?: string }>();

const STAGES = ["first record", "pushes", "merge queue", "records"] as const;
type Stage = (typeof STAGES)[number];
/** Live trials by stage, and the runs that were not green. */
type Paid = Record<Stage | "red", number>;

const before = await releaseCounts();
const now = (await runHistory(resolve(import.meta.dirname, "../../dist/cli.js"), true)).at(-1)!;
printHead(`Live trials: ${SKILLS} skills, ${TASKS} tasks, ${pulls} pull requests`, ["", "release", "this build"]);
for (const stage of STAGES) printRow([stage, before[stage], now[stage]]);
const [was, is] = [before, now].map((paid) => sum(STAGES.map((stage) => paid[stage]))) as [number, number];
printRow(["all", was, checked(`${is} (${Math.round((100 * is) / was)}%)`, is <= was / 2)]);
printRow(["runs that were not green", before.red, now.red]);

async function releaseCounts(): Promise<Paid> {
  const kept = keep && existsSync(keep) ? (JSON.parse(readFileSync(keep, "utf8")) as Paid[]) : [];
  const totals = kept.length >= pulls ? kept : await runHistory(resolve(program.args[0]!), false);
  if (keep) writeFileSync(keep, JSON.stringify(totals));
  return totals[pulls - 1]!;
}

/** The totals after each pull request. Both CLIs get the same harmless changes and the same true pass rates. */
async function runHistory(cli: string, hasGateway: boolean): Promise<Paid[]> {
  const history = seededRandom(1);
  const rates = Array.from({ length: TASKS }, () => mature(history));
  const model = await serveModel(rates);
  const root = mkdtempSync(join(tmpdir(), "benchgate-bench-"));
  const cwd = join(root, "repo");
  const identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.com"];
  const git = (...args: string[]): Promise<unknown> => execa("git", [...identity, ...args], { cwd });
  const paid: Paid = { "first record": 0, pushes: 0, "merge queue": 0, records: 0, red: 0 };
  const totals: Paid[] = [];

  const commit = async (files: Record<string, string>): Promise<void> => {
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(join(cwd, path)), { recursive: true });
      writeFileSync(join(cwd, path), content);
    }
    await git("add", "-A");
    await git("commit", "-qm", "change");
  };
  const run = async (stage: Stage, ...args: string[]): Promise<void> => {
    const asked = model.asked();
    const folders = ["store", "cache", "out"].flatMap((name) => [`--${name}`, join(root, name)]);
    const options = { cwd, env: { OPENAI_API_KEY: "dummy" }, reject: false, all: true } as const;
    const { exitCode = 3, all } = await execa(
      process.execPath,
      [cli, ...args, "--branch", "main", ...folders],
      options,
    );
    if (exitCode > 2) throw new Error(all);
    paid[stage] += model.asked() - asked;
    paid.red += Number(exitCode !== 0);
  };

  try {
    mkdirSync(cwd);
    await git("init", "-qb", "main");
    await commit(projectFiles(model.url, hasGateway));
    await run("first record", "record", "evals", "--ref", "main");
    const editions = Array.from({ length: SKILLS }, () => ({ description: 0, body: 0 }));
    for (let pull = 0; pull < pulls; pull++) {
      await git("checkout", "-qB", "change");
      for (let push = 0; push < PUSHES; push++) {
        const skill = Math.floor(history() * SKILLS);
        const edition = editions[skill]!;
        edition[push === 0 && pull % 3 === 0 ? "description" : "body"]++;
        await commit(skillFile(skill, edition.description, edition.body));
        await run("pushes", "gate", "evals", "--base", "main", "--head", "HEAD");
      }
      await git("checkout", "-q", "main");
      await git("merge", "-q", "--no-ff", "-m", "merge", "change");
      await run("merge queue", "gate", "evals", "--base", "HEAD~1", "--head", "HEAD");
      await run("records", "record", "evals", "--ref", "main");
      totals.push({ ...paid });
      console.error(`${hasGateway ? "this build" : "release"}, ${pull + 1} of ${pulls}: ${JSON.stringify(paid)}`);
    }
    return totals;
  } finally {
    model.close();
    rmSync(root, { recursive: true, force: true });
  }
}
