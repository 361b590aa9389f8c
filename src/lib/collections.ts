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

interface Store<Key, Value> {
  has(key: Key): boolean;
  get(key: Key): Value | undefined;
  set(key: Key, value: Value): unknown;
}

/** What the map holds for a key, made and kept on first use. */
export function once<Key, Value>(map: Store<Key, Value>, key: Key, make: () => NoInfer<Value>): Value {
  if (!map.has(key)) map.set(key, make());
  return map.get(key)!;
}

/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) once(groups, keyOf(item), () => []).push(item);
  return groups;
}

/** The items that share the commonest key. Among equals, the key that came first wins. */
export function largestGroup<Item>(items: Iterable<Item>, keyOf: (item: Item) => unknown): Item[] {
  return [...groupBy(items, keyOf).values()].reduce((most, group) => (group.length > most.length ? group : most), []);
}

export function mapValues<From, To>(
  record: Record<string, From>,
  map: (value: From, key: string) => To,
): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, map(value, key)]));
}

/** A value for each of these keys. */
export function recordOf<Key extends string, Value>(
  keys: readonly Key[],
  valueOf: (key: Key) => Value,
): Record<Key, Value> {
  return Object.fromEntries(keys.map((key) => [key, valueOf(key)])) as Record<Key, Value>;
}

/** `Promise.all`, but it waits for every one before it throws, so that nothing is still at work when a job clears up. */
export async function allEnded<Value>(promises: readonly Promise<Value>[]): Promise<Value[]> {
  await Promise.allSettled(promises);
  return Promise.all(promises);
}

/** For reading PATH or /proc, which hold what is gone, broken or another user's. */
export function orNothing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
