import type { Header } from "../results/model.ts";
import { type Baseline, RECORD_SPAN, baselineOf } from "./baseline.ts";
import type { StoredRun } from "./format.ts";
import { runIdOf } from "./layout.ts";

/** What was tested. */
export interface Origin extends Pick<StoredRun, "subject" | "commitUrl"> {
  branch: string;
  commit: string | null;
  workingTree: boolean;
  /** Orders the run among the others. Unset outside git, where the run's own start is used. */
  committedAt?: Date | undefined;
}

/** A run's position in its branch's history. */
export interface Position extends Pick<StoredRun, "id" | "branch" | "commit" | "workingTree" | "committedAt" | "late"> {
  /** The runs before it, oldest first. */
  earlier: StoredRun[];
  /** What those runs say of each task, which its new trials are compared with. */
  past: Baseline;
}

/** A resumed run keeps its header's id and start, and so its place. */
export function positionOf(header: Header, origin: Origin, history: readonly StoredRun[]): Position {
  const started = Date.parse(header.startedAt);
  // A commit dated in the future would otherwise stay the newest until that day.
  const committedAt = new Date(Math.min(origin.committedAt?.getTime() ?? started, started)).toISOString();
  const id = runIdOf(committedAt, header.startedAt, [header.id, header.key]);
  const overtaken = history.some((run) => run.committedAt > committedAt && run.commit !== origin.commit);
  const earlier = history.filter((run) => run.id < id);
  return {
    ...origin,
    id,
    committedAt,
    late: history.find((run) => run.id === id)?.late ?? overtaken,
    earlier,
    past: baselineOf(earlier, RECORD_SPAN),
  };
}
