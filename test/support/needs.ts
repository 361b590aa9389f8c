import { existsSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import type { TestContext } from "vitest";

/** The path of an outside program. Where it is missing the test skips, or fails under `.ci/run`. */
export function needProgram(context: TestContext, name: string) {
  const found = (process.env.PATH ?? "")
    .split(delimiter)
    .map((dir) => join(dir, name))
    .find((path) => existsSync(path));
  return found ?? missing(context, `${name} is not installed`);
}

export function missing(context: TestContext, what: string): never {
  if (process.env.BENCHGATE_TEST_ALL) throw new Error(`${what}, and this run allows no skips`);
  return context.skip(what);
}

/** A file of public results, which are kept beside the repository and not in it. */
export function needData(context: TestContext, name: string) {
  const path = resolve(import.meta.dirname, "../../../shared/data", name);
  if (!existsSync(path)) context.skip(`the public data file ${name} is absent`);
  return path;
}
