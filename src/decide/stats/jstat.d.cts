/** jstat ships no types; these are the parts in use. */
export function jStat(): {
  normal: { inv(p: number, mean: number, deviation: number): number };
  studentt: { inv(p: number, freedom: number): number };
  beta: { inv(p: number, a: number, b: number): number };
  gammaln(x: number): number;
};
