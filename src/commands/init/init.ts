import { existsSync, lstatSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { defaultSecrets } from "../../agents/index.ts";
import { git } from "../../git/git.ts";
import { type Repository, findRepository } from "../../git/repository.ts";
import { InputError, messageOf } from "../../lib/input/errors.ts";
import { leaves } from "../../lib/input/paths.ts";
import { makeFolder } from "../../results/files.ts";
import { suiteJsonSchema } from "../../suite/json-schema.ts";
import { type InitFlags, type InitQuestion, choose } from "./choices.ts";
import { secretsIn } from "./mcp-servers.ts";
import { type RepositoryScan, scanRepository } from "./scan-repository.ts";
import { slugOf, starterTasks } from "./starter-tasks.ts";
import { SCHEMA_FILE, suiteText } from "./suite-template.ts";
import { workflowText } from "./workflow-template.ts";

export interface InitOptions extends InitFlags {
  /** The suite's folder. */
  dir?: string;
  workflow: boolean;
}

export interface InitContext {
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** Hears what the repository has, before any question. */
  onFound: (found: RepositoryScan) => void;
  /** Unset where nobody can answer. */
  ask?: (question: InitQuestion) => Promise<string>;
}

/** Paths start at the folder that `init` was run in. */
export interface Initialised {
  suite: string;
  files: { path: string; written: boolean }[];
  /** What the workflow names, where one was written. */
  action?: string;
  secrets: string[];
}

/** Writes a suite and a workflow for what the repository offers to agents. A file that exists stays as it is. */
export async function initCommand(options: InitOptions, { cwd, env, onFound, ask }: InitContext): Promise<Initialised> {
  const repository = await findRepository(cwd);
  if (!repository)
    throw new InputError('This folder is in no git repository. Run "git init" at your project\'s root first.');
  const { root } = repository;
  const found = await scanRepository(root);
  onFound(found);
  const usualName = slugOf(found.skills.length === 1 ? found.skills[0]!.name : basename(root)) || "agents";
  const { name, agent, action } = await choose(options, usualName, env, ask);

  const here = realpathSync(cwd);
  const dir = options.dir === undefined ? join(root, "suites", name) : resolve(here, options.dir);
  const suite = relative(root, dir) || ".";
  if (leaves(suite)) throw new InputError("--dir: Expected a folder inside the repository.");
  const keys = defaultSecrets(agent);
  const secrets = [...new Set([...keys, ...secretsIn(found.servers)])];
  const tasks = starterTasks(found, !("command" in agent));
  const workflow = workflowPath(root, name, suite);
  const wanted = new Map([
    [join(dir, "suite.yaml"), suiteText({ name, agent, keys, found, tasks })],
    [join(dir, SCHEMA_FILE), `${JSON.stringify(suiteJsonSchema())}\n`],
  ]);
  if (options.workflow) {
    wanted.set(workflow, workflowText({ name, suite, action, secrets, branch: await mainBranch(repository) }));
  }

  const files = [...wanted].map(([path, text]) => ({ path: relative(here, path), written: writeNew(path, text) }));
  const isNew = options.workflow && files.at(-1)!.written;
  return {
    suite: relative(here, dir) || ".",
    files,
    action: isNew ? action : undefined,
    secrets,
  };
}

/** A second suite gets a workflow of its own. */
function workflowPath(root: string, name: string, suite: string): string {
  const usual = join(root, ".github/workflows/benchgate.yml");
  const isFree =
    !existsSync(usual) ||
    readFileSync(usual, "utf8")
      .split(/[\s"',}]+/)
      .includes(suite);
  return isFree ? usual : join(dirname(usual), `benchgate-${name}.yml`);
}

/** `init` is often run on a branch of its own, which is not the one that pull requests go to. */
async function mainBranch(repository: Repository): Promise<string> {
  const usual = ["refs/remotes/origin/HEAD", "refs/heads/main", "refs/heads/master"];
  const listing = await git(repository.root).raw("for-each-ref", "--format=%(symref) %(refname)", ...usual);
  const [, remote] = /^refs\/remotes\/origin\/(\S+)/m.exec(listing) ?? [];
  return remote ?? /refs\/heads\/(main|master)$/m.exec(listing)?.[1] ?? (await repository.branch()) ?? "main";
}

function writeNew(path: string, text: string): boolean {
  makeFolder(dirname(path));
  if (lstatSync(path, { throwIfNoEntry: false })) return false;
  try {
    writeFileSync(path, text, { flag: "wx" });
    return true;
  } catch (error) {
    throw new InputError(`cannot write this file (${messageOf(error)}).`, { file: path });
  }
}
