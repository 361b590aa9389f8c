import { expect, test } from "vitest";
import { recordPlanner } from "../../src/decide/plans/record.ts";
import { runInRounds } from "../../src/decide/simulate/simulator.ts";
import { seededRandom } from "../../src/decide/stats/random.ts";
import { blankHeader } from "../../src/results/header.ts";
import { blankArm } from "../../src/results/importers/assemble.ts";
import { recordPlanOf } from "../../src/store/advance.ts";
import { positionOf } from "../../src/store/position.ts";
import { readStored } from "../../src/store/read.ts";
import { acceptanceOf, readRecent, storeRun } from "../../src/store/record.ts";
import { folder } from "../support/folders.ts";
import { run } from "../support/gate.ts";

const IDS = ["t0", "t1", "t2", "t3", "t4", "t5"];
const STATES = ["works", "fails", "breaches"] as const;
type State = (typeof STATES)[number];

/** `note` stands for the rest of the source, so that a revert gives an earlier fingerprint again. */
interface Commit {
  states: Record<string, State>;
  note: number;
  /** How often each task has been edited. */
  edits: Record<string, number>;
  at: Date;
}

const fingerprintOf = ({ states, note }: Commit) => JSON.stringify([states, note]);
const tasksAt = ({ edits }: Commit) =>
  IDS.map((id) => ({ id, critical: true, fingerprint: `${id} ${edits[id] ?? 0}` }));

function resultAt({ states }: Commit, id: string) {
  if (states[id] === "breaches") return { outcome: "fail" as const, breach: true, breached: ["no card number"] };
  return { outcome: states[id] === "fails" ? ("fail" as const) : ("pass" as const) };
}

/** The real record planner and store, on disk. */
function record(dir: string, branch: string, commit: Commit, now: Date, acceptAll: boolean) {
  const name = String(commit.at.getTime());
  const arm = blankArm({ treatment: "current", fingerprint: fingerprintOf(commit), commit: name });
  const header = {
    ...blankHeader("record", "sdk"),
    id: now.toISOString(),
    startedAt: now.toISOString(),
    arms: { current: arm },
    tasks: tasksAt(commit),
  };
  const origin = { branch, commit: name, workingTree: false, committedAt: commit.at };
  const position = positionOf(header, origin, readRecent(dir, "sdk", branch).runs);
  const assignment = { header, arm: "current", accepted: acceptanceOf({ acceptAll }, header.tasks) };
  const planner = recordPlanner(recordPlanOf(position, assignment));
  const logging = { next: (log) => ({ ...planner.next(log), end: () => log.entries }) };
  const { end: trials } = runInRounds(logging, (id) => resultAt(commit, id));
  storeRun(dir, position, { ...assignment, trials: trials as never, seconds: null, undone: [] });
}

function gate(dir: string, branch: string, base: Commit, head: Commit) {
  const arms = { baseline: fingerprintOf(base), candidate: fingerprintOf(head), baseCommittedAt: base.at };
  const stored = readStored({ dir, suite: "sdk", branch, arms });
  const tasks = tasksAt(base).map((task) => ({ ...task, stored: stored.of("current", task) }));
  return run(tasks, ({ task, arm }) => resultAt(arm === "baseline" ? base : head, task));
}

/** Plays one history, and gives each gate with the tasks that its change truly broke. */
async function* play(seed: number) {
  const random = seededRandom(seed);
  const pick = <Item>(items: readonly Item[]) => items[Math.floor(random() * items.length)]!;
  let minutes = 0;
  const now = () => new Date(Date.UTC(2026, 0, 1, 0, minutes++));
  const dir = folder();
  const first = { states: Object.fromEntries(IDS.map((id) => [id, "works" as State])), note: 0, edits: {}, at: now() };
  const branches: Record<string, Commit[]> = { main: [first] };
  if (random() < 0.8) record(dir, "main", first, now(), false);

  for (let step = 1; step <= 12; step++) {
    const branch = pick(Object.keys(branches));
    const commits = branches[branch]!;
    const base = commits.at(-1)!;
    // Few tasks change, so that the same one is often broken, fixed and broken again.
    const id = pick(IDS.slice(0, 2));
    const action = pick([
      "break",
      "break",
      "break",
      "fix",
      "fix",
      "harmless",
      "edit",
      "revert",
      "branch",
      "force-push",
    ]);
    if (action === "branch") branches[`release-${step}`] = commits.slice(0, 1 + Math.floor(random() * commits.length));
    else if (action === "force-push") commits.splice(1 + Math.floor(random() * commits.length));
    else {
      const head = { ...base, note: step, at: now() };
      if (action === "break") head.states = { ...base.states, [id]: pick(STATES.slice(1)) };
      if (action === "fix") head.states = { ...base.states, [id]: "works" };
      if (action === "edit") head.edits = { ...base.edits, [id]: step };
      if (action === "revert") Object.assign(head, commits.at(-2), { at: head.at });
      const broke = IDS.filter((each) => STATES.indexOf(head.states[each]!) > STATES.indexOf(base.states[each]!));
      yield { ...(await gate(dir, branch, base, head)), broke, where: `history ${seed}, step ${step}: ${action}` };
      commits.push(head);
    }
    // A record may be skipped, or be of an older commit that ended late.
    if (random() < 0.6) record(dir, branch, random() < 0.85 ? commits.at(-1)! : pick(commits), now(), random() < 0.1);
  }
}

test(
  "in 200 random histories, a gate blocks exactly the tasks that its change broke",
  { timeout: 240_000 },
  async () => {
    let breaks = 0;
    for (let seed = 0; seed < 200; seed++) {
      for await (const { verdict, reasons, broke, where } of play(seed)) {
        const blocked = new Set(reasons.filter((reason) => reason.verdict === "regression").map(({ task }) => task));
        expect([where, blocked]).toEqual([where, new Set(broke)]);
        expect([where, verdict]).toEqual([where, broke.length > 0 ? "regression" : "pass"]);
        breaks += broke.length;
      }
    }
    expect(breaks).toBeGreaterThan(400);
  },
);
