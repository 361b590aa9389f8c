import { inputText } from "./calls.ts";
import type { ToolCall } from "./model.ts";

const MOST_PER_CALL = 100;
const READER = /\b(cat|sed(?! +-\w*i)|head|tail|less|more|nl|bat|awk|rg|grep)\s/;

/** The skills that a call loaded. Agents without a tool for skills read the skill's file. */
export function skillsLoadedBy(call: ToolCall): string[] | undefined {
  const names = call.refused ? [] : namesIn(call);
  return names.length > 0 ? [...new Set(names)].slice(0, MOST_PER_CALL) : undefined;
}

function namesIn(call: ToolCall): string[] {
  if (call.tool === "bash") return readByCommand(call);
  if (call.error !== undefined) return [];
  if (call.tool === "skill") return [inputText(call, "name", "skill") ?? []].flat();
  return call.tool === "read" ? foldersIn(inputText(call, "path") ?? "") : [];
}

/** A command has one exit code for all its parts, so its output tells which of its reads took place. */
function readByCommand(call: ToolCall): string[] {
  const command = inputText(call, "command") ?? "";
  if (!command.includes("SKILL.md") || !READER.test(command)) return [];
  const output = call.output ?? call.error ?? "";
  const printed = [...output.matchAll(/^---\r?\n(?:[\w -].*\r?\n){0,30}?name: *["']?([\w.:-]+)/gm)].map(
    ([, name]) => name!,
  );
  const unreadable = output.match(/^.*(No such file or directory|Permission denied).*$/gm)?.flatMap(foldersIn) ?? [];
  // Where a command failed, what comes after `&&` may never have run.
  const ran = call.error === undefined || printed.length > 0 ? command : command.split("&&")[0]!;
  const reads = ran.split(/[;|&\n]/).filter((part) => READER.test(part));
  const folders = reads.flatMap((part) => foldersIn(part.replaceAll(/>\s*\S+/g, "")));
  const named = folders.filter((name) => !/[*?$]/.test(name) && name !== ".");
  // After a `cd`, or with a wildcard or a loop, the command does not name the folder.
  const found = named.length > 0 && named.length === folders.length ? named : [...named, ...printed];
  return found.filter((name) => !unreadable.includes(name));
}

function foldersIn(text: string): string[] {
  const folders = [...text.matchAll(/([^\s/"']{1,128})["']?\/SKILL\.md\b/g)].map(([, folder]) => folder!);
  return folders.flatMap((folder) => /^\{(.*)\}$/.exec(folder)?.[1]?.split(",") ?? folder);
}
