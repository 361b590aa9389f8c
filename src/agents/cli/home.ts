import { dirname, join, relative } from "node:path";
import { MEGABYTE } from "../../lib/input/text.ts";
import type { Environment } from "../../lib/process/environment.ts";
import { stderrTail } from "../failure-messages.ts";
import { importedFiles, withImportsAt } from "../probe/imports.ts";
import type { ProbedSkill } from "../probe/skill.ts";
import type { Adapter } from "./adapter.ts";
import { parseLine } from "./json-fields.ts";
import type { StreamState } from "./stream-state.ts";

const LARGEST_LOG = 32 * MEGABYTE;
const MOST_LOGS = 20;
/** Beside the instructions: the files that they import, at their paths in the source. */
const IMPORTS = "imports";

export interface HomeContents {
  adapter: Adapter;
  options: { source: string };
  instructions?: string;
  skills: ProbedSkill[];
  /** Files outside the skills that they refer to, each with its path from HOME. */
  shared: [from: string, to: string][];
}

/** Fills the fresh HOME, so that the workspace's diff is the agent's alone. Returns an error message, or "". */
export async function populateHome(
  { adapter, options: { source }, instructions, skills, shared }: HomeContents,
  environment: Environment,
  files: Record<string, string>,
): Promise<string> {
  const place = (path: string): string => join(environment.paths.home, path);
  for (const [path, text] of Object.entries(files)) await environment.writeFile("home", path, text);
  const copies = skills.flatMap(({ dir, name }) => [environment.pathOf(dir), place(join(adapter.skills.dir, name))]);
  copies.push(...shared.flatMap(([from, to]) => [environment.pathOf(from), place(to)]));
  if (instructions !== undefined) {
    const [from, to] = [relative(source, instructions), adapter.instructionsFile];
    const imported = adapter.readsImports ? importedFiles(source, from) : [];
    if (imported.length === 0) copies.push(environment.pathOf(instructions), place(to));
    else
      await environment.writeFile(
        "home",
        to,
        withImportsAt(source, from, (path) => `./${IMPORTS}/${path}`),
      );
    for (const path of imported)
      copies.push(environment.pathOf(join(source, path)), place(join(dirname(to), IMPORTS, path)));
  }
  if (copies.length === 0) return "";
  // Links in a skill are followed inside the sandbox, where they reach only what the agent could.
  const script = 'while [ $# -gt 0 ]; do mkdir -p "${2%/*}" && cp -RL "$1" "$2" || exit; shift 2; done';
  const { exitCode, stderr } = await environment.exec(["sh", "-c", script, "sh", ...copies], { timeoutMs: 60_000 });
  return exitCode === 0 ? "" : `The skills and instructions could not be copied: ${stderrTail(stderr)}`;
}

/** Adds what a CLI wrote only to its own session logs. `linesRead` keeps an earlier turn's entries out. */
export async function readLogs(
  { log }: Adapter,
  environment: Environment,
  stream: StreamState,
  linesRead: Map<string, number>,
): Promise<void> {
  if (!log) return;
  const read = log.reader(stream);
  const paths = await environment.glob("home", log.glob);
  for (const path of paths.toSorted().slice(0, MOST_LOGS)) {
    const file = environment.readFile("home", path, LARGEST_LOG);
    if (!("bytes" in file)) continue;
    const lines = file.bytes.toString().trimEnd().split("\n");
    for (const line of lines.slice(linesRead.get(path))) read(parseLine(line));
    linesRead.set(path, lines.length);
  }
}
