import { stripVTControlCharacters } from "node:util";
import { stringify } from "safe-stable-stringify";
import { clip } from "../../lib/text/cut.ts";
import { inputText, writesFiles } from "./calls.ts";
import type { Friction, ToolCall, Trajectory } from "./model.ts";

const LONGEST_MESSAGE = 120;

/** The steps where the agent met resistance, each once. */
export function frictionOf({ events }: Trajectory): Friction[] {
  const frictions: Friction[] = [];
  const results = new Map<string, string>();
  for (const [event, call] of (events ?? []).entries()) {
    if (call.kind !== "call") continue;
    const key = call.input == null ? undefined : stringify([call.tool, call.input]);
    const result = call.error ?? call.output ?? "";
    // Running the tests again after an edit, or asking again and learning something new, is work and no repeat.
    const repeated = key !== undefined && results.get(key) === result;
    const add = (kind: Friction["kind"], message: string): number =>
      frictions.push({ kind, event, tool: labelOf(call), message });

    if (call.refused) add("refused", gistOf(call.error ?? "not allowed"));
    else if (call.error !== undefined) add("failed", gistOf(call.error));
    else if (repeated) add("repeat", "the same call again");

    if (writesFiles(call.tool) && call.error === undefined) results.clear();
    if (key !== undefined) results.set(key, result);
  }
  return frictions;
}

/** `cd app && ACME=1 ./bin/acme login --user x` is `acme login`. */
function labelOf(call: ToolCall): string {
  const command = call.tool === "bash" ? inputText(call, "command") : undefined;
  const [program, ...words] =
    command
      ?.slice(0, 2000)
      .split(/&&|[;|\n]/)
      .map((part) => part.split(/\s+/).filter((word) => word !== "" && !/^\w+=/.test(word)))
      .find(([first]) => first !== undefined && !/^(cd|set|export|source|\.|#.*)$/.test(first)) ?? [];
  if (program === undefined) return call.tool;
  const end = words.findIndex((word) => !/^[a-z][a-z:-]*$/.test(word));
  const subcommand = words.slice(0, Math.min(end < 0 ? words.length : end, words[0] === "run" ? 2 : 1));
  return [program.split("/").at(-1), ...subcommand].join(" ").slice(0, LONGEST_MESSAGE);
}

const TELLING = /error|fail|unknown|unrecognized|invalid|not found|no such|cannot|denied|missing|required|expected/i;
const EXIT_LINE = /^(process )?exit(ed with)?( code| status)?:? \d+$/i;

/** The line that names the trouble, less what differs between trials: temporary folders, ids and times. */
function gistOf(error: string): string {
  const lines = stripVTControlCharacters(error)
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
  const said = lines.filter((line) => !EXIT_LINE.test(line));
  const gist = (said.find((line) => TELLING.test(line)) ?? said[0] ?? lines[0] ?? "failed")
    .slice(0, 1000)
    .replaceAll(/(?<![\w:/.])(\/[\w.@+-]+){2,}\//g, "…/")
    .replaceAll(/\d{4}-\d\d-\d\d[T ][\d:.]+Z?|\b(?=[a-f-]*\d)[\da-f][\da-f-]{11,}\b|\b\d{5,}\b/g, "…")
    .replaceAll(/\b\d+(\.\d+)? ?(ms|s)\b/g, "… $2")
    .replaceAll(/\s+/g, " ");
  return clip(gist, LONGEST_MESSAGE);
}
