import { plural, whole } from "../../../lib/text/format.ts";
import type { SeenChange } from "../../../results/explanation.ts";
import { armNamed } from "../arms.ts";
import { type Block, type Line, code, joined, line, names, paragraph, strong } from "../document.ts";
import type { ScorecardData } from "../model.ts";
import type { DisplayLimits } from "./display-limits.ts";

const MOST_SHOWN = 3;
const MOST_NAMED = 3;
const MOST_TOOLS = 10;

const FIRST_REQUEST: Partial<Record<NonNullable<SeenChange["part"]>, string>> = {
  system: "in its system prompt",
  tool: "in its list of tools",
  settings: "in the model's settings",
};

/** What the agent saw differently, with the change's own lines. `task` limits it to what that task saw. */
export function seenBlocks(card: ScorecardData, { items }: Pick<DisplayLimits, "items">, task?: string): Block[] {
  const all = card.seen.filter(({ tasks }) => task === undefined || tasks.includes(task));
  // Each task's likeliest hunk comes before any task's second.
  const isFirst = (seen: SeenChange): boolean =>
    seen.tasks.some((id) => all.find(({ tasks }) => tasks.includes(id)) === seen);
  const shown = [...all.filter(isFirst), ...all.filter((seen) => !isFirst(seen))].slice(0, Math.min(MOST_SHOWN, items));
  if (shown.length === 0) return [];
  const namesTasks = task === undefined && new Set(all.map(({ tasks }) => tasks.join("\n"))).size > 1;
  const more =
    all.length > shown.length ? ` The report shows ${whole(all.length - shown.length)} more, on each task's page.` : "";
  const what = shown.some(({ how }) => how === "same-file") ? "These are leads" : "This is what the agent saw";
  return [
    ...shown.flatMap((seen): Block[] => [
      paragraph(line`${seenWords(seen)}${namesTasks ? line` (${names(seen.tasks, MOST_NAMED)})` : []}:`),
      { kind: "diff", text: seen.diff },
    ]),
    { kind: "small", line: [`${what}, not proof of the cause.${task === undefined ? more : ""}`] },
  ];
}

export function seenWords({ how, step = 0, part, file, line: at }: SeenChange): Line {
  const place = file === undefined ? [] : [code(at === undefined ? file : `${file}:${at}`, 300)];
  switch (how) {
    case "replay": {
      const when = (part && FIRST_REQUEST[part]) ?? (step === 0 ? "in its first request" : `at step ${step}`);
      return file === undefined
        ? line`${strong("The agent saw this difference")} ${when}`
        : line`${strong("The agent saw this change")} ${when}, in ${place}`;
    }
    case "read":
      return line`${strong("The agent read a file with this change")}, in ${place}`;
    case "read-on-base":
      return line`${strong("The agent read this file on the base only.")} It changed in ${place}`;
    case "same-file":
      return line`${strong("The same file also changed")}, in ${place}`;
    case "instructions":
      return line`${strong("The agent's instructions have this change")}, in ${place}`;
  }
}

export function toolListChange(card: ScorecardData): Line[] {
  const [before, after] = [armNamed(card, "baseline")?.tools, armNamed(card, "candidate")?.tools];
  if (card.kind !== "gate" || !before || !after) return [];
  const only = (word: string, tools: string[], others: string[]): Line[] => {
    const rest = tools.filter((tool) => !others.includes(tool));
    return rest.length > 0 ? [line`${word} ${names(rest, MOST_TOOLS)}`] : [];
  };
  const parts = [...only("removes", before, after), ...only("adds", after, before)];
  return parts.length > 0 ? [line`${strong("MCP tools:")} this change ${joined(parts, ", and ")}.`] : [];
}

export function testEditWords({ testEdits }: ScorecardData): Line[] {
  const lines = testEdits.slice(0, MOST_SHOWN).map(({ task, files, trials, baseTrials }) => {
    const what = files.length > 0 ? names(files, MOST_NAMED) : ["its tests"];
    const base =
      baseTrials > 0 ? `On the base, 0 of ${plural(baseTrials, "trial")} did.` : "The base did not run this task.";
    return line`⚠️ ${strong("The agent edited the tests:")} ${plural(trials, "passing trial")} of ${code(task)} changed ${what}. ${base}`;
  });
  const others = testEdits.slice(MOST_SHOWN).map(({ task }) => task);
  return others.length > 0 ? [...lines, line`It also did in ${names(others, MOST_TOOLS)}.`] : lines;
}
