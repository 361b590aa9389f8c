import { context } from "@actions/github";
import { EMPTY_ACCEPT_STATE } from "../decide/accept.ts";
import { unaccepted } from "../decide/verdict.ts";
import { markdownCode, oneLine } from "../lib/text/escape.ts";
import { renderMarkdown } from "../report/scorecard/markdown.ts";
import { ownPosts } from "./api/authors.ts";
import { type Api, PAGE, needs, tolerate } from "./api/client.ts";
import { LONGEST_BODY, isOlder } from "./api/comment.ts";
import type { Conclusion } from "./conclude.ts";
import { runUrl, thisRun } from "./event.ts";
import { isAbout, markerOf } from "./identity.ts";
import { type Marker, readMarker, writeMarker } from "./marker.ts";
import type { ActionStep } from "./step.ts";
import { storedName } from "./variant.ts";

/** Keeps one issue open for as long as a suite is proven worse on a branch whose code has not changed. */
export async function trackDrift(
  { api, identity }: ActionStep,
  branch: string,
  { card, reportUrl }: Conclusion,
): Promise<void> {
  const drifted = unaccepted(card.reasons).some(({ kind }) => kind === "drift");
  // An outage, a collapse that was not stored and a run of an older commit prove no recovery.
  const unproven = card.reasons.some(
    ({ kind, verdict }) => verdict === "inconclusive" || ["suite", "late"].includes(kind),
  );
  if (!drifted && unproven) return;
  const { name } = card.suite;
  const marker = markerOf(identity, { name, run: thisRun(), head: branch, ledger: EMPTY_ACCEPT_STATE });
  const lead = drifted
    ? `The agent does worse on ${markdownCode(branch)} although its inputs have not changed, so the cause is the model or a ` +
      "service. This issue closes when the tasks recover, or when the lower pass rate is accepted."
    : `The drift on ${markdownCode(branch)} is resolved.`;
  const [above, below] = [`${lead} [Latest run](${runUrl(marker.run)})\n\n`, `\n\n${writeMarker(marker)}`];
  const body = above + renderMarkdown(card, { limit: LONGEST_BODY - above.length - below.length, reportUrl }) + below;

  await tolerate("update the drift issue", needs("issues: write"), async () => {
    const issue = await findIssue(api, (theirs) => theirs.head === branch && isAbout(identity, name, theirs));
    if (!issue) {
      const title = oneLine(`Agent drift: ${name} on ${storedName(branch, identity.job)}`, 200);
      if (drifted) await api.rest.issues.create({ ...context.repo, title, body });
    } else if (!isOlder(marker, issue.marker)) {
      const closing = drifted ? {} : ({ state: "closed", state_reason: "completed" } as const);
      await api.rest.issues.update({ ...context.repo, issue_number: issue.number, body, ...closing });
    }
  });
}

/** The open issue that a workflow wrote with such a marker. */
export async function findIssue(
  api: Api,
  wanted: (marker: Marker) => boolean,
): Promise<{ number: number; marker: Marker } | undefined> {
  const marked = await api.paginate(
    api.rest.issues.listForRepo,
    { ...context.repo, state: "open", ...PAGE },
    ({ data }) =>
      data.flatMap(({ number, user, body, pull_request }) => {
        const marker = readMarker(body);
        return marker && !pull_request && wanted(marker) ? [{ number, user, marker }] : [];
      }),
  );
  return (await ownPosts(api, marked))[0];
}
