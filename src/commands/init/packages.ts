import { basename, posix } from "node:path";
import picomatch from "picomatch";
import { quote } from "shlex";
import { parse as parseToml } from "smol-toml";
import * as z from "zod";
import { known } from "../../lib/collections.ts";
import { parseJson } from "../../lib/input/json.ts";
import { type Reader, type Server, inSource, serverName } from "./mcp-servers.ts";

/** The npm package at the repository's root. */
export interface Package {
  /** For people and agents to run. */
  commands: string[];
  /** Installs its dependencies and builds it. */
  build: string[];
}

const NOT_SHIPPED = /(^|\/)(examples?|samples?|templates?|tests?|e2e|evals?|vendor|third_party)\//;

/** The root's package, and the MCP servers that npm, Python and Go packages anywhere in the repository build. */
export function findPackages(read: Reader, files: Set<string>): { root?: Package; servers: Server[] } {
  const root = read("package.json", (text) => npmPackageOf(text, "package.json"));
  const build = root ? npmBuild(root, ".", files) : [];
  const isWorkspace = picomatch(
    [...(root?.workspaces ?? []), ...(files.has("pnpm-workspace.yaml") ? ["**"] : [])]
      .filter((glob) => !glob.startsWith("!"))
      .map((glob) => posix.join(glob, ".")),
  );
  const npmServer = (text: string, from: string): Found | undefined => {
    const [pack, dir] = [npmPackageOf(text, from), posix.dirname(from)];
    if (!pack.server) return undefined;
    const [name, file] = pack.server;
    const own = root?.scripts["build"] || !pack.scripts["build"] ? [] : [`npm run build --prefix ${quote(dir)}`];
    const steps =
      dir !== "." && isWorkspace(dir) ? [installOf(".", files), ...build, ...own] : npmBuild(pack, dir, files);
    return { name, command: "node", args: [inSource(posix.join(dir, file))], build: steps };
  };
  const readers = new Map<string, (text: string, from: string) => Found | undefined>([
    ["package.json", npmServer],
    ["pyproject.toml", pythonServer],
    ["go.mod", (text, from) => goServer(text, posix.dirname(from), read, files)],
  ]);
  const servers = [...files].flatMap((from): Server[] => {
    const reader = readers.get(basename(from));
    const isReadable = reader && !NOT_SHIPPED.test(from) && (root || from !== "package.json");
    const found = isReadable ? read(from, (text) => reader(text, from)) : undefined;
    if (!found) return [];
    const { name, command, args } = found;
    return [{ name: serverName(name), from, spec: { command, args, env: {} }, local: true, build: found.build }];
  });
  return { root: root && { commands: root.commands, build }, servers };
}

interface Found {
  name: string;
  command: string;
  args: string[];
  build: string[];
}

const namesSchema = z.record(z.string(), z.string()).default({});
const globsSchema = z.array(z.string()).default([]);
const npmSchema = z.object({
  name: z.string().default("package"),
  bin: z.union([z.string(), namesSchema]).default({}),
  scripts: namesSchema,
  dependencies: namesSchema,
  workspaces: z
    .union([globsSchema, z.object({ packages: globsSchema }).transform(({ packages }) => packages)])
    .default([]),
});

type NpmPackage = z.output<typeof npmSchema> & { commands: string[]; server?: [name: string, file: string] };

function npmPackageOf(text: string, file: string): NpmPackage {
  const pack = npmSchema.parse(parseJson(text, { file }));
  const programs = Object.entries(typeof pack.bin === "string" ? { [basename(pack.name)]: pack.bin } : pack.bin);
  const servesMcp = ["@modelcontextprotocol/sdk", "@modelcontextprotocol/server", "fastmcp"].some(
    (name) => name in pack.dependencies,
  );
  const server = servesMcp ? (programs.find(([command]) => command.includes("mcp")) ?? programs[0]) : undefined;
  return { ...pack, server, commands: programs.filter((each) => each !== server).map(([command]) => command) };
}

const INSTALLS = {
  "package-lock.json": "npm ci",
  "pnpm-lock.yaml": "npx --yes pnpm install --frozen-lockfile",
  "yarn.lock": "npx --yes corepack yarn install",
};

function installOf(dir: string, files: Set<string>): string {
  return Object.entries(INSTALLS).find(([lock]) => files.has(posix.join(dir, lock)))?.[1] ?? "npm install";
}

function npmBuild({ scripts, dependencies }: NpmPackage, dir: string, files: Set<string>): string[] {
  if (!scripts["build"] && Object.keys(dependencies).length === 0) return [];
  return within(dir, known([installOf(dir, files), scripts["build"] && "npm run build"]));
}

const pythonSchema = z.object({
  project: z.object({ dependencies: globsSchema, scripts: namesSchema }).prefault({}),
  tool: z
    .object({
      poetry: z
        .object({ dependencies: z.record(z.string(), z.unknown()).default({}), scripts: namesSchema.catch({}) })
        .prefault({}),
    })
    .prefault({}),
});

function pythonServer(text: string, from: string): Found | undefined {
  const { project, tool } = pythonSchema.parse(parseToml(text));
  const dependencies = [...project.dependencies, ...Object.keys(tool.poetry.dependencies)];
  const name = likeliest(Object.keys({ ...project.scripts, ...tool.poetry.scripts }));
  if (name === undefined || !dependencies.some((each) => /^(fast)?mcp(?![\w.-])/i.test(each))) return undefined;
  const dir = posix.dirname(from);
  const build = within(dir, ["python3 -m venv .venv", ".venv/bin/pip install --quiet ."]);
  return { name, command: inSource(posix.join(dir, ".venv/bin", name)), args: [], build };
}

const GO_LIBRARY = /github\.com\/(modelcontextprotocol\/go-sdk|mark3labs\/mcp-go|metoro-io\/mcp-golang) v\S+$/m;

function goServer(text: string, dir: string, read: Reader, files: Set<string>): Found | undefined {
  if (!GO_LIBRARY.test(text)) return undefined;
  const programs = [...files]
    .map((file) => posix.relative(dir, file))
    .filter((file) => /^(cmd\/([^/]+\/)?)?main\.go$/.test(file));
  const main = likeliest(programs);
  if (main === undefined) return undefined;
  const folder = posix.dirname(main);
  const module = /^module\s+"?([^\s"]+?)(?:\/v\d+)?"?$/m.exec(text)?.[1] ?? "server";
  const name = serverName(basename(folder.startsWith("cmd/") ? folder : module));
  // A server with several transports usually has a subcommand for each.
  const args = read(posix.join(dir, main), (source) => (/\bUse:\s*"stdio"/.test(source) ? ["stdio"] : [])) ?? [];
  const build = within(dir, [`go build -o .bin/${name} ${quote(folder === "." ? "." : `./${folder}`)}`]);
  return { name, command: inSource(posix.join(dir, ".bin", name)), args, build };
}

function likeliest(programs: string[]): string | undefined {
  return [/mcp.*server|server.*mcp/, /mcp|server/, /./].flatMap((sign) =>
    programs.filter((name) => sign.test(name)),
  )[0];
}

function within(dir: string, steps: string[]): string[] {
  return dir === "." ? steps : [`(cd ${quote(dir)} && ${steps.join(" && ")})`];
}
