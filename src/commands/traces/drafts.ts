import { Document, YAMLSeq } from "yaml";
import { fingerprintOf } from "../../lib/input/hash.ts";
import { oneLine } from "../../lib/text/escape.ts";
import type { Scored } from "./score.ts";

const PREAMBLE = ` Drafted from live traces that failed. Before a task joins the suite, take out personal data,
 give it the files that it needs, and add a check of what a good answer holds.`;

/** For an agent that crashed where no check applied. */
const ANSWERS = { name: "gives an answer", answer: { matches: String.raw`\S` } };

/** A file that a suite can `include`, with a task for each prompt that failed. */
export function draftTasks(failures: readonly Scored[]): { text: string; count: number } {
  const document = new Document();
  const tasks = new YAMLSeq();
  for (const { source, prompt, rubric, report } of new Map(failures.map((each) => [each.prompt, each])).values()) {
    const checks = rubric.map(({ critical, ...check }) => (critical ? { ...check, critical } : check));
    const task = document.createNode(
      { id: idOf(prompt), prompt, tags: ["live"], rubric: checks.length > 0 ? checks : [ANSWERS] },
      { aliasDuplicateObjects: false },
    );
    const failed = report.checks?.find(({ status }) => status === "failed");
    task.commentBefore = ` ${oneLine(`${source.file}: ${failed ? `${failed.name} ${failed.output}` : report.cause}`, 300)}`;
    task.spaceBefore = tasks.items.length > 0;
    tasks.add(task);
  }
  document.contents = tasks;
  document.commentBefore = PREAMBLE;
  return { text: document.toString({ lineWidth: 0 }), count: tasks.items.length };
}

/** From the prompt alone, so that the same failure drafts the same task again. */
function idOf(prompt: string): string {
  const words =
    prompt
      .slice(0, 200)
      .toLowerCase()
      .match(/[\p{L}\p{N}]{1,16}/gu) ?? [];
  return ["live", ...words.slice(0, 4), fingerprintOf([prompt]).slice(0, 6)].join("-");
}
