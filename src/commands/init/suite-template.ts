import { posix } from "node:path";
import { Document, isCollection, isPair, isScalar, visit } from "yaml";
import { DEFAULT_AGENTS, SUGGESTED_JUDGE } from "../../agents/defaults.ts";
import { defaultSecrets } from "../../agents/index.ts";
import type { AgentSpec } from "../../agents/schema.ts";
import { sum } from "../../decide/stats/sums.ts";
import { judgeSecrets } from "../../grading/judge/index.ts";
import type { JudgeSpec } from "../../grading/judge/schema.ts";
import { pluginFolders, skillFolders } from "../../suite/folders.ts";
import { caseOf } from "../../suite/sources/plugin-eval.ts";
import { evalGlobs, folderGlobs } from "./globs.ts";
import { secretsIn } from "./server-secrets.ts";
import { starterTasks } from "./starter-tasks.ts";
import type { SuiteContents } from "./suite-contents.ts";

export const SCHEMA_FILE = "suite.schema.json";

const LEAST_BUDGET = 500;
/** Enough for a gate with nothing stored, and for one that has to prove a broad drop. */
const TRIALS_PER_TASK = 20;
/** At a minute a trial, the first record of more tasks would not fit the usual hour. Six hours is GitHub's limit. */
const LARGE = { tasks: 40, concurrency: 8, minutes: 360 };

export interface Draft {
  name: string;
  /** The suite's folder, from the repository's root. */
  dir: string;
  agent: AgentSpec;
  found: SuiteContents;
}

/** The suite file, with comments that say what to change next, and the variables that it needs from the job. */
export function draftSuite(
  { name, dir, agent, found }: Draft,
  notes: string[],
): { text: string; secrets: string[]; minutes?: number } {
  const { evals } = found;
  const treated = treatedName(found);
  const keys = defaultSecrets(agent);
  const secrets = [
    ...new Set([
      ...keys,
      ...secretsIn([found.servers.map(({ spec }) => spec), found.plugins.map(({ servers }) => servers)]),
    ]),
  ];
  const starters = starterTasks(found, !("command" in agent), notes);
  if ("command" in agent && evals.some(({ needs }) => needs.length > 0)) {
    notes.push(
      "Some eval cases check which skill was used. To pass them, your agent must list its steps in $BENCHGATE_REPORT.",
    );
  }
  const judge = evals.some(({ isJudged }) => isJudged) ? judgeFor(agent) : undefined;
  const count = starters.length + sum(evals.map(({ ids }) => ids.length));
  const large = count > LARGE.tasks ? LARGE : undefined;
  const plain = withoutEmpty({ agent: withoutEmpty(agent), secrets: keys });
  const added = treatedOf(found, agent, secrets.length > keys.length ? secrets : []);
  // The agent is then what the repository ships, and a control would run the same thing twice.
  const isAlone = "command" in agent && Object.keys(added).length === 0;
  const document = new Document({
    name,
    treatments: isAlone ? { current: plain } : { plain, [treated]: { extends: "plain", ...added } },
    judge,
    tasks: [...(evals.length > 0 ? [{ include: includesOf(found, dir) }] : []), ...starters.map(withoutEmpty)],
    gate: {
      treatment: isAlone ? "current" : treated,
      control: isAlone || evals.length > 0 ? undefined : "plain",
      budget: { trials: Math.max(LEAST_BUDGET, Math.ceil((count * TRIALS_PER_TASK) / 100) * 100) },
    },
    run: large && { concurrency: large.concurrency },
  });
  document.commentBefore = ` yaml-language-server: $schema=${SCHEMA_FILE}`;
  const comments: Record<string, string> = {
    ...COMMENTS,
    ...(evals.length > 0 && EVAL_COMMENTS),
    [treated]: COMMENTS.treated,
  };
  visit(document, {
    Pair(_, { key }, path) {
      if (!isScalar(key)) return;
      const depth = path.filter(isCollection).length;
      const word = String(key.value);
      const isAgentCommand = word === "command" && path.some((node) => isPair(node) && String(node.key) === "agent");
      if (isAgentCommand) key.commentBefore = COMMAND_COMMENT;
      else if (depth <= 3 && Object.hasOwn(comments, word)) key.commentBefore = comments[word];
      key.spaceBefore = depth === 1 && key.value !== "name";
    },
    Seq(_, list) {
      list.flow = list.items.every(isScalar) && list.toJSON().join().length < 60;
    },
  });
  const text = document.toString({ lineWidth: 118, flowCollectionPadding: false });
  return { text, minutes: large?.minutes, secrets: [...new Set([...secrets, ...(judge ? judgeSecrets(judge) : [])])] };
}

function includesOf({ evals, emptyEvals, tree }: SuiteContents, dir: string): string | string[] {
  // A case's two files stand for the same task, so leaving out the one would say nothing.
  const cases = new Set([...evals.map(({ path }) => caseOf(path)), ...emptyEvals]);
  const others = [...tree.snapshot.files.keys()].filter((path) => !cases.has(caseOf(path)));
  const globs = evalGlobs(evals, others).map((glob) => glob.replace(/[^!].*/, (path) => posix.relative(dir, path)));
  return globs.length === 1 ? globs[0]! : globs;
}

/** A model of the agent's own provider, so that one key serves both. */
function judgeFor(agent: AgentSpec): JudgeSpec {
  if (!("model" in agent)) return { model: SUGGESTED_JUDGE };
  const [secret] = defaultSecrets(agent);
  const isGoogle = /^(GEMINI|GOOGLE)/.test(secret ?? "");
  const isOpenAi = /^(OPENAI|CODEX)/.test(secret ?? "");
  const model = isGoogle
    ? `google/${DEFAULT_AGENTS.gemini.model}`
    : isOpenAi
      ? `openai/${DEFAULT_AGENTS.codex.model}`
      : SUGGESTED_JUDGE;
  const isOwn = isGoogle || isOpenAi || secret === "ANTHROPIC_API_KEY";
  // A gateway's key would be refused by the provider itself, and must not be sent there.
  const baseUrl = isOwn ? agent.baseUrl?.replace(/(\/v1\w*)?\/*$/, isGoogle ? "/v1beta" : "/v1") : undefined;
  return { model, baseUrl, secret: isOwn && !judgeSecrets({ model }).includes(secret!) ? secret : undefined };
}

function treatedName({ skills, plugins, servers, instructions, package: pack }: SuiteContents): string {
  const offers = {
    "with-skill": skills.length > 0,
    "with-plugin": plugins.length > 0,
    "with-mcp": servers.length > 0,
    "with-instructions": instructions !== undefined,
    "with-package": Boolean(pack?.commands.length),
  };
  const [only, ...others] = Object.entries(offers).filter(([, offered]) => offered);
  return only && others.length === 0 ? only[0] : "treated";
}

const COMMAND_COMMENT = " Runs in the task's workspace. $BENCHGATE_SOURCE is the copy of this repository under test.";

const COMMENTS = {
  treatments: " A treatment is one way to set up the agent: its model, and the skills and tools that it gets.",
  treatment: " A gate compares two arms: this treatment on the base branch, and the same on the pull request.",
  plain: " The agent alone. The scorecard shows how much better the other treatment does.",
  treated: " The agent with what this repository offers. Paths here start at the repository's root.",
  paths: " A pull request that changes none of these runs no trial.",
  tasks: [
    " Starter tasks: they show that the agent finds and follows what is above.",
    " Replace them with 5 to 20 things that your users really ask, and check the result of each, such as:",
    " ",
    "   - id: add-pagination",
    "     prompt: Add cursor pagination to GET /orders.",
    "     files: fixtures/orders   # a folder beside this file, which the agent starts from",
    "     rubric:",
    "       - run: npm test",
  ].join("\n"),
  budget: " A limit for each run. `costUsd` and `time` can be limited too.",
};

const EVAL_COMMENTS = {
  plain: " The agent alone. `control: plain` under `gate` also records it for comparison, at twice the cost.",
  judge: " Grades the statements in the eval files.",
  tasks: " Your eval files, read in place. Paths here start at this file.",
};

function treatedOf(found: SuiteContents, agent: AgentSpec, secrets: string[]): object {
  const { tree, servers, instructions, package: pack } = found;
  const installs = Boolean(pack?.commands.length);
  const started = [...servers, ...found.pluginServers];
  const runsSource = installs || started.some(({ local }) => local);
  const needsRoot = installs || started.some(({ local, build = [] }) => local && build.length === 0);
  const steps = new Set([...(needsRoot ? (pack?.build ?? []) : []), ...started.flatMap(({ build = [] }) => build)]);
  const skills = folderGlobs(
    found.skills.map(({ path }) => path),
    skillFolders(tree),
  );
  const plugins = folderGlobs(
    found.plugins.map(({ path }) => path),
    pluginFolders(tree),
  );
  const named = [...skills, ...plugins, ...(instructions ? [instructions.path] : [])];
  return withoutEmpty({
    secrets,
    build: [...steps].join(steps.size > 3 ? " &&\n" : " && ") || undefined,
    setup: installs ? 'npm install --no-audit --no-fund --prefix . --install-links "$BENCHGATE_SOURCE"' : undefined,
    instructions: instructions?.path,
    skills,
    plugins,
    mcp: Object.fromEntries(servers.map(({ name, spec }) => [name, withoutEmpty(spec)])),
    // Where the source's code runs, any file of it may matter.
    paths: runsSource || "command" in agent || named.includes(".") ? [] : named,
  });
}

function withoutEmpty(settings: object): object {
  const isEmpty = (value: unknown): boolean =>
    value == null || (typeof value === "object" && Object.keys(value).length === 0);
  return Object.fromEntries(Object.entries(settings).filter(([, value]) => !isEmpty(value)));
}
