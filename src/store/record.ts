import type { Decision } from "../decide/model.ts";
import { type Recording, advance } from "./advance.ts";
import { DECAY_RUNS } from "./decay.ts";
import { findingsOf } from "./findings.ts";
import { type Runs, readRuns, writeRun } from "./folder.ts";
import type { Acceptance } from "./format.ts";
import type { Position } from "./position.ts";

/** Regressions that were let in on purpose. Their fall is stored as the new level, and raises no alert. */
export interface AcceptOptions {
  /** Task ids. */
  accept?: string[] | undefined;
  /** Every task, a collapse of the suite included. */
  acceptAll?: boolean | undefined;
  acceptedBy?: string | undefined;
}

/** As much of one branch's own history as a new run is held against. */
export function readRecent(dir: string, suite: string, branch: string): Runs {
  return readRuns({ dir, suite, branch, exact: true, last: DECAY_RUNS });
}

/** Adds a finished run to the store, unless it is an outage or a collapse, and says what it found. */
export function storeRun(dir: string, position: Position, recording: Recording): Decision {
  const run = advance(position, recording);
  const { decision, keep } = findingsOf(run, position, recording);
  if (keep) writeRun(dir, run);
  return decision;
}

export function acceptanceOf(options: AcceptOptions, known: readonly { id: string }[]): Acceptance | null {
  const named = new Set(options.accept);
  const tasks = known.map(({ id }) => id).filter((id) => named.has(id));
  const all = options.acceptAll ?? false;
  return all || tasks.length > 0 ? { tasks, all, by: options.acceptedBy ?? null } : null;
}
