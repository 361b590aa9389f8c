import { existsSync } from "node:fs";
import { basename, join, posix } from "node:path";
import * as z from "zod";
import { readSkill } from "../../agents/probe/skill.ts";
import { git } from "../../git/git.ts";
import { InputError, messageOf } from "../../lib/input/errors.ts";
import { parseJson } from "../../lib/input/json.ts";
import { MEGABYTE, readText } from "../../lib/input/text.ts";
import { type PackageServer, type Reader, type Server, findServers } from "./mcp-servers.ts";

/** What a repository offers to agents. Paths start at its root. */
export interface RepositoryScan {
  skills: FoundSkill[];
  instructions?: { path: string; text: string };
  servers: Server[];
  package?: Package;
  /** What was passed over, and why. */
  notes: string[];
}

export interface FoundSkill {
  path: string;
  name: string;
  description: string;
  body: string;
}

export interface Package {
  /** For people and agents to run. */
  commands: string[];
  server?: PackageServer;
  /** Installs its dependencies and builds it. */
  build?: string;
}

export async function scanRepository(root: string): Promise<RepositoryScan> {
  // A source holds no file that git ignores, so a suite must name none.
  const listed = (await git(root).raw("ls-files", "-z", "--cached", "--others", "--exclude-standard")).split("\0");
  const files = new Set(listed.filter((path) => !NOT_THE_PRODUCT.test(path)).sort());
  const notes: string[] = [];
  const read: Reader = (path, parse) => {
    if (!files.has(path) || !existsSync(join(root, path))) return undefined;
    try {
      return parse(readText(join(root, path), { maxBytes: MEGABYTE }).replaceAll("\r\n", "\n"));
    } catch (error) {
      const cause = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
      const problem = error instanceof InputError ? error.problem : cause.replaceAll(/\s+/g, " ");
      notes.push(`Passed over ${path}: ${problem}`);
      return undefined;
    }
  };

  const skills = [...files]
    .filter((path) => basename(path) === "SKILL.md")
    .flatMap((path) => read(path, (text) => skillOf(root, posix.dirname(path), text)) ?? []);
  const [instructions] = INSTRUCTIONS.flatMap((path) => read(path, (text) => ({ path, text })) ?? []);
  const pack = read("package.json", (text) => packageOf(text, files));
  return {
    // Repositories often keep a copy of one skill for each agent.
    skills: [...new Map(skills.map((skill) => [skill.name, skill])).values()],
    instructions,
    servers: findServers(read, files, pack?.server),
    package: pack,
    notes,
  };
}

const INSTRUCTIONS = ["AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md"];
const NOT_THE_PRODUCT = /(^|\/)(node_modules|\.benchgate|\.git|fixtures|__fixtures__|testdata)\//;

function skillOf(root: string, path: string, text: string): FoundSkill {
  const { name, description = name, problem } = readSkill(root, join(root, path), { required: ["description"] });
  if (problem) throw new InputError(problem);
  return { path, name, description, body: text.replace(/^---.*?\n---/s, "") };
}

const namesSchema = z.record(z.string(), z.string()).default({});
const packageSchema = z.object({
  name: z.string().default("package"),
  bin: z.union([z.string(), namesSchema]).default({}),
  scripts: namesSchema,
  dependencies: namesSchema,
});

const INSTALLS = {
  "package-lock.json": "npm ci",
  "pnpm-lock.yaml": "npx --yes pnpm install --frozen-lockfile",
  "yarn.lock": "npx --yes corepack yarn install",
};

function packageOf(text: string, files: Set<string>): Package {
  const { name, bin, scripts, dependencies } = packageSchema.parse(parseJson(text, { file: "package.json" }));
  const install = Object.entries(INSTALLS).find(([lock]) => files.has(lock))?.[1] ?? "npm install";
  const build = scripts["build"] ? `${install} && npm run build` : undefined;
  const programs = Object.entries(typeof bin === "string" ? { [basename(name)]: bin } : bin);
  const servesMcp = "@modelcontextprotocol/sdk" in dependencies || "fastmcp" in dependencies;
  const server = servesMcp ? (programs.find(([command]) => command.includes("mcp")) ?? programs[0]) : undefined;
  return {
    commands: programs.filter((each) => each !== server).map(([command]) => command),
    server: server && { name: server[0], file: server[1] },
    build: build ?? (Object.keys(dependencies).length > 0 ? install : undefined),
  };
}
