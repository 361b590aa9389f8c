import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { InputError } from "../lib/input/errors.ts";
import { suggest } from "../lib/input/names.ts";
import { buildHistory } from "../report/history/build.ts";
import type { History } from "../report/history/model.ts";
import { writeSite } from "../report/history/site.ts";
import { readNewestRuns, readRuns } from "../store/folder.ts";
import type { CommandContext } from "./shared/options.ts";

export interface HistoryOptions {
  /** A suite's name, file or folder. It may be left out where the store has one. */
  suite?: string | undefined;
  store: string;
  branch?: string | undefined;
  /** The site's folder. */
  out: string;
  cache: string;
}

/** Writes the site for one suite and branch. */
export async function historyCommand(
  options: HistoryOptions,
  context: CommandContext,
): Promise<{ history: History; page: string }> {
  const dir = resolve(context.cwd, options.store);
  const newest = readNewestRuns(dir);
  if (newest.length === 0) {
    const advice = "Run `benchgate record`, or fetch the Action's runs with `benchgate store pull --all`.";
    throw new InputError(`no run is stored here, or none can be read. ${advice}`, { file: options.store });
  }
  const suite = await suiteOf(options, [...new Set(newest.map((run) => run.suite.name))], context);
  const stored = readRuns({ dir, suite, branch: options.branch, exact: true, withExcluded: true });
  const branch = stored.runs[0]?.branch;
  if (branch === undefined) {
    const branches = newest.filter((run) => run.suite.name === suite).map((run) => run.branch);
    throw new InputError(`${suite} has no runs on "${options.branch}". ${suggest(options.branch ?? "", branches)}`);
  }
  const history = buildHistory(suite, branch, stored);
  return { history, page: writeSite(history, resolve(context.cwd, options.out)) };
}

async function suiteOf(options: HistoryOptions, stored: string[], context: CommandContext): Promise<string> {
  const { suite: given = stored.length === 1 ? stored[0] : undefined, cache } = options;
  if (given === undefined) throw new InputError(`The store has several suites. Name one of: ${stored.join(", ")}.`);
  if (stored.includes(given)) return given;
  let name = given;
  if (existsSync(resolve(context.cwd, given))) {
    const { withSuite } = await import("./shared/run-context.ts");
    name = await withSuite({ suite: given, cache, store: options.store }, context, ({ suite }) => suite.name);
  }
  if (!stored.includes(name)) throw new InputError(`No run of "${name}" is stored. ${suggest(name, stored)}`);
  return name;
}
