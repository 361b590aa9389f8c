import { join } from "shlex";

/** A list repeats its flag, true is a flag alone, and false or nothing leaves it out. */
export type Flags = Record<string, string | number | boolean | string[] | null | undefined>;

/** The command that reproduces a run, quoted for a shell. */
export function commandLine(words: string[], flags: Flags = {}): string {
  const given = Object.entries(flags).flatMap(([name, value]) => {
    if (typeof value === "boolean") return value ? [`--${name}`] : [];
    return [value ?? []].flat().flatMap((each) => [`--${name}`, String(each)]);
  });
  return join(["benchgate", ...words, ...given]);
}
