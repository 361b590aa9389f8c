import { join } from "node:path";
import { naturalOrder, once } from "../../lib/collections.ts";
import { InputError } from "../../lib/input/errors.ts";
import type { Environment } from "../../lib/process/environment.ts";
import { clip } from "../../lib/text/cut.ts";
import type { Agent, AgentJob, AgentOptions, AgentRun, Conversation } from "../agent.ts";
import { DEFAULT_AGENTS } from "../defaults.ts";
import { expand, expandServers } from "../expand-variables.ts";
import { stderrTail } from "../failure-messages.ts";
import { probeOffer } from "../probe/index.ts";
import { pluginSkills } from "../probe/plugin.ts";
import { type ProbedSkill, readSkill } from "../probe/skill.ts";
import type { CliSpec } from "../schema.ts";
import type { Trajectory } from "../trajectory/model.ts";
import { type Used, priced, ratesOf } from "../trajectory/prices.ts";
import type { CliSettings } from "./adapter.ts";
import { ADAPTERS } from "./adapters.ts";
import { classifyEnding } from "./classify-ending.ts";
import { type HomeContents, populateHome, readLogs } from "./home.ts";
import { type Installed, install } from "./install.ts";
import { parseLine } from "./json-fields.ts";
import { pluginSettings } from "./plugins.ts";
import { sharedFiles } from "./shared-files.ts";
import { StreamState } from "./stream-state.ts";

/** The part of its timeout for which an agent that has answered may wait for its background commands. */
const IDLE_SHARE = 0.1;

interface Cli extends HomeContents {
  installed: Installed;
  signInServers: string[];
  /** Of the treatment's skills, and then its plugins'. */
  skillNames: Pick<ProbedSkill, "name" | "declaredName">[];
  options: AgentOptions<CliSpec>;
  setup: Omit<CliSettings, "home">;
}

/** What the earlier turns of a conversation have already accounted for. */
const counted = new WeakMap<Conversation, { logLines: Map<string, number>; used?: Used }>();

export async function cliAgent(options: AgentOptions<CliSpec>): Promise<Agent> {
  const { spec, source, prices } = options;
  const adapter = ADAPTERS[spec.use];
  const setup = settingsOf(options);
  const installed = await install(adapter.package, spec.version ?? options.storedVersions?.get(spec.use), options);
  const skills = options.skills.map((dir) => readSkill(source, dir, adapter.skills));
  // A later release may support the current protocol. The trials will show that.
  const isLater = naturalOrder(installed.version, DEFAULT_AGENTS[spec.use].version) > 0;
  const { signInServers, ...offer } = probeOffer(options, adapter.skills, adapter.olderMcpOnly && !isLater);
  const cli = {
    signInServers,
    adapter,
    installed,
    options,
    setup,
    skills,
    skillNames: [...skills, ...options.plugins.flatMap((plugin) => pluginSkills(source, plugin))],
    shared: sharedFiles(source, skills, adapter),
    instructions: options.instructions,
  };
  const hasPrice = (await ratesOf(spec.model, prices)) !== undefined;
  return {
    name: spec.use,
    version: installed.version,
    model: spec.model,
    knowsCost: hasPrice || (adapter.statesCost ? null : false),
    installation: installed.dir,
    ...offer,
    async probe(environment) {
      await refuseBrokenInstall(cli, environment);
      const problems = await offer.probe(environment);
      return problems.length > 0 ? problems : [await populateHome(cli, environment, {})].filter(Boolean);
    },
    run: (environment, job) => run({ ...cli, setup: settingsOf(options, job) }, environment, job),
  };
}

function settingsOf({ spec, mcp, env: own }: AgentOptions<CliSpec>, job?: AgentJob): Cli["setup"] {
  const env = job?.env ?? own;
  return {
    model: spec.model,
    baseUrl: job?.baseUrl ?? (spec.baseUrl && expand(spec.baseUrl, { env }, "agent.baseUrl")),
    args: spec.args.map((arg) => expand(arg, { env }, "agent.args")),
    mcp: job?.mcp ?? expandServers({ mcp, env }),
    env,
  };
}

function programOf({ installed, adapter }: Cli, environment: Environment): string {
  return join(environment.pathOf(installed.dir), "node_modules/.bin", adapter.bin);
}

/** A CLI that cannot start on this machine is not a regression, and would fail every trial. */
async function refuseBrokenInstall(cli: Cli, environment: Environment): Promise<void> {
  const { exitCode, stderr } = await environment.exec([programOf(cli, environment), "--version"], {
    timeoutMs: 120_000,
  });
  environment.signal.throwIfAborted();
  if (exitCode === 0) return;
  throw new InputError(
    `${cli.adapter.package} ${cli.installed.version} does not start: ${stderrTail(stderr)}\n` +
      `Check that it supports this Node and that npm may run its install script. Then remove ${cli.installed.dir}.`,
  );
}

async function run(cli: Cli, environment: Environment, job: AgentJob): Promise<AgentRun> {
  const { adapter, setup } = cli;
  const stream = new StreamState(Object.keys(setup.mcp));
  stream.optionalServers = cli.signInServers;
  const resume = job.conversation.earlier.length > 0;
  const { logLines } = once(counted, job.conversation, () => ({ logLines: new Map() }));
  const start = adapter.start({
    ...setup,
    plugins: pluginSettings(cli.options, environment),
    home: environment.paths.home,
    resume,
  });
  const problem = resume ? "" : await populateHome(cli, environment, start.files);
  if (problem) return { ending: "error", cause: problem, trajectory: await trajectoryOf(cli, stream, job) };

  const abort = new AbortController();
  let idleTimer: NodeJS.Timeout | undefined;
  let decided = false;
  const finished = await environment.exec([programOf(cli, environment), ...start.args], {
    stdin: job.prompt,
    env: { ...start.env, ...setup.env },
    timeoutMs: job.timeoutMs,
    signal: abort.signal,
    onLine(line, channel) {
      if (decided) return;
      if (channel === "stdout") adapter.read(parseLine(line), stream);
      else adapter.readError?.(clip(line, 4000), stream);
      // The CLIs retry even a bad key, and go on without a server that they were meant to have.
      const lost = stream.deadServer !== undefined || stream.recorder.overflowed;
      decided = isDecided(cli, stream, job);
      if (decided || lost || stream.trouble?.kind === "lasting") abort.abort();
      // The agent may be waiting for a build, or may have left a server that never ends. Only time tells them apart.
      clearTimeout(idleTimer);
      if (stream.idle) idleTimer = setTimeout(() => abort.abort(), job.timeoutMs * IDLE_SHARE).unref();
    },
  });
  clearTimeout(idleTimer);
  await readLogs(adapter, environment, stream, logLines);
  const ending = decided
    ? ({ ending: "finished" } as const)
    : classifyEnding(stream, finished, {
        ...setup,
        key: adapter.keyOf(setup.model),
        timeoutMs: job.timeoutMs,
      });
  return { ...ending, throttled: stream.throttled, trajectory: await trajectoryOf(cli, stream, job) };
}

async function trajectoryOf(cli: Cli, stream: StreamState, { prompt, conversation }: AgentJob): Promise<Trajectory> {
  const { spec, prices } = cli.options;
  const trajectory = stream.trajectory(spec.use);
  useFolderNames(cli, stream);
  const model = trajectory.model ?? spec.model;
  const usage = await priced(usedInTurn(cli, stream, conversation), model, prices);
  return { ...trajectory, agent: { name: spec.use, version: cli.installed.version }, model, prompt, usage };
}

function usedInTurn({ adapter }: Cli, stream: StreamState, conversation: Conversation): Used {
  const total = stream.used();
  const earlier = counted.get(conversation)!;
  const before = earlier.used;
  earlier.used = total;
  if (!adapter.hasRunningTotal?.(stream) || !before) return total;
  const own = (key: keyof Used): number | null =>
    total[key] == null ? null : Math.max(0, total[key] - (before[key] ?? 0));
  return {
    inputTokens: own("inputTokens"),
    cachedTokens: own("cachedTokens"),
    cacheWriteTokens: own("cacheWriteTokens") ?? undefined,
    outputTokens: own("outputTokens"),
    costUsd: own("costUsd"),
  };
}

function isDecided(cli: Cli, stream: StreamState, job: AgentJob): boolean {
  if (!job.isDecided) return false;
  useFolderNames(cli, stream);
  return job.isDecided(stream.recorder.events.filter((event) => event.kind === "call"));
}

/** Some CLIs know a skill by its front matter's name, and rubrics know it by its folder's. */
function useFolderNames({ skillNames: skills }: Cli, stream: StreamState): void {
  const folderOf = (used: string): string =>
    (skills.find(({ name }) => name === used) ?? skills.find(({ declaredName }) => declaredName === used))?.name ??
    used;
  for (const event of stream.recorder.events) {
    if (event.kind === "call" && event.skills) event.skills = event.skills.map(folderOf);
  }
}
