/** One line of the table. */
export interface Figure {
  what: string;
  /** What was seen, with its units. */
  measured: string;
  target: string;
  /** Null for a figure that has no target, or that this machine cannot give. */
  holds: boolean | null;
}

export interface Bench {
  /** An empty folder that goes at the end. */
  folder(): string;
  rounds: number;
  /** The Node that runs benchgate. */
  node: string;
  /** promptfoo's program, unless it is left out. */
  peer: () => Promise<string | undefined>;
}

export type Row = (bench: Bench) => Promise<Figure[]>;

export function ratio(what: string, ours: number, theirs: number, most?: number): Figure {
  return {
    what,
    measured: `${(ours / theirs).toFixed(ours < 2 * theirs ? 3 : 2)} × (${time(ours)} against ${time(theirs)})`,
    target: most === undefined ? "" : `≤ ${most} ×`,
    holds: most === undefined ? null : ours / theirs <= most,
  };
}

export function megabytes(what: string, size: number, most: number): Figure {
  return {
    what,
    measured: `${size.toFixed(size < 20 ? 1 : 0)} MB`,
    target: `≤ ${Math.round(most)} MB`,
    holds: size <= most,
  };
}

function time(seconds: number): string {
  return seconds < 1 ? `${Math.round(seconds * 1000)} ms` : `${seconds.toFixed(1)} s`;
}
