import { setOutput, summary } from "@actions/core";
import { EXIT } from "../commands/shared/exit.ts";
import type { Verdict } from "../decide/model.ts";
import { unaccepted } from "../decide/verdict.ts";
import { publish } from "../report/publish.ts";
import { leadArm } from "../report/scorecard/arms.ts";
import { plainText } from "../report/scorecard/document.ts";
import { renderMarkdown } from "../report/scorecard/markdown.ts";
import type { Scorecard } from "../report/scorecard/model.ts";
import { renderTerminal } from "../report/scorecard/terminal.ts";
import { seenWords } from "../report/scorecard/wording/seen.ts";
import { tolerate } from "./api/client.ts";
import { canUseArtifacts, upload } from "./artifacts.ts";
import { type Inputs, wouldExposeLibrary } from "./inputs.ts";
import { annotate, print } from "./log.ts";
import type { CommandOutcome } from "./outcome.ts";
import type { ActionStep } from "./step.ts";

// A summary over 1 MiB is dropped, and a character takes up to three bytes.
const LONGEST_SUMMARY = 340_000;
// The runner shows ten errors for a step, and the headline is one of them.
const MOST_ANNOTATIONS = 9;

const FAILING: Record<Inputs["failOn"], Verdict[]> = {
  inconclusive: ["regression", "inconclusive"],
  regression: ["regression"],
  never: [],
};

export interface Conclusion {
  card: Scorecard;
  reportUrl?: string;
  exitCode: number;
}

/** Shows an outcome in all the job's own places: files, artifact, log, summary, annotations and outputs. */
export async function conclude(step: ActionStep, outcome: CommandOutcome, acceptLabel?: string): Promise<Conclusion> {
  const { card } = publish(outcome.run, outcome.dir);
  const verdict = card.verdict ?? "inconclusive";
  const exitCode = outcome.failure ?? (FAILING[step.inputs.failOn].includes(verdict) ? EXIT[verdict] : EXIT.pass);
  const reportUrl = await uploadReport(step, outcome.dir);
  print(renderTerminal(card, { color: false, width: 120 }));
  await summarize(renderMarkdown(card, { limit: LONGEST_SUMMARY, reportUrl, acceptLabel }));
  if (verdict !== "pass" && verdict !== "skipped") annotateReasons(card, outcome, exitCode === 0 ? "warning" : "error");
  annotateSeen(card);

  const regressions = unaccepted(card.reasons, "regression");
  setOutput("verdict", verdict);
  setOutput("regressions", regressions.length);
  setOutput("regressed-tasks", [...new Set(regressions.flatMap(({ task }) => task ?? []))]);
  setOutput("pass-rate", leadArm(card)?.figures.passRate?.value);
  setOutput("cost-usd", card.spent.costUsd);
  setOutput("out-dir", outcome.dir);
  return { card, reportUrl, exitCode };
}

/** Ends a step that has nothing to do. */
export function skip(why: string): number {
  annotate("notice", `Nothing to do. ${why}`);
  setOutput("verdict", "skipped");
  setOutput("regressions", 0);
  setOutput("regressed-tasks", []);
  return EXIT.skipped;
}

async function summarize(markdown: string): Promise<void> {
  if (process.env["GITHUB_STEP_SUMMARY"]) await summary.addRaw(markdown, true).write();
}

async function uploadReport(step: ActionStep, dir: string): Promise<string | undefined> {
  const wanted = step.inputs.artifact ?? !wouldExposeLibrary(step.inputs);
  if (!wanted || !canUseArtifacts() || step.context.signal.aborted) return undefined;
  return tolerate("upload the report", "", () => upload(step, "report", dir));
}

/** Notices have a limit of their own, and what the agent saw is not a proven error. */
function annotateSeen({ seen }: Scorecard): void {
  for (const each of seen.filter(({ line }) => line !== undefined).slice(0, MOST_ANNOTATIONS)) {
    const tasks = each.tasks.slice(0, 10).join(", ");
    const text = `${plainText(seenWords(each))}. These tasks then failed: ${tasks}. This is not proof of the cause.`;
    annotate("notice", text, { file: each.file, line: each.line });
  }
}

function annotateReasons(card: Scorecard, { place }: CommandOutcome, level: "error" | "warning"): void {
  const reasons = unaccepted(card.reasons, "regression", "inconclusive");
  if (card.tasks.length > 0) annotate(level, card.headline);
  for (const { task, text, output } of reasons.slice(0, MOST_ANNOTATIONS)) {
    const row = card.tasks.find(({ id }) => id === task);
    const where = row?.file ? { file: row.file, line: row.line ?? undefined } : place;
    annotate(level, output ? `${text}\n${output}` : text, where);
  }
}
