import { existsSync } from "node:fs";
import { basename, dirname, join, parse, resolve } from "node:path";
import { glob } from "tinyglobby";
import { textAt } from "../../agents/cli/json-fields.ts";
import { readStream } from "../../agents/saved-stream.ts";
import { fromAtif, isAtif } from "../../agents/trajectory/atif-read.ts";
import { sum } from "../../decide/stats/sums.ts";
import { InputError, placed } from "../../lib/input/errors.ts";
import { isObject, parseJson } from "../../lib/input/json.ts";
import { isFolder, isWithin } from "../../lib/input/paths.ts";
import { MEGABYTE, readText } from "../../lib/input/text.ts";
import { whole } from "../../lib/text/format.ts";
import { otherKindError } from "./other-kinds.ts";
import { SpanExports } from "./spans/exports.ts";
import type { Trace, TraceSource } from "./trace.ts";

const MOST_TRACE_BYTES = 64 * MEGABYTE;
const MOST_TRACES = 20_000;
const MOST_CONTINUATIONS = 100;
const EXPECTED =
  "OTLP JSON with spans of model calls, a Langfuse export as JSON, an ATIF trajectory, or the JSON stream of Claude Code, Codex, Gemini CLI, OpenCode or Copilot CLI";

interface TraceFile {
  path: string;
  /** As the user would write it. */
  file: string;
  /** It was found in a folder, where files of other kinds are to be expected. */
  found: boolean;
}

export interface FoundTraces {
  sources: TraceSource[];
  /** What could not be read. The rest is kept. */
  problems: InputError[];
  /** Files of other kinds in the folders. */
  skipped: string[];
}

/** Reads files and folders once, to learn which conversations they hold. `servers` are the MCP servers' names. */
export async function findTraces(
  paths: readonly string[],
  { servers, ...where }: { cwd: string; out: string; servers: string[] },
): Promise<FoundTraces> {
  const problems: InputError[] = [];
  const exports = new SpanExports(problems);
  const sources: TraceSource[] = [];
  const others: TraceFile[] = [];
  for (const each of await findFiles(paths, where)) {
    try {
      if (exports.add(each.path, each.file)) continue;
      if (readTrace(each, servers)) sources.push({ name: each.file, read: () => readTrace(each, servers)! });
      else others.push(each);
    } catch (error) {
      if (!(error instanceof InputError) || !existsSync(each.path)) throw error;
      problems.push(error);
    }
  }
  const all = sources.concat(exports.conversations());
  if (all.length > 0) return { sources: all, problems, skipped: others.map(({ file }) => file) };
  const [named] = others.slice(0, 100).flatMap(({ path, file }) => otherKindError(path, file, "traces") ?? []);
  const none = `there are no traces of an agent in ${paths.join(", ")}. Expected ${EXPECTED}.`;
  throw problems[0] ?? named ?? new InputError(none);
}

/** A continuation is read with the trajectory that it continues. */
const CONTINUATION = /\.cont-\d+\.json$/;
const GZIP = /\.gz$/i;

/** Nothing in `out` counts: it is about to be replaced. */
async function findFiles(paths: readonly string[], { cwd, out }: { cwd: string; out: string }): Promise<TraceFile[]> {
  const files = new Map<string, TraceFile>();
  for (const given of paths) {
    const path = resolve(cwd, given);
    if (isWithin(out, path))
      throw new InputError("this is in the folder that the report goes to. Choose another --out.", { file: given });
    if (!isFolder(path)) files.set(path, { path, file: given, found: false });
    else {
      const options = { cwd: path, caseSensitiveMatch: false, followSymbolicLinks: false, ignore: ["**/node_modules"] };
      for (const name of (await glob("**/*.{json,jsonl,ndjson}{,.gz}", options)).sort()) {
        files.set(join(path, name), { path: join(path, name), file: join(given, name), found: true });
      }
    }
  }
  if (files.size > MOST_TRACES)
    throw new InputError(
      `there are ${files.size} files, over the limit of ${whole(MOST_TRACES)}. Import a part of them.`,
    );
  const isCovered = (path: string): boolean => {
    const main = path.replace(CONTINUATION, ".json").replace(GZIP, "");
    return main !== path && files.has(main);
  };
  return [...files.values()].filter(({ path }) => !isWithin(out, path) && !isCovered(path));
}

/** Undefined for a file in a folder that is not a trace. */
function readTrace({ path, file, found }: TraceFile, servers: string[]): Trace | undefined {
  if (GZIP.test(path) && existsSync(path))
    throw new InputError("this is a compressed file. Unpack it first.", { file });
  const text = readText(path, { maxBytes: MOST_TRACE_BYTES, shownAs: file });
  let trace: Trace | undefined;
  try {
    trace = readStream(text, servers) ?? readAtif(text, path, file);
  } catch (error) {
    // The parsers are given text, and do not know which file it is from.
    throw placed(error, { file });
  }
  if (!trace && !found) throw otherKindError(path, file, "traces") ?? new InputError(`expected ${EXPECTED}.`, { file });
  if (!trace || trace.trajectory.prompt !== "") return trace;
  // Most streams leave out what the agent was asked.
  const beside = join(dirname(path), `${parse(path).name}.prompt.txt`);
  const prompt = existsSync(beside) ? readText(beside, { maxBytes: MEGABYTE }).trim() : "";
  return { ...trace, trajectory: { ...trace.trajectory, prompt } };
}

function readAtif(text: string, path: string, file: string): Trace | undefined {
  if (!/"schema_version"\s*:\s*"ATIF/.test(text)) return undefined;
  const parts = [parseJson(text, { file })];
  if (!isAtif(parts[0])) return undefined;
  for (let next; (next = textAt(parts.at(-1), "continued_trajectory_ref")) !== undefined;) {
    if (parts.length > MOST_CONTINUATIONS) {
      throw new InputError(
        `this trajectory has a cycle of continuations, or is split over more than ${MOST_CONTINUATIONS} files.`,
        { file },
      );
    }
    // Only a file in the same folder: a trace must not make benchgate read, and send to a judge, any file that it names.
    // Traces that are gathered into one folder get new names, and still refer to the old ones.
    const renamed = `${parse(path).name}.cont-${parts.length}.json`;
    const name = existsSync(join(dirname(path), renamed)) ? renamed : basename(next);
    const shownAs = join(dirname(file), name);
    parts.push(
      parseJson(readText(join(dirname(path), name), { maxBytes: MOST_TRACE_BYTES, shownAs }), { file: shownAs }),
    );
  }
  return { trajectory: fromAtif(parts[0], ...parts.slice(1)), ending: "finished", seconds: spanOf(parts) };
}

/** From the first step to the last, where they have times, less the waits for the user. */
function spanOf(parts: readonly unknown[]): number | null {
  const steps = parts
    .flatMap((part): unknown[] => (isObject(part) && Array.isArray(part["steps"]) ? part["steps"] : []))
    .map((step) => ({ source: textAt(step, "source"), time: Date.parse(textAt(step, "timestamp") ?? "") }))
    .filter(({ time }) => Number.isFinite(time))
    .sort((a, b) => a.time - b.time);
  const gaps = steps.slice(1).flatMap(({ source, time }, at) => (source === "user" ? [] : time - steps[at]!.time));
  return gaps.length === 0 ? null : sum(gaps) / 1000;
}
