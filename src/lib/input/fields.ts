import { isDeepStrictEqual } from "node:util";

/**
 * What each key of a setting adds to a fingerprint. Every key must be listed, so a new one does not compile until
 * someone has decided:
 * - `false`: it does not count.
 * - `true`: it counts where it is set. Only for plain values, so that keys inside an object get a list of their own.
 * - a function: what it returns counts, and `undefined` does not.
 *
 * A new key that has a default takes `unlessDefault`. With `true` it would orphan every stored baseline.
 */
export type Fields<Settings> = {
  [Key in KeyOf<Settings>]: Rule<NonNullable<ValueOf<Settings, Key>>>;
};

type Rule<Value> = false | ((value: Value) => unknown) | ([Value] extends [Plain] ? true : never);
type Plain = string | number | boolean | string[];
type KeyOf<Union> = Union extends unknown ? keyof Union : never;
type ValueOf<Union, Key> = Union extends unknown ? (Key extends keyof Union ? Union[Key] : never) : never;

/** Makes a function that takes from a setting what counts towards its fingerprint. */
export function pickFields<Settings extends object>(fields: Fields<Settings>): (settings: Settings) => object {
  const rules = Object.entries<boolean | ((value: never) => unknown)>(fields);
  return (settings) =>
    Object.fromEntries(
      rules.flatMap(([key, rule]) => {
        const value: unknown = Reflect.get(settings, key);
        if (rule === false || value === undefined) return [];
        const counted = rule === true || value === null ? value : rule(value as never);
        return counted === undefined ? [] : [[key, counted]];
      }),
    );
}

/** The key counts only where it differs from its default. `pick` says which parts of it count then. */
export function unlessDefault<Value>(
  usual: NoInfer<Value>,
  pick: (value: Value) => unknown = whole,
): (value: Value) => unknown {
  return (value) => (isDeepStrictEqual(value, usual) ? undefined : pick(value));
}

/** For a map in which no key is ever filled in by default, such as variables or a JSON Schema. */
export function whole(value: unknown): unknown {
  return value;
}
