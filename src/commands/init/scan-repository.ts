import { existsSync } from "node:fs";
import { basename, join, posix } from "node:path";
import * as z from "zod";
import { type Plugin, readPlugin } from "../../agents/probe/plugin.ts";
import { readSkill } from "../../agents/probe/skill.ts";
import { git } from "../../git/git.ts";
import { InputError, messageOf } from "../../lib/input/errors.ts";
import { isWithin } from "../../lib/input/paths.ts";
import { MEGABYTE, readText } from "../../lib/input/text.ts";
import { pluginFolders } from "../../suite/folders.ts";
import { Tree } from "../../suite/tree.ts";
import { type EvalFile, findEvalFiles } from "./eval-files.ts";
import { type Reader, type Server, configuredServers } from "./mcp-servers.ts";
import { type Package, findPackages } from "./packages.ts";

/** What a repository offers to agents. Paths start at its root. */
export interface RepositoryScan {
  tree: Tree;
  skills: FoundSkill[];
  plugins: Plugin[];
  evals: EvalFile[];
  /** Eval files that have no case yet. */
  emptyEvals: string[];
  instructions?: { path: string; text: string };
  servers: Server[];
  package?: Package;
  /** What was skipped, and why. */
  notes: string[];
}

export interface FoundSkill {
  path: string;
  name: string;
  description: string;
  body: string;
  /** Only a person can load it: `disable-model-invocation`. */
  manual: boolean;
}

export async function scanRepository(root: string): Promise<RepositoryScan> {
  // A source contains no file that git ignores, so a suite must name none.
  const listed = (await git(root).raw("ls-files", "-z", "--cached", "--others", "--exclude-standard"))
    .split("\0")
    .filter((path) => path !== "" && existsSync(join(root, path)))
    .sort();
  const tree = new Tree({ dir: root, files: new Map(listed.map((path) => [path, path])) }, ".");
  const files = new Set(listed.filter((path) => !NOT_THE_PRODUCT.test(path)));
  const notes: string[] = [];
  const read: Reader = (path, parse) => {
    if (!files.has(path)) return undefined;
    try {
      return parse(readText(join(root, path), { maxBytes: MEGABYTE }).replaceAll("\r\n", "\n"));
    } catch (error) {
      const cause = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
      const problem = error instanceof InputError ? error.problem : cause.replaceAll(/\s+/g, " ");
      notes.push(`Skipped ${path}: ${problem}`);
      return undefined;
    }
  };

  const folders = [...files].filter((path) => basename(path) === "SKILL.md").map((file) => posix.dirname(file));
  const isExample = (path: string): boolean =>
    /(^|\/)evals\//.test(path) || folders.some((folder) => folder !== "." && isWithin(folder, posix.dirname(path)));
  const skills = folders
    .filter((folder) => !isExample(folder))
    .flatMap((folder) => read(posix.join(folder, "SKILL.md"), (text) => skillOf(root, folder, text)) ?? []);
  const plugins = pluginFolders(tree)
    .filter((folder) => !NOT_THE_PRODUCT.test(`${folder}/`) && !isExample(folder))
    .map((folder) => readPlugin(root, folder));
  notes.push(
    ...plugins.flatMap(({ path, problems }) => problems.slice(0, 1).map((problem) => `Skipped ${path}: ${problem}`)),
  );
  const [instructions] = INSTRUCTIONS.flatMap((path) => read(path, (text) => ({ path, text })) ?? []);
  const packages = findPackages(read, files);
  const configured = configuredServers(read, files);
  // A configuration that starts this repository's code knows the arguments that it needs.
  const commands = JSON.stringify(configured.filter(({ local }) => local).map(({ spec }) => spec));
  const isConfigured = ({ from }: Server): boolean =>
    from.includes("/") ? commands.includes(`}/${posix.dirname(from)}`) : commands !== "[]";
  const servers = [
    ...configured.map((server) =>
      server.local
        ? { ...server, build: packages.servers.filter(isConfigured).flatMap(({ build = [] }) => build) }
        : server,
    ),
    ...packages.servers.filter(
      (server) => !isConfigured(server) && !skills.some(({ path }) => path !== "." && isWithin(path, server.from)),
    ),
  ];
  const evals = await findEvalFiles(tree, [...files], folders.filter(isExample), notes);
  return {
    tree,
    skills,
    plugins: plugins.filter(({ problems }) => problems.length === 0),
    evals: evals.filter(({ ids }) => ids.length > 0),
    emptyEvals: evals.filter(({ ids }) => ids.length === 0).map(({ path }) => path),
    instructions,
    servers,
    package: packages.root,
    notes,
  };
}

const INSTRUCTIONS = ["AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md"];
const NOT_THE_PRODUCT = /(^|\/)(node_modules|\.benchgate|\.git|fixtures|__fixtures__|testdata)\//;

function skillOf(root: string, path: string, text: string): FoundSkill {
  const { name, description = name, problem } = readSkill(root, join(root, path), { required: [] });
  if (problem) throw new InputError(problem);
  const [frontMatter = ""] = /^---.*?\n---/s.exec(text) ?? [];
  const manual = /^disable-model-invocation:\s*["']?(true|yes|on|1)\b/im.test(frontMatter);
  return { path, name, description, body: text.slice(frontMatter.length), manual };
}
