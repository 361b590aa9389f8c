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
