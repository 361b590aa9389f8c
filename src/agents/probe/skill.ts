import { isUtf8 } from "node:buffer";
import { readdirSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { isObject } from "../../lib/input/json.ts";
import { MEGABYTE } from "../../lib/input/text.ts";
import { findInside, readInside } from "../../lib/process/confined.ts";
import { type YamlRules, frontMatterOf, looseFields, parseFields } from "./front-matter.ts";

export const LARGEST_SKILL = MEGABYTE;

/** What an agent needs of a skill before it offers it to the model. Where that is in doubt, the trials decide. */
export interface SkillRules {
  /** Keys of the front matter. */
  required: ("name" | "description")[];
  /** It needs a folder with a SKILL.md, even though it requires no key. */
  needsSkillFile?: boolean;
  /** It needs front matter, even though it requires no key. */
  needsFrontMatter?: boolean;
  /** It reads no other encoding, and no byte order mark. */
  plainUtf8?: boolean;
  /** Without these, it copes with any YAML. */
  yaml?: YamlRules;
  longestName?: number;
  longestDescription?: number;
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

type Inspected = Pick<ProbedSkill, "declaredName" | "description"> & { cause?: string };

function inspect(source: string, path: string, rules: SkillRules): Inspected {
  const folder = findInside(source, path);
  if ("problem" in folder) return refuse(`\`${path}\` ${folder.problem}.`);
  const lenient = rules.required.length === 0 && !rules.needsSkillFile;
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
  if (rules.plainUtf8 && !isUtf8(file.bytes)) return refuse(`${shown} is not UTF-8. Save it as UTF-8.`);
  if (rules.plainUtf8 && file.bytes.toString().startsWith("\uFEFF")) {
    return refuse(`${shown} starts with a byte order mark, which this agent cannot read. Save it without one.`);
  }
  const isUtf16 = file.bytes.subarray(0, 8).includes(0);
  if (isUtf16 && rules.yaml) return refuse(`${shown} is not UTF-8. Save it as UTF-8.`);
  return inspectText(new TextDecoder(isUtf16 ? "utf-16le" : "utf-8").decode(file.bytes), shown, rules);
}

function inspectText(text: string, shown: string, rules: SkillRules): Inspected {
  const { required, yaml } = rules;
  const lines = frontMatterOf(text);
  if (typeof lines === "string") {
    if (required.length === 0 && !rules.needsFrontMatter) return {};
    if (lines === "missing") return refuse(`${shown} must start with front matter between two --- lines.`);
    return refuse(`the front matter of ${shown} has no closing --- line.`);
  }
  const fields = yaml ? parseFields(lines, yaml) : looseFields(lines);
  if (typeof fields === "string") return refuse(`the front matter of ${shown} is not valid YAML (${fields}).`);
  for (const key of required) {
    const value = fields[key];
    if (value == null) return refuse(`the front matter of ${shown} has no \`${key}\`.`);
    if (Array.isArray(value) || isObject(value))
      return refuse(`the \`${key}\` of ${shown} is not text. Put it in quotes.`);
  }
  const field = (key: string): string | undefined =>
    (typeof fields[key] === "string" && fields[key].trim()) || undefined;
  const limits = { name: rules.longestName, description: rules.longestDescription };
  for (const [key, longest = Infinity] of Object.entries(limits)) {
    if (Array.from(field(key) ?? "").length > longest) {
      return refuse(`the \`${key}\` of ${shown} is over this agent's limit of ${longest} characters.`);
    }
  }
  return { declaredName: field("name"), description: field("description") };
}

function refuse(cause: string): Inspected {
  return { cause };
}
