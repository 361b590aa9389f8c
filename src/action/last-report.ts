import { context } from "@actions/github";
import { needs, tolerate } from "./api/client.ts";
import { findComments } from "./api/comment.ts";
import { canUseArtifacts, download, listParts, otherRun } from "./artifacts.ts";
import type { ActionStep } from "./step.ts";

/** Under `pull_request_target` the cache is read-only, so the log comes from the report of the run that last commented. */
export async function restoreLastReport(step: ActionStep, number: number): Promise<void> {
  const { api, identity, dirs } = step;
  if (!canUseArtifacts()) return;
  await tolerate("resume from the last run's trials", needs("actions: read"), async () => {
    const [comment] = await findComments(api, number, identity, null);
    if (!comment) return;
    const { id } = comment.marker.run;
    // A comment can also be relayed from the fork's own run, whose author may have written the log.
    const { data: run } = await api.rest.actions.getWorkflowRun({ ...context.repo, run_id: id });
    if (run.event !== "pull_request_target") return;
    const findBy = otherRun(step, id);
    const report = (await listParts(step, { findBy })).find(({ part }) => part === "report");
    if (report) await download(report, dirs.out, { findBy, skipDecompress: false });
  });
}
