import { readdirSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { parseDocument } from "yaml";
import { isObject } from "../../lib/input/json.ts";
import { MEGABYTE } from "../../lib/input/text.ts";
import { findInside, readInside } from "../../lib/process/confined.ts";

export const LARGEST_SKILL = MEGABYTE;
const LONGEST_FRONT_MATTER = 64_000;

/** What an agent needs of a skill before it offers it to the model. */
export interface SkillRules {
  /** Keys of the front matter. */
  required: ("name" | "description")[];
  /** A byte order mark hides the front matter from it. */
  tripsOnBom?: boolean;
}

export interface ProbedSkill {
  dir: string;
  /** Its folder's name. A skill at the repository's root has no folder of its own, and goes by its front matter. */
  name: string;
  /** What its front matter calls it, and so some agents. */
  declaredName?: string;
  description?: string;
  /** Why the agent would not find it, as a sentence. */
  problem?: string;
}

export function readSkill(source: string, dir: string, rules: SkillRules): ProbedSkill {
  const path = relative(source, dir) || ".";
  const { cause, ...found } = inspect(source, path, rules);
  const name = path === "." ? (/^\w[\w.-]{0,63}$/.exec(found.declaredName ?? "")?.[0] ?? "skill") : basename(path);
  return { dir, name, ...found, problem: cause && `The skill \`${name}\` cannot be discovered: ${cause}` };
}

function inspect(source: string, path: string, rules: SkillRules): Partial<ProbedSkill> & { cause?: string } {
  const refuse = (cause: string): { cause: string } => ({ cause });
  const folder = findInside(source, path);
  if ("problem" in folder) return refuse(`\`${path}\` ${folder.problem}.`);
  const lenient = rules.required.length === 0;
  if (!folder.stats.isDirectory()) return lenient ? {} : refuse(`\`${path}\` is a file. Name the skill's folder.`);

  // The listing tells letter case apart even where the file system does not.
  const names = readdirSync(join(source, folder.path));
  if (!names.includes("SKILL.md")) {
    const near = names.find((name) => /^skills?\.(md|markdown|txt)/i.test(name));
    if (near) return refuse(`its file is named \`${near}\`, and must be \`SKILL.md\`.`);
    return lenient ? {} : refuse(`\`${path}\` has no SKILL.md. Each entry of \`skills\` is one skill's own folder.`);
  }
  const shown = `\`${join(path, "SKILL.md")}\``;
  const file = readInside(source, join(path, "SKILL.md"), LARGEST_SKILL);
  if ("problem" in file) return refuse(`${shown} ${file.problem}.`);
  const text = file.bytes.toString();
  if (rules.tripsOnBom && text.startsWith("\uFEFF")) {
    return refuse(`${shown} starts with a byte order mark, which this agent cannot read. Save it without one.`);
  }
  if (text.slice(0, 8).includes("\0")) return refuse(`${shown} is not UTF-8. Save it as UTF-8.`);

  const lines = text
    .replace(/^\uFEFF/, "")
    .slice(0, LONGEST_FRONT_MATTER)
    .split(/\r?\n/);
  const isFence = (line = ""): boolean => line.trimEnd() === "---";
  if (!isFence(lines[0])) return lenient ? {} : refuse(`${shown} must start with front matter between two --- lines.`);
  const end = lines.findIndex((line, index) => index > 0 && isFence(line));
  if (end < 0) return refuse(`the front matter of ${shown} has no closing --- line.`);
  const fields = parseFrontMatter(lines.slice(1, end));
  if (typeof fields === "string") return refuse(`the front matter of ${shown} is not valid YAML (${fields}).`);
  const field = (key: string): string | undefined =>
    (typeof fields[key] === "string" && fields[key].trim()) || undefined;
  const missing = rules.required.find((key) => field(key) === undefined);
  if (missing) return refuse(`the front matter of ${shown} has no \`${missing}\`.`);
  return { declaredName: field("name"), description: field("description") };
}

/** The fields, or what is wrong with them. */
function parseFrontMatter(lines: string[]): Record<string, unknown> | string {
  const parse = (text: string[]): ReturnType<typeof parseDocument> =>
    parseDocument(text.join("\n"), { schema: "failsafe", uniqueKeys: false });
  let document = parse(lines);
  const [error] = document.errors;
  if (error) {
    // Every agent forgives a colon in a plain value: `description: Use when: paging`.
    const quote = (_: string, key: string, value: string): string =>
      value.includes(": ") ? key + JSON.stringify(value) : key + value;
    document = parse(lines.map((line) => line.replace(/^([\w-]+: +)([^\s"'].*)$/, quote)));
    const line = (error.linePos?.[0].line ?? 0) + 1;
    if (document.errors.length > 0) return `line ${line}: ${error.message.replace(/ at line \d.*/s, "")}`;
  }
  try {
    const fields: unknown = document.toJS();
    return isObject(fields) ? fields : {};
  } catch {
    return "an alias is unknown or used too often";
  }
}
