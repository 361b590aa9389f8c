import { readFileSync, readdirSync, statSync } from "node:fs";
import { isAbsolute, join, resolve } from "node:path";
import { InputError } from "../lib/input/errors.ts";
import { isWithin } from "../lib/input/paths.ts";
import type { Suite } from "../suite/model.ts";

const LARGEST_CREDENTIAL_FILE = 64 * 1024;
/** Keys and tokens: long, and with both letters and digits. */
const TOKEN = /(?=[\w+/.-]*\d)(?=[\w+/.-]*[a-z])[\w+/.-]{20,}/gi;
const PASSWORD = /(?:password|secret|token)\w*["']?\s*[:= ]\s*["']?([^\s"',]{8,})/gi;

/** The suite's `run.readable` as absolute paths. None may open what is in `hidden`. */
export function readablePaths({ run, path: file }: Suite, env: NodeJS.ProcessEnv, hidden: string[]): string[] {
  return run.readable.map((written) => {
    const refuse = (problem: string): InputError =>
      new InputError(`\`${written}\` in \`run.readable\` ${problem}`, { file });
    const path = written.replace(/^~(?=\/|$)/, "$HOME").replaceAll(/\$\{?(\w+)\}?/g, (_, name: string) => {
      if (env[name]) return env[name];
      throw refuse(`uses ${name}, which is not set here.`);
    });
    if (!isAbsolute(path))
      throw refuse("must start with /, ~ or a variable. Files of the repository are in $BENCHGATE_SOURCE.");
    if (!statSync(path, { throwIfNoEntry: false })) throw refuse("does not exist on this machine.");
    if (hidden.some((dir) => isWithin(resolve(path), dir)))
      throw refuse("contains the checkout, and so the expected answers. Name a folder that does not.");
    return resolve(path);
  });
}

/** What looks like a credential in these files, or directly in these folders, so that it can be redacted. */
export function credentialsIn(paths: string[]): string[] {
  return paths
    .flatMap((path) => (statSync(path).isDirectory() ? readdirSync(path).map((name) => join(path, name)) : path))
    .filter((file) => {
      const stats = statSync(file, { throwIfNoEntry: false });
      return stats?.isFile() && stats.size <= LARGEST_CREDENTIAL_FILE;
    })
    .map((file) => readFileSync(file, "utf8").replaceAll("\\n", "\n"))
    .flatMap((text) => [...(text.match(TOKEN) ?? []), ...[...text.matchAll(PASSWORD)].map(([, value]) => value!)]);
}
