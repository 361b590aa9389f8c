import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { FindOptions } from "@actions/artifact";
import { EXIT } from "../../commands/shared/exit.ts";
import { InputError } from "../../lib/input/errors.ts";
import { MEGABYTE } from "../../lib/input/text.ts";
import { readZip } from "../../lib/input/zip/read.ts";
import { buildScorecard } from "../../report/scorecard/build.ts";
import { FILES } from "../../results/files.ts";
import type { Run } from "../../results/model.ts";
import { readRun } from "../../results/read.ts";
import { insist, needs } from "../api/client.ts";
import { openPullsFrom } from "../api/pulls.ts";
import { type ArtifactPart, download, listParts, otherRun } from "../artifacts.ts";
import { skip } from "../conclude.ts";
import { type FinishedRun, runUrl } from "../event.ts";
import { print } from "../log.ts";
import type { ActionStep } from "../step.ts";
import { postComment, readThread, withAcceptance } from "../thread.ts";

const LARGEST = { zip: 256 * MEGABYTE, file: 32 * MEGABYTE };
const DATA_FILES: string[] = [FILES.header, FILES.log, FILES.ending];
const UNVOUCHED = "These figures come from the pull request's own workflow run, which its author can alter.";

/**
 * Posts the comment that a run with a read-only token could not. A stranger may have written every byte of the
 * artifact, so it chooses neither the pull request nor the comment, and the Markdown is rendered again from its data.
 */
export async function relayComment(step: ActionStep, { run: source, head, from }: FinishedRun): Promise<number> {
  const open = await insist("find the pull request", needs("pull-requests: write"), () =>
    openPullsFrom(step.api, from),
  );
  const pulls = open.filter((pull) => pull.head === head);
  if (pulls.length !== 1) return skip("That run's commit is not the head of exactly one open pull request.");

  const findBy = otherRun(step, source.id);
  const parts = await insist("list that run's artifacts", needs("actions: read"), () => listParts(step, { findBy }));
  const report = parts.find(({ part }) => part === "report");
  if (!report) return skip(`That run left no report for ${step.identity.path}.`);
  const found = await insist("read that run's report", needs("actions: read"), () => readReport(step, report, findBy));

  const thread = await readThread(step, { number: pulls[0]!.number, run: source, name: null, tip: head });
  const written = thread.comments?.[0]?.marker.run;
  if (written?.id === source.id && written.attempt === source.attempt)
    return skip("That run's comment is already posted.");
  const run = withAcceptance(found, thread);
  const card = buildScorecard(run);
  print(card.headline);
  await postComment(step, thread, { run, card, reportUrl: runUrl(source) });
  return EXIT.pass;
}

async function readReport(
  { dirs }: ActionStep,
  report: ArtifactPart,
  findBy: NonNullable<FindOptions["findBy"]>,
): Promise<Run> {
  if (report.size > LARGEST.zip) throw new InputError(`That run's report is over ${LARGEST.zip / MEGABYTE} MB.`);
  const [zipped, dir] = [join(dirs.inbox, "zip"), join(dirs.inbox, "run")];
  await download(report, zipped, { findBy, skipDecompress: true });
  mkdirSync(dir, { recursive: true });
  const limits = { maxEntryBytes: LARGEST.file, maxTotalBytes: 2 * LARGEST.file, shownAs: report.name };
  const wanted = (name: string): boolean => DATA_FILES.includes(name);
  for await (const { name, bytes } of readZip(join(zipped, readdirSync(zipped)[0] ?? ""), { wanted, ...limits })) {
    writeFileSync(join(dir, name), bytes);
  }
  const { header, trials, ending } = readRun(dir);
  if (!ending.decision) throw new InputError("That run's report has no verdict.");
  // A maintainer might paste the command, so none of the artifact's is shown.
  return { header: { ...header, kind: "gate", reproduce: null, alerts: [UNVOUCHED] }, trials, ending };
}
