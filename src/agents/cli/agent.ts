import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { glob } from "tinyglobby";
import { MEGABYTE } from "../../input/text.ts";
import { readInside } from "../../process/confined.ts";
import type { Trajectory } from "../../trajectory/model.ts";
import { priced, ratesOf } from "../../trajectory/prices.ts";
import type { Agent, AgentJob, AgentOptions, AgentRun, AgentSite } from "../agent.ts";
import { lastWords } from "../endings.ts";
import { expand, expandServers } from "../expand.ts";
import { probeOffer } from "../probe/index.ts";
import { type Skill, readSkill } from "../probe/skill.ts";
import type { CliSpec } from "../schema.ts";
import { Account } from "./account.ts";
import type { Adapter, Setup } from "./adapter.ts";
import { endingOf } from "./ending.ts";
import { parseLine } from "./fields.ts";
import { type Installed, install } from "./install.ts";
import { ADAPTERS } from "./table.ts";

const LARGEST_LOG = 32 * MEGABYTE;
const MOST_LOGS = 20;

interface Cli {
  adapter: Adapter;
  installed: Installed;
  options: AgentOptions<CliSpec>;
  setup: Omit<Setup, "home">;
  skills: Skill[];
}

export async function cliAgent(options: AgentOptions<CliSpec>): Promise<Agent> {
  const { spec, source, env, prices } = options;
  const adapter = ADAPTERS[spec.use];
  const setup = {
    model: spec.model,
    baseUrl: spec.baseUrl && expand(spec.baseUrl, options, "agent.baseUrl"),
    args: spec.args.map((arg) => expand(arg, options, "agent.args")),
    mcp: expandServers(options),
    env,
  };
  const installed = await install(adapter.package, spec.version, options);
  const skills = options.skills.map((dir) => readSkill(source, dir, adapter.skills));
  const cli = { adapter, installed, options, setup, skills };
  const offer = probeOffer(options, adapter.skills);
  const hasPrice = (await ratesOf(spec.model, prices)) !== undefined;
  return {
    name: spec.use,
    version: installed.version,
    model: spec.model,
    knowsCost: hasPrice || (adapter.statesCost ? null : false),
    readable: [installed.dir],
    ...offer,
    async probe(site) {
      const problems = await offer.probe(site);
      return problems.length > 0 ? problems : [await furnish(cli, site, {})].filter(Boolean);
    },
    run: (site, job) => run(cli, site, job),
  };
}

async function run(cli: Cli, site: AgentSite, job: AgentJob): Promise<AgentRun> {
  const { adapter, installed, setup } = cli;
  const account = new Account(Object.keys(setup.mcp));
  const start = adapter.start({ ...setup, home: site.home });
  const problem = await furnish(cli, site, start.files);
  if (problem) return { ending: "error", cause: problem, trajectory: await trajectoryOf(cli, account, job) };

  const hopeless = new AbortController();
  const finished = await site.shell([join(installed.dir, "node_modules/.bin", adapter.bin), ...start.args], {
    stdin: job.prompt,
    env: { ...start.env, ...setup.env },
    timeoutMs: job.timeoutMs,
    signal: hopeless.signal,
    onLine(line, stream) {
      if (stream === "stdout") adapter.read(parseLine(line), account);
      else adapter.readError?.(line.slice(0, 4000), account);
      // The CLIs retry even a bad key, and go on without a server that they were meant to have.
      const lost = account.deadServer !== undefined || account.recorder.overflowed;
      if (lost || account.trouble?.kind === "lasting") hopeless.abort();
    },
  });
  await readLogs(adapter, site.home, account);
  if (finished.exitCode !== 0 || finished.timedOut || hopeless.signal.aborted) account.brokeOff();
  const ending = endingOf(account, finished, { ...setup, key: adapter.keyOf(setup.model), timeoutMs: job.timeoutMs });
  return { ...ending, throttled: account.throttled, trajectory: await trajectoryOf(cli, account, job) };
}

/** Fills the fresh HOME, so that the workspace's diff is the agent's alone. */
async function furnish(
  { adapter, options, skills }: Cli,
  site: AgentSite,
  files: Record<string, string>,
): Promise<string> {
  const place = (path: string): string => {
    mkdirSync(dirname(join(site.home, path)), { recursive: true });
    return join(site.home, path);
  };
  for (const [path, text] of Object.entries(files)) writeFileSync(place(path), text, { mode: 0o600 });
  const copies = skills.flatMap(({ dir, name }) => [dir, place(join(adapter.skills.dir, name))]);
  if (options.instructions !== undefined) copies.push(options.instructions, place(adapter.instructionsFile));
  if (copies.length === 0) return "";
  // Links in a skill are followed inside the sandbox, where they reach only what the agent could.
  const script = 'while [ $# -gt 0 ]; do cp -RL "$1" "$2" || exit; shift 2; done';
  const { exitCode, stderr } = await site.shell(["sh", "-c", script, "sh", ...copies], { timeoutMs: 60_000 });
  return exitCode === 0 ? "" : `The skills and instructions could not be copied: ${lastWords(stderr)}`;
}

async function readLogs({ log }: Adapter, home: string, account: Account): Promise<void> {
  if (!log) return;
  const read = log.reader(account);
  const paths = await glob(log.glob, { cwd: home, followSymbolicLinks: false, expandDirectories: false });
  for (const path of paths.toSorted().slice(0, MOST_LOGS)) {
    const file = readInside(home, path, LARGEST_LOG);
    if ("bytes" in file) for (const line of file.bytes.toString().split("\n")) read(parseLine(line));
  }
}

async function trajectoryOf(cli: Cli, account: Account, { prompt }: AgentJob): Promise<Trajectory> {
  const { spec, prices } = cli.options;
  const trajectory = account.trajectory(spec.use);
  for (const event of trajectory.events ?? []) {
    if (event.kind !== "call" || event.skill === undefined) continue;
    event.skill = cli.skills.find(({ declaredName }) => declaredName === event.skill)?.name ?? event.skill;
  }
  const model = trajectory.model ?? spec.model;
  const usage = await priced(account.used(), model, prices);
  return { ...trajectory, agent: { name: spec.use, version: cli.installed.version }, model, prompt, usage };
}
