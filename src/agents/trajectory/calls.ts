import type { Trajectory, ToolCall } from "./model.ts";

/** Null where the agent does not tell its steps. */
export function callsOf({ events }: Trajectory): ToolCall[] | null {
  return events?.filter((event) => event.kind === "call") ?? null;
}

/** Whether a tool has this name, in any letter case. `*` stands for any text: `acme.*`. */
export function isTool(glob: string, tool: string): boolean {
  const [first = "", ...parts] = glob.toLowerCase().split("*");
  const name = tool.toLowerCase();
  const last = parts.pop();
  if (last === undefined) return name === first;
  let at = first.length;
  for (const part of parts) {
    const found = name.indexOf(part, at);
    if (found < 0) return false;
    at = found + part.length;
  }
  return name.startsWith(first) && name.slice(at).endsWith(last);
}

export function writesFiles(tool: string): boolean {
  return tool === "write" || tool === "edit";
}

/** The first of these fields that a call's input has as text. An input that is text stands for any field. */
export function inputText({ input }: Pick<ToolCall, "input">, ...fields: string[]): string | undefined {
  const values = typeof input === "object" && input ? fields.map((field) => Reflect.get(input, field)) : [input];
  return values.find((value) => typeof value === "string");
}

/** The skill that a call loaded. Agents without a tool for skills read the skill's file. */
export function skillOf(call: ToolCall): string | undefined {
  if (call.error !== undefined || call.refused) return undefined;
  if (call.tool === "skill") return inputText(call, "name", "skill");
  if (call.tool !== "read" && call.tool !== "bash") return undefined;
  const text = inputText(call, "path", "command") ?? "";
  if (call.tool === "bash" && !/\b(cat|sed|head|tail|less|more|nl|bat|awk|rg|grep)\s/.test(text)) return undefined;
  return /([^\s/"']{1,128})\/SKILL\.md\b/.exec(text)?.[1];
}

const PRINTED_NAME = /^---\r?\n(?:[\w ].*\r?\n){0,8}?name: *["']?([\w-]{1,64})/gm;

/** A shell command may also print several skills, name them by a glob, or fail after it has printed one. */
export function skillsOf(call: ToolCall): string[] {
  const isReading = call.tool === "bash" && inputText(call, "command")?.includes("SKILL.md");
  const printed = isReading ? [...(call.output ?? call.error ?? "").matchAll(PRINTED_NAME)] : [];
  return [call.skill ?? [], printed.map(([, name]) => name!)].flat();
}
