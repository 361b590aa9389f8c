export function known<Value>(values: readonly (Value | null | undefined)[]): Value[] {
  return values.filter((value) => value != null);
}

export function sortedSet(names: readonly string[]): string[] {
  return [...new Set(names)].sort();
}

let collator: Intl.Collator | undefined;

/** Row 2 comes before row 10, and version 9 before version 10, in any locale. */
export function naturalOrder(a: string, b: string): number {
  return (collator ??= new Intl.Collator("en", { numeric: true })).compare(a, b);
}
