import { YAMLException, load } from "js-yaml";
import { isObject } from "../../lib/input/json.ts";

const LONGEST_FRONT_MATTER = 64_000;

/** How strictly an agent reads a skill's YAML. */
export interface YamlRules {
  /** Where the YAML is invalid, it reads the values that match as text and tries again. */
  forgives: RegExp;
  /** The keys that may not appear twice. */
  uniqueKeys: "all" | string[];
  allowsTabs?: boolean;
}

/** The lines between the two --- lines that a text starts with. */
export function frontMatterOf(text: string): string[] | "missing" | "unclosed" {
  const lines = text.slice(0, LONGEST_FRONT_MATTER).split(/\r?\n/);
  const isFence = (line = ""): boolean => line.trimEnd() === "---";
  if (!isFence(lines[0])) return "missing";
  const end = lines.findIndex((line, index) => index > 0 && isFence(line));
  return end < 0 ? "unclosed" : lines.slice(1, end);
}

/** The fields, or what is wrong with them. */
export function parseFields(
  lines: string[],
  { forgives, uniqueKeys, allowsTabs }: YamlRules,
): Record<string, unknown> | string {
  const parse = (text: string[]): Record<string, unknown> | string => {
    try {
      const fields = load(text.map((line) => (allowsTabs ? line.replace(/^\t/, "  ") : line)).join("\n"), {
        json: uniqueKeys !== "all",
      });
      return isObject(fields) ? fields : {};
    } catch (error) {
      if (!(error instanceof YAMLException)) return "it is nested too deeply";
      return `line ${Math.min((error.mark?.line ?? 0) + 1, lines.length) + 1}: ${error.reason}`;
    }
  };
  for (const key of uniqueKeys === "all" ? [] : uniqueKeys) {
    const [, second] = lines.flatMap((line, index) => (line.startsWith(`${key}:`) ? [index] : []));
    if (second !== undefined) return `line ${second + 2}: duplicated mapping key`;
  }
  const fields = parse(lines);
  if (typeof fields !== "string") return fields;
  const quote = (_: string, key: string, value: string): string =>
    key + (forgives.test(value) ? JSON.stringify(value) : value);
  return parse(lines.map((line) => line.replace(/^(\s*[\w-]+: +)([^\s"'].*)$/, quote)));
}

/** For an agent that needs no valid YAML: a key at the start of a line will do. */
export function looseFields(lines: string[]): Record<string, unknown> {
  const parsed = parseFields(lines, { forgives: /^[^>|]/, uniqueKeys: [] });
  const fields = typeof parsed === "string" ? {} : parsed;
  const valueOf = (key: string): string | undefined => {
    if (typeof fields[key] === "string") return fields[key];
    const start = new RegExp(`^\\s*${key}\\s*:`, "i");
    return lines.find((line) => start.test(line))?.replace(start, "");
  };
  return { name: valueOf("name"), description: valueOf("description") };
}
