import { type Interval, meanInterval, wilson } from "../src/decide/stats/intervals.ts";
import { mean } from "../src/decide/stats/sums.ts";

export interface Figure extends Interval {
  value: number;
  decimals: number;
}

/** In percent. */
export function share(flags: readonly boolean[]): Figure {
  const passed = flags.filter(Boolean).length;
  const { low, high } = wilson({ passed, trials: flags.length });
  return { value: (100 * passed) / flags.length, low: 100 * low, high: 100 * high, decimals: 1 };
}

export function average(values: readonly number[]): Figure {
  const value = mean(values) ?? Number.NaN;
  return { value, ...(meanInterval(values) ?? { low: value, high: value }), decimals: 2 };
}

export function shown({ value, low, high, decimals }: Figure): string {
  return `${value.toFixed(decimals)} (${low.toFixed(decimals)}–${high.toFixed(decimals)})`;
}

export function printHead(title: string, columns: readonly string[]): void {
  console.log(`\n## ${title}\n`);
  printRow(columns);
  printRow(columns.map(() => "---"));
}

/** A row of a Markdown table, printed as soon as it is measured. */
export function printRow(cells: readonly (string | number)[]): void {
  console.log(`| ${cells.join(" | ")} |`);
}

/** Marks a figure that misses its target, and fails the benchmark. */
export function checked(text: string, holds: boolean): string {
  if (!holds) process.exitCode = 1;
  return holds ? text : `**${text} MISSED**`;
}
