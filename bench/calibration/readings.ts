import { type Figure, average, share } from "../figures.ts";
import type { Seen } from "./measure.ts";

/** One figure of many gates. */
type Reading = (seen: readonly Seen[]) => Figure;

export const blocked: Reading = (seen) => share(seen.map((run) => run.blocked));
export const red: Reading = (seen) => share(seen.map((run) => run.red));
export const named: Reading = (seen) => share(seen.filter((run) => run.blocked).map((run) => run.named));
export const trialsPerTask: Reading = (seen) => average(seen.map((run) => run.trialsPerTask));
export const rounds: Reading = (seen) => average(seen.map((run) => run.rounds));
