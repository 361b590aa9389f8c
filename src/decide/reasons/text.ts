import { firstLine } from "../../lib/text/cut.ts";
import type { Counts } from "../model.ts";

const MOST_NAMED = 5;

/** Task ids for a reason's text, where backticks show as code. */
export function listTasks(tasks: readonly { id: string }[]): string {
  const names = tasks.slice(0, MOST_NAMED).map(({ id }) => `\`${id}\``);
  const last = tasks.length > MOST_NAMED ? `${tasks.length - MOST_NAMED} more` : names.pop();
  return names.length > 0 ? `${names.join(", ")} and ${last}` : (last ?? "no task");
}

export function passCount({ passed, trials }: Counts): string {
  return `${passed} of ${trials}`;
}

/** A limit as its user wrote it: 99.5% is not 100%. */
export function exactPercent(share: number): string {
  return `${Number((share * 100).toFixed(2))}%`;
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

const LONGEST_CAUSE = 200;

/** An error's first line in brackets, to end a sentence with. */
export function causeOf(cause: string | undefined): string {
  const line = firstLine(cause ?? "", LONGEST_CAUSE).replace(/\.$/, "");
  return line && ` (${line})`;
}
