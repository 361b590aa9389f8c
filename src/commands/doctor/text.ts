import { plural } from "../../lib/text/format.ts";
import { type Block, paragraph, sentence, strong } from "../../report/scorecard/document.ts";
import { type Diagnosis, FINDING_KINDS, type DoctorFinding } from "./model.ts";

const MOST_LISTED = 20;

const ADVICE: Record<DoctorFinding["kind"], [title: string, advice: string]> = {
  "leaked-answer": ["Leaked answers", "An agent can pass by copying. Remove the text, or ask for something else."],
  overfitting: [
    "Overfitting",
    "Changes help the visible tasks but not the holdout (hidden) ones. Write new tasks from real cases.",
  ],
  "never-passes": [
    "Never passing",
    "These cannot detect a regression. Test their checks with `validate --prove`, then fix the product.",
  ],
  flaky: ["Flaky", "These cost extra trials and prove little. Look for a vague prompt or a strict check."],
  "too-easy": [
    "Too easy",
    "These also pass without your skills and tools (the control), so they cannot show that those broke. Make them harder.",
  ],
  costly: ["Expensive", "These cost much more per pass than the others. Split or shrink them."],
  stale: ["Stale", "Check that they still look like what users ask for."],
  unreplayable: ["Cannot be replayed", "These run live on every change. Remove what varies, or add it to `run.masks`."],
  "unused-skill": ["Unused skills", "They could break without any task failing. Add a task that needs each."],
  "unused-tool": ["Unused tools", "They could break without any task failing. Add a task that needs each."],
};

export function doctorBlocks({ suite, branch, runs, tasks, judged, findings, notes }: Diagnosis): Block[] {
  const basis = `${plural(tasks, "task")} and ${branch === null ? "no history" : `${plural(runs, "run")} on ${branch}`}`;
  const found = findings.length > 0 ? plural(findings.length, "finding") : "no findings";
  const pending = judged < tasks ? `; ${tasks - judged} not assessed yet` : "";
  const tone = findings.length > 0 ? "warn" : notes.length > 0 ? "neutral" : "good";
  return [
    { kind: "heading", line: [`${suite}: ${found}${judged < tasks ? " so far" : ""} in ${basis}${pending}`], tone },
    ...FINDING_KINDS.flatMap((kind) => section(kind, findings)),
    ...notes.map((note) => paragraph(sentence(note))),
  ];
}

function section(kind: DoctorFinding["kind"], all: readonly DoctorFinding[]): Block[] {
  const findings = all.filter((finding) => finding.kind === kind);
  if (findings.length === 0) return [];
  const [title, advice] = ADVICE[kind];
  const items = findings.slice(0, MOST_LISTED).map(({ text }) => sentence(text));
  if (findings.length > MOST_LISTED) items.push([`${findings.length - MOST_LISTED} more, which --json lists.`]);
  return [paragraph([strong(`${title}.`), " ", ...sentence(advice)]), { kind: "list", items }];
}
