import { quantile } from "../../src/decide/stats/sums.ts";

/** The median of each measure. They take turns, so a slow spell of the machine hits all of them. */
export async function interleaved<Name extends string>(
  rounds: number,
  measures: Record<Name, () => Promise<number>>,
): Promise<Record<Name, number>> {
  const series = (Object.keys(measures) as Name[]).map((name) => ({ name, values: [] as number[] }));
  for (let round = 0; round < rounds; round++) {
    for (const { name, values } of series) values.push(await measures[name]());
  }
  return Object.fromEntries(series.map(({ name, values }) => [name, median(values)])) as Record<Name, number>;
}

export async function secondsOf(work: () => Promise<unknown>): Promise<number> {
  const startedAt = performance.now();
  await work();
  return (performance.now() - startedAt) / 1000;
}

export function median(values: number[]): number {
  return quantile(values, 0.5) ?? Number.NaN;
}
