import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  type Candidate,
  EMPTY_ACCEPT_STATE,
  type Label,
  type AcceptState,
  accept,
  isAcceptable,
  nextAcceptState,
} from "../decide/accept.ts";
import { unaccepted } from "../decide/verdict.ts";
import { markdownCode, oneLine } from "../lib/text/escape.ts";
import { renderMarkdown } from "../report/scorecard/markdown.ts";
import type { Scorecard } from "../report/scorecard/model.ts";
import type { Run } from "../results/model.ts";
import { needs, tolerate } from "./api/client.ts";
import { type Comment, LONGEST_BODY, findComments, isOlder, writeComment } from "./api/comment.ts";
import { readLabel } from "./api/label.ts";
import { type CacheEntry, restore, save } from "./cache.ts";
import { type RunId, outsiderOf } from "./event.ts";
import { markerOf } from "./identity.ts";
import { print } from "./log.ts";
import { type Marker, readMarker, writeMarker } from "./marker.ts";
import { isNotice } from "./outcome.ts";
import type { ActionStep } from "./step.ts";

const UNCOVERED = "The label only covers what was shown when it was set. To accept this, remove it and add it again.";
const FORK_ADVICE =
  "A fork's token cannot write. The scorecard is in the job summary, and a workflow_run job can post it as a comment.";

/** Which pull request a run comments on, and for what. */
export interface ThreadSubject {
  number: number;
  run: RunId;
  /** The suite's name, where it is known and trusted. */
  name: string | null;
  /** The change's own last commit. Unset in the merge queue, which only takes the commit that was last shown. */
  tip?: string;
}

/** What the pull request says now. A part that could not be read is unset. */
export interface Thread {
  subject: ThreadSubject;
  comments?: Comment[];
  label?: Label | null;
  last?: Marker;
}

export async function readThread(step: ActionStep, subject: ThreadSubject): Promise<Thread> {
  const { api, identity, inputs } = step;
  const read = <Result>(what: string, call: () => Promise<Result>): Promise<Result | undefined> =>
    tolerate(`read the pull request's ${what}`, needs("pull-requests: read"), call);
  const { acceptLabel } = inputs;
  const [comments, label] = await Promise.all([
    inputs.comment === "never" ? [] : read("comments", () => findComments(api, subject.number, identity, subject.name)),
    acceptLabel ? read("labels", () => readLabel(api, subject.number, acceptLabel)) : null,
  ]);
  return { subject, comments, label, last: comments?.[0]?.marker ?? (await cachedMarker(step, subject.number)) };
}

export function withAcceptance(run: Run, thread: Thread): Run {
  const { decision } = run.ending;
  if (!decision) return run;
  const accepted = accept(decision, acceptStateOf(thread), thread.label ?? null, candidateOf(run, thread));
  const uncovered = thread.label && unaccepted(accepted.reasons).some(isAcceptable);
  const alerts = [...(uncovered ? [UNCOVERED] : []), ...run.header.alerts];
  return { ...run, header: { ...run.header, alerts }, ending: { ...run.ending, decision: accepted } };
}

export interface Post {
  run: Run;
  card: Scorecard;
  reportUrl?: string;
}

/** Updates the suite's comment, and with it the record of what was shown. */
export async function postComment(step: ActionStep, thread: Thread, { run, card, reportUrl }: Post): Promise<void> {
  const { subject, comments, label, last } = thread;
  const { decision } = run.ending;
  const candidate = candidateOf(run, thread);

  // After a notice, what was shown before it can still be accepted.
  const unchanged = isNotice(run) || !decision || label === undefined;
  const ledger = unchanged ? acceptStateOf(thread) : nextAcceptState(decision, acceptStateOf(thread), label, candidate);
  const name = subject.name ?? last?.name ?? null;
  const marker = markerOf(step.identity, { name, run: subject.run, head: candidate.commit, ledger });
  if (last && isOlder(marker, last)) return print("A later run has written the comment, so this one leaves it alone.");

  const line = writeMarker(marker);
  const { comment: when, acceptLabel } = step.inputs;
  const wanted = when === "always" || (when === "changes" && (Boolean(comments?.length) || hasNews(run)));
  if (comments && wanted) {
    const job = step.identity.job && `\n\nVariant: ${markdownCode(oneLine(step.identity.job, 200))}`;
    const markdown = renderMarkdown(card, {
      limit: LONGEST_BODY - job.length - line.length - 2,
      reportUrl,
      acceptLabel,
    });
    const body = `${markdown.replace(/^.*/, (headline) => headline + job)}\n\n${line}`;
    const write = (): Promise<boolean> => writeComment(step.api, subject.number, comments, body).then(() => true);
    const advice = outsiderOf(step.trigger) === "fork" ? FORK_ADVICE : needs("pull-requests: write");
    if (await tolerate("post the comment", advice, write)) return;
  }
  if (last || ledger.shown.length > 0) await cacheMarker(step, subject.number, line);
}

function hasNews({ header, ending: { decision } }: Run): boolean {
  const edited = (header.change?.edits.length ?? 0) > 0;
  const changed = decision?.tasks.some(({ status }) => status === "improved");
  return edited || changed || !decision || decision.reasons.some(({ verdict }) => verdict !== "skipped");
}

function acceptStateOf({ last }: Thread): AcceptState {
  return last?.ledger ?? EMPTY_ACCEPT_STATE;
}

function candidateOf({ header }: Run, { subject, last }: Thread): Candidate {
  return { fingerprint: header.arms["candidate"]?.fingerprint ?? null, commit: subject.tip ?? last?.head ?? "" };
}

// Where no comment can hold the marker, the job summary is the scorecard and the cache remembers what it showed.

export async function cachedMarker(step: ActionStep, number: number): Promise<Marker | undefined> {
  const { entry, file } = markerCache(step, number);
  if (step.inputs.cache) await restore(entry);
  return existsSync(file) ? readMarker(readFileSync(file, "utf8")) : undefined;
}

export async function cacheMarker(step: ActionStep, number: number, line: string): Promise<void> {
  if (!step.inputs.cache) return;
  const { entry, file } = markerCache(step, number);
  mkdirSync(entry.dir, { recursive: true });
  writeFileSync(file, line);
  await save(entry);
}

function markerCache({ dirs, identity }: ActionStep, number: number): { entry: CacheEntry; file: string } {
  const entry: CacheEntry = { dir: dirs.ledger, prefixes: [`benchgate-shown-${identity.slug}-pr${number}-`] };
  return { entry, file: join(dirs.ledger, `pr${number}`) };
}
