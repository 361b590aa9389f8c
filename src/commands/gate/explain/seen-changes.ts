import { filesRead } from "../../../agents/trajectory/files-read.ts";
import type { ToolCall } from "../../../agents/trajectory/model.ts";
import { groupBy, known, once } from "../../../lib/collections.ts";
import type { SeenChange } from "../../../results/explanation.ts";
import type { Run, TaskInfo, TrialRecord } from "../../../results/model.ts";
import { readDetail } from "../../../results/transcript.ts";
import { type Hunk, diffText } from "./hunks.ts";
import { locate } from "./locate.ts";

export interface Change {
  files: string[];
  hunksOf(file: string): Hunk[];
  /** The files that the agent is given without reading them. */
  instructions: string[];
  redact(text: string): string;
}

type Seen = Omit<SeenChange, "tasks">;

const MOST = { tasks: 50, files: 300, trials: 3, hunksPerTask: 3 };

/** What the agent saw of the change in each task that got worse. Tasks that saw the same piece share an entry. */
export function seenChanges(run: Run, change: Change): SeenChange[] {
  const cache = new Map<string, Hunk[]>();
  const redacted = (hunk: Hunk): Hunk => ({
    ...hunk,
    removed: hunk.removed.map((line) => change.redact(line)),
    added: hunk.added.map((line) => change.redact(line)),
  });
  const cached = { ...change, hunksOf: (file: string) => once(cache, file, () => change.hunksOf(file).map(redacted)) };
  const byTask = groupBy(run.trials, ({ task }) => task);
  const all = worseTasks(run, byTask).flatMap((task) =>
    seenIn(task, byTask.get(task.id) ?? [], run.dir, cached).map((seen) => ({ task: task.id, seen })),
  );
  const groups = groupBy(all, ({ seen }) => JSON.stringify([seen.file, seen.line, seen.diff]));
  return Array.from(groups.values(), (group) => ({ ...group[0]!.seen, tasks: group.map(({ task }) => task) }));
}

/** The tasks that block, or where the suite blocks as a whole, those that failed. */
function worseTasks({ header, ending }: Run, byTask: Map<string, TrialRecord[]>): TaskInfo[] {
  const blocking = ending.decision?.reasons.filter(({ verdict }) => verdict === "regression") ?? [];
  const named = new Set(known(blocking.map(({ task }) => task)));
  const failed = (id: string): boolean =>
    byTask.get(id)?.some(({ arm, outcome }) => arm === "candidate" && outcome === "fail") ?? false;
  return header.tasks
    .filter(({ id, holdout }) => !holdout && (named.size > 0 ? named.has(id) : blocking.length > 0 && failed(id)))
    .slice(0, MOST.tasks);
}

function seenIn({ replay }: TaskInfo, trials: TrialRecord[], dir: string | undefined, change: Change): Seen[] {
  const callsOf = (arm: string, outcome: string): ToolCall[] =>
    trials
      .filter((trial) => trial.arm === arm && trial.outcome === outcome)
      .slice(0, MOST.trials)
      .flatMap((trial) => (dir === undefined ? [] : (readDetail(dir, trial).trajectory?.events ?? [])))
      .filter((event) => event.kind === "call");
  const [failing, passing] = [callsOf("candidate", "fail"), callsOf("baseline", "pass")];
  const sources = new Map<string, Seen["how"]>([
    ...filesRead(passing, change.files).map((file) => [file, "read-on-base"] as const),
    ...change.instructions.filter((file) => change.files.includes(file)).map((file) => [file, "instructions"] as const),
    ...filesRead(failing, change.files).map((file) => [file, "read"] as const),
  ]);
  const read = likeliestFirst(
    [...sources.keys()].flatMap((file) => change.hunksOf(file)),
    failing,
    passing,
  )
    .slice(0, MOST.hunksPerTask)
    .map((hunk) => ({ how: sources.get(hunk.file)!, ...placed(hunk) }));

  const difference = replay?.result === "diverged" || replay?.earlierPush ? replay.difference : undefined;
  // What only the judge was shown is not something that the agent saw.
  if (!difference || difference.part === "judge") return read;
  const { step, part, before, after } = difference;
  const files = [...new Set([...sources.keys(), ...change.files])].slice(0, MOST.files);
  const hunk = locate(
    difference,
    files.flatMap((file) => change.hunksOf(file)),
  );
  if (hunk) {
    // The first difference may be harmless, and a later one the cause.
    const first = { how: "replay" as const, step, part, ...placed(hunk) };
    // Replay stops there, so the rest of a file that no tool read, such as a system prompt, would go unmentioned.
    const others = (sources.has(hunk.file) ? [] : change.hunksOf(hunk.file)).filter(
      ({ start }) => start !== hunk.start,
    );
    const rest = likeliestFirst(others, failing, passing, failedChecks(trials)).map((other) => ({
      how: "same-file" as const,
      ...placed(other),
    }));
    return [first, ...read.filter(({ diff }) => diff !== first.diff), ...rest].slice(0, MOST.hunksPerTask);
  }
  const [removed = [], added = []] = [before, after].map((text) => (text ? change.redact(text).split("\n") : []));
  if (removed.length + added.length === 0) return read;
  return [{ how: "replay", step, part, diff: diffText({ removed, added }) }, ...read];
}

function failedChecks(trials: TrialRecord[]): string[] {
  return trials
    .flatMap(({ arm, checks = [] }) => (arm === "candidate" ? checks : []))
    .flatMap(({ name, status }) => (status === "failed" ? name : []));
}

function placed(hunk: Hunk): Pick<Seen, "file" | "line" | "diff"> {
  return { file: hunk.file, line: hunk.line, diff: diffText(hunk) };
}

/** First the hunks whose new words only failing trials used, or whose old words only passing ones did or `checks` name. */
function likeliestFirst(hunks: Hunk[], failing: ToolCall[], passing: ToolCall[], checks: string[] = []): Hunk[] {
  const wordsIn = (texts: string[]): Set<string> => new Set(texts.join(" ").match(/[\p{L}\p{N}_-]{2,}/gu));
  const used = (calls: ToolCall[]): Set<string> => wordsIn(calls.map(({ input }) => JSON.stringify(input ?? "")));
  const only = (words: Set<string>, others: Set<string>): string[] => [...words].filter((word) => !others.has(word));
  const [inFailing, inPassing] = [used(failing), new Set([...used(passing), ...wordsIn(checks)])];
  const scored = hunks.map((hunk) => {
    const [added, removed] = [wordsIn(hunk.added), wordsIn(hunk.removed)];
    const gained = only(added, removed).filter((word) => inFailing.has(word) && !inPassing.has(word));
    const lost = only(removed, added).filter((word) => inPassing.has(word) && !inFailing.has(word));
    return { hunk, score: gained.length + lost.length };
  });
  return scored.toSorted((a, b) => b.score - a.score).map(({ hunk }) => hunk);
}
