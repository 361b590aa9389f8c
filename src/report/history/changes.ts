import { plural } from "../../lib/text/format.ts";
import { accepts } from "../../store/baseline.ts";
import type { StoredArm, StoredRun } from "../../store/format.ts";
import type { Point } from "./model.ts";

const MOST_NAMED = 2;

export function isComparable(before: StoredArm, after: StoredArm): boolean {
  return sameAgent(before, after) && taskChanges(before, after).length === 0;
}

export function sameAgent(one: StoredArm, other: StoredArm): boolean {
  return one.treatment === other.treatment && one.agent === other.agent && one.model === other.model;
}

/** What a reader must know before comparing a run with the one before it. */
export function changesOf(before: StoredRun | undefined, run: StoredRun): string[] {
  if (!before) return [];
  const labels = [
    ["version", before.suite.version, run.suite.version],
    ["treatment", before.arm.treatment, run.arm.treatment],
    ["agent", before.arm.agent, run.arm.agent],
    ["model", before.arm.model, run.arm.model],
  ];
  return [
    ...labels.flatMap(([what, was, now]) => (was === now ? [] : `${what} ${was ?? "unset"} → ${now ?? "unset"}`)),
    ...taskChanges(before.arm, run.arm),
  ];
}

/** `before` is the last run that was compared with the baseline, which a late one is not. */
export function eventsOf(before: StoredRun | undefined, run: StoredRun): Pick<Point, "events" | "broke"> {
  const { arm, accepted, late, excluded } = run;
  if (isOutage(run)) return { events: ["no result", "not in the baseline"], broke: [] };
  if (late) return { events: ["recorded late"], broke: [] };
  const [was, is] = [before ? brokenIn(before) : new Set<string>(), brokenIn(run)];
  const broke = arm.tasks.filter(({ id }) => is.has(id) && !was.has(id));
  const fixed = arm.tasks.filter(({ id }) => !is.has(id) && was.has(id) && !accepts(accepted, id));
  const unfinished = arm.tasks.filter(({ planned, replayed }) => planned.trials === 0 && !replayed);
  const by = accepted?.by ? ` by ${accepted.by}` : "";
  const events = [
    ...named(broke, "broke"),
    ...named(fixed, "fixed"),
    ...(accepted?.all ? [`all accepted${by}`] : named(accepted?.tasks.map((id) => ({ id })) ?? [], `accepted${by}`)),
    ...named(unfinished, "unfinished"),
    ...(excluded ? ["not in the baseline"] : []),
  ];
  return { events, broke: broke.map(({ id }) => id) };
}

export function isOutage({ excluded }: StoredRun): boolean {
  return excluded?.why === "outage";
}

export function brokenIn({ arm, excluded }: StoredRun): Set<string> {
  return new Set([...arm.tasks.flatMap(({ id, broken }) => (broken ? id : [])), ...(excluded?.tasks ?? [])]);
}

function taskChanges(before: StoredArm, after: StoredArm): string[] {
  const was = new Map(before.tasks.map(({ id, fingerprint }) => [id, fingerprint]));
  const kept = after.tasks.filter(({ id }) => was.has(id));
  const counts = {
    added: after.tasks.length - kept.length,
    edited: kept.filter(({ id, fingerprint }) => was.get(id) !== fingerprint).length,
    removed: was.size - kept.length,
  };
  return Object.entries(counts).flatMap(([what, count]) => (count > 0 ? `${plural(count, "task")} ${what}` : []));
}

function named(tasks: readonly { id: string }[], what: string): string[] {
  if (tasks.length === 0) return [];
  return [`${tasks.length > MOST_NAMED ? plural(tasks.length, "task") : tasks.map(({ id }) => id).join(", ")} ${what}`];
}
