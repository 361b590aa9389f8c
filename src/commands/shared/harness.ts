import { existsSync, mkdtempSync, realpathSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { copyTree } from "../../lib/process/copy.ts";
import type { Arm } from "../../suite/arm.ts";
import type { Suite } from "../../suite/model.ts";
import type { ArmSpec } from "../../trial/build.ts";
import { type Harness, openHarness } from "../../trial/harness.ts";
import type { JobContext } from "./options.ts";
import type { Project } from "./project.ts";

/** A harness whose agents can read nothing of the project but their own source. Paths are absolute. */
export function harnessOf(
  project: Project,
  context: JobContext,
  suite: Suite,
  { secrets, cache, out, store }: { secrets: string[]; cache: string; out?: string; store?: string },
): Promise<Harness> {
  const scratchDir = mkdtempSync(join(project.scratchDir, "stage-"));
  return openHarness({
    suite,
    secrets,
    env: context.env,
    outDir: out ?? scratchDir,
    cacheDir: cache,
    scratchDir,
    hide: [project.root, project.repository?.gitDir ?? [], store ?? [], project.scratchDir].flat(),
    signal: context.signal,
    onStatus: (text) => context.reporter.status(text),
  });
}

/** An arm with a copy of the source to itself, and a library that gives no answer away. */
export async function specOf(project: Project, arm: Arm, { library }: Suite): Promise<ArmSpec> {
  const { name, treatment, snapshot, withheld } = arm;
  return {
    name,
    treatment,
    source: await copyWithout(project, snapshot.dir, withheld),
    library: library?.withheld.length
      ? { ...library, dir: await copyWithout(project, library.dir, library.withheld) }
      : library,
  };
}

async function copyWithout({ scratchDir }: Project, from: string, withheld: string[]): Promise<string> {
  const copy = join(realpathSync(mkdtempSync(join(scratchDir, "copy-"))), "source");
  await copyTree(from, copy);
  for (const path of withheld.map((each) => join(copy, each))) {
    // In this commit a link may stand where the other had a folder, and nothing behind a link is ours to remove.
    const isOurs = existsSync(dirname(path)) && realpathSync(dirname(path)) === dirname(path);
    if (isOurs && statSync(dirname(path)).isDirectory()) rmSync(path, { recursive: true, force: true });
  }
  return copy;
}
