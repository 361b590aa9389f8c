import { stripVTControlCharacters } from "node:util";
import * as z from "zod";
import { known } from "../../lib/collections.ts";
import { durationSchema } from "../../lib/input/quantities.ts";
import { MEGABYTE } from "../../lib/input/text.ts";
import { EXIT_ERROR, endingOf, outputOf } from "../../lib/process/run.ts";
import { wasCut } from "../../lib/text/cut.ts";
import { CANNOT_RUN, unrunIn } from "../cannot-run.ts";
import type { GradedWorkspace } from "../evidence.ts";
import { type CheckFinding, PASSED, commonKeys, defineKind } from "../kind.ts";

const ANSWER_WAS_CUT: CheckFinding = {
  is: "unknown",
  output: "Only the start and end of the answer were kept, so the command did not see all of it.",
};

export const runCheck = defineKind({
  key: "run",
  schema: z.strictObject({
    run: z.string().regex(/\S/, "expected a command").describe("A shell command. The check passes if it exits 0."),
    timeout: durationSchema.optional().describe("How long the command may take. By default, as long as the agent."),
    ...commonKeys,
  }),
  needs: () => "shell",
  label: ({ run }) => run,
  async test({ run, timeout }, evidence) {
    // The shell parser is large, and a skipped gate needs only this file's schema.
    const { checkCommand, missingIn } = await import("../check-script.ts");
    const { workspace } = evidence;
    const { notes, ...finished } = await workspace!.run(
      (notesFile) => checkCommand(run, notesFile, (path) => hiddenText(workspace!, path)),
      timeout,
    );
    const { exitCode, timedOut } = finished;
    const said = stripVTControlCharacters(outputOf(finished)).replaceAll(`${workspace!.dir}/`, "").trim();
    const missing = missingIn(notes.replaceAll(`${workspace!.dir}/`, ""));
    const unrun = await unrunIn({ command: run, said, missing }, evidence);
    // After `!` or before a pipe, a command that never ran leaves the exit code at 0.
    const counted = exitCode === 0 ? unrun.filter(({ isNeeded }) => isNeeded) : unrun;
    if (exitCode === 0 && !timedOut && counted.length === 0) {
      return run.includes("BENCHGATE_ANSWER") && wasCut(evidence.trajectory.answer) ? ANSWER_WAS_CUT : PASSED;
    }
    const [cause] = known(counted.map((each) => each.cause));
    const needed = exitCode === 0 ? missing.find(({ isNeeded }) => isNeeded) : undefined;
    const ending = needed ? `\`${needed.name}\` was not found.` : `The command ${endingOf(finished)}.`;
    return {
      is: exitCode === EXIT_ERROR && !timedOut ? "error" : "failed",
      output: known([cause && CANNOT_RUN + cause, timedOut || !said ? ending : undefined, said]).join("\n"),
    };
  },
});

function hiddenText(workspace: GradedWorkspace, path: string): string | undefined {
  const read = workspace.originOf?.(path) === "hidden" ? workspace.readFile(path, MEGABYTE) : undefined;
  return read && "bytes" in read ? read.bytes.toString() : undefined;
}
