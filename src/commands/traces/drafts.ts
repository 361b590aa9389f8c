import { existsSync, readFileSync, renameSync, rmSync } from "node:fs";
import { Document, YAMLSeq } from "yaml";
import { fingerprintOfCheck } from "../../grading/fingerprint.ts";
import type { Check } from "../../grading/schema.ts";
import { fingerprintOf } from "../../lib/input/hash.ts";
import { oneLine } from "../../lib/text/escape.ts";
import { writeWhole } from "../../results/files.ts";
import { byFingerprint } from "./rubric.ts";
import type { Scored } from "./score.ts";

const PREAMBLE = ` Drafted from live traces that failed. Before a task joins the suite, remove personal data,
 give it the files that it needs, and add a check for what a good answer contains.`;

/** For a task that would have no check of its own. */
const ANSWERS = { name: "gives an answer", answer: { matches: String.raw`\S` } };

/** A file that a suite can `include`, with a task for each conversation that failed and that the suite lacks. */
export function draftTasks(scored: readonly Scored[], defaults: readonly Check[]): { text: string; count: number } {
  const failures = scored.filter(({ known, messages }) => !known && messages[0]?.trim());
  // The suite adds these to every task.
  const added = byFingerprint(defaults);
  const document = new Document();
  const tasks = new YAMLSeq();
  for (const [id, { source, messages, rubric, report }] of new Map(
    failures.map((each) => [idOf(each.messages), each]),
  )) {
    const [prompt, ...turns] = messages;
    const own = rubric.filter((check) => !added.has(fingerprintOfCheck(check)));
    const checks = own.map(({ critical, ...check }) => (critical ? { ...check, critical } : check));
    const task = document.createNode(
      {
        id,
        prompt,
        ...(turns.length > 0 && { turns }),
        tags: ["live"],
        rubric: checks.length > 0 ? checks : [ANSWERS],
      },
      { aliasDuplicateObjects: false },
    );
    const failed = report.checks?.find(({ status }) => status === "failed");
    task.commentBefore = ` ${oneLine(`${source.name}: ${failed ? `${failed.name} ${failed.output}` : report.cause}`, 300)}`;
    task.spaceBefore = tasks.items.length > 0;
    tasks.add(task);
  }
  document.contents = tasks;
  document.commentBefore = PREAMBLE;
  return { text: document.toString({ lineWidth: 0 }), count: tasks.items.length };
}

const CHECKSUM = /^# Unedited drafts: (\w+)\n/;

/** Replaces the last import's drafts. Where someone has edited those, the file is renamed, and this returns its new path. */
export function saveDrafts(path: string, { text, count }: ReturnType<typeof draftTasks>): string | undefined {
  const checksumOf = (content: string): string => fingerprintOf([content]).slice(0, 12);
  const old = existsSync(path) ? readFileSync(path, "utf8") : undefined;
  const edited = old !== undefined && CHECKSUM.exec(old)?.[1] !== checksumOf(old.replace(CHECKSUM, ""));
  const aside = edited ? path.replace(/\.yaml$/, `.edited-${checksumOf(old)}.yaml`) : undefined;
  if (aside !== undefined) renameSync(path, aside);
  if (count > 0) writeWhole(path, `# Unedited drafts: ${checksumOf(text)}\n${text}`);
  else rmSync(path, { force: true });
  return aside;
}

/** From the user's messages alone, so that the same failure drafts the same task again. */
function idOf(messages: string[]): string {
  const words =
    messages
      .join(" ")
      .slice(0, 200)
      .toLowerCase()
      .match(/[\p{L}\p{N}]{1,16}/gu) ?? [];
  return ["live", ...words.slice(0, 4), fingerprintOf(messages).slice(0, 6)].join("-");
}
