import type { JSX } from "preact";
import type { Point } from "../model.ts";
import { commitOf } from "../wording.ts";

/** A commit, linked to the forge, with its subject. */
export function Commit({ run }: { run: Point }): JSX.Element {
  const hash = <code>{commitOf(run)}</code>;
  return (
    <>
      {run.commitUrl === null ? hash : <a href={run.commitUrl}>{hash}</a>}
      {run.subject && ` ${run.subject}`}
    </>
  );
}

/** Links to the figures of the run at this position. */
export function RunLink({ index }: { index: number }): JSX.Element {
  return (
    <a class="day" href={`#run=${index + 1}`}>
      run {index + 1}
    </a>
  );
}
