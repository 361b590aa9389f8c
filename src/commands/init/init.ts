import { existsSync, lstatSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { git } from "../../git/git.ts";
import { type Repository, findRepository } from "../../git/repository.ts";
import { InputError, messageOf } from "../../lib/input/errors.ts";
import { leaves } from "../../lib/input/paths.ts";
import { makeFolder } from "../../results/files.ts";
import { suiteJsonSchema } from "../../suite/json-schema.ts";
import { secretsOf } from "../../suite/secrets.ts";
import type { CommandContext } from "../shared/options.ts";
import { type SuiteOptions, withSuite } from "../shared/run-context.ts";
import { type Validated, validateVersion } from "../validate/validate.ts";
import { commandInTrial } from "./agent-command.ts";
import { type InitFlags, type InitQuestion, choose } from "./choices.ts";
import { type CostEstimate, estimateCost } from "./cost-estimate.ts";
import { loadableSkills } from "./loadable-skills.ts";
import { type RepositoryScan, scanRepository } from "./scan-repository.ts";
import { slugOf } from "./starter-tasks.ts";
import { contentsOf } from "./suite-contents.ts";
import { SCHEMA_FILE, draftSuite } from "./suite-template.ts";
import { workflowText } from "./workflow-template.ts";

export interface InitOptions extends InitFlags {
  /** The suite's folder. */
  dir?: string;
  workflow: boolean;
}

export interface InitContext {
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** Called with what the repository has, before any question. */
  onFound: (found: RepositoryScan) => void;
  /** Unset where nobody can answer. */
  ask?: (question: InitQuestion) => Promise<string>;
  /** `secretsNeeded`, for the folder of a suite that exists already. */
  secretsOfKept: (suite: string) => Promise<string[]>;
}

/** Paths start at the folder that `init` was run in. */
export interface Initialised {
  suite: string;
  files: { path: string; written: boolean }[];
  /** What the workflow names, where one was written. */
  action?: string;
  secrets: string[];
  /** What was left out, and why. */
  notes: string[];
  /** The folders of the suites that were written. */
  created: string[];
}

export interface CheckedSuite {
  validated: Validated;
  cost: CostEstimate;
}

/** Writes a suite and a workflow for what the repository offers to agents. A file that exists stays as it is. */
export async function initCommand(options: InitOptions, context: InitContext): Promise<Initialised> {
  const { cwd, env, onFound, ask } = context;
  const repository = await findRepository(cwd);
  if (!repository)
    throw new InputError('This folder is in no git repository. Run "git init" at your project\'s root first.');
  const { root } = repository;
  const found = await scanRepository(root);
  onFound(found);
  const usualName = slugOf(found.skills.length === 1 ? found.skills[0]!.name : basename(root)) || "agents";
  const { name: firstName, agent: chosen, action } = await choose(options, usualName, env, ask);

  const here = realpathSync(cwd);
  const firstDir = options.dir === undefined ? join(root, "suites", firstName) : resolve(here, options.dir);
  if (leaves(relative(root, firstDir))) throw new InputError("--dir: Expected a folder inside the repository.");
  const done: Initialised = { suite: relative(here, firstDir) || ".", files: [], secrets: [], notes: [], created: [] };
  const write = (path: string, text: string): boolean => {
    done.files.push({ path: relative(here, path), written: writeNew(path, text) });
    return done.files.at(-1)!.written;
  };

  const agent =
    "command" in chosen ? { command: commandInTrial(chosen.command, here, found.tree, done.notes) } : chosen;
  const skills = loadableSkills(root, found.skills, agent, done.notes);
  for (const [index, contents] of contentsOf({ ...found, skills }, agent, done.notes).entries()) {
    const name = index === 0 ? firstName : `${firstName}-${index + 1}`;
    const dir = index === 0 ? firstDir : join(root, "suites", name);
    const suite = relative(root, dir) || ".";
    const { text, minutes, ...draft } = draftSuite({ name, dir: suite, agent, found: contents }, done.notes);
    const isNew = write(join(dir, "suite.yaml"), text);
    const secrets = isNew ? draft.secrets : await context.secretsOfKept(dir);
    done.secrets = [...new Set([...done.secrets, ...secrets])];
    write(join(dir, SCHEMA_FILE), `${JSON.stringify(suiteJsonSchema())}\n`);
    if (options.workflow) {
      const workflow = workflowText({ name, suite, action, secrets, minutes, branch: await mainBranch(repository) });
      if (write(workflowPath(root, name, suite), workflow)) done.action = action;
    }
    if (isNew) done.created.push(dir);
  }
  // The notes are about the drafts.
  return done.created.length > 0 ? done : { ...done, notes: [] };
}

export function secretsNeeded(options: SuiteOptions, context: CommandContext): Promise<string[]> {
  return withSuite(options, context, ({ suite }) => secretsOf(suite, Object.values(suite.treatments)));
}

/** Validates a suite that `init` wrote, and estimates what it will cost. */
export function checkCreated(options: SuiteOptions, context: CommandContext): Promise<CheckedSuite> {
  return withSuite(options, context, async (version) => ({
    validated: await validateVersion(version),
    cost: await estimateCost(version.suite),
  })).catch((error: unknown) => {
    if (error instanceof InputError)
      error.message += "\ninit wrote the suite. Fix this, then run `benchgate validate` on it.";
    throw error;
  });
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
