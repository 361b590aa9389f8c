import { existsSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { judgeSecrets } from "../grading/judge/index.ts";
import { once } from "../lib/collections.ts";
import { codeOf } from "../lib/input/errors.ts";
import { fingerprintOf } from "../lib/input/hash.ts";
import { removeAbandoned, removeTrees } from "../lib/process/remove.ts";
import { makeFolder } from "../results/files.ts";
import type { Library, Treatment } from "../suite/model.ts";
import { type Variables, pick } from "./environment/variables.ts";
import { copyWithout } from "./environment/workspace/copy-over.ts";
import type { BrokenArm } from "./model.ts";
import type { TrialRunner } from "./runner.ts";
import { runSetupCommand } from "./setup-command.ts";

const CACHE_FORMAT = 1;

const setUp = new WeakMap<TrialRunner, Promise<string | BrokenArm>>();

/**
 * The library after its `setup`, from the cache where it has run before. Arms share it, so it sees no arm's source or
 * `env`. It stays where it was set up, because tools write their own absolute path into what they install.
 */
export async function setUpLibrary(runner: TrialRunner, treatment: Treatment): Promise<string | BrokenArm | undefined> {
  const { library, judge } = runner.suite;
  // Not the suite's own lists: it may be the change's, which must not name secrets for itself.
  const judged = judge ? judgeSecrets(judge) : [];
  const secrets = pick(runner.env, [...runner.secrets.filter((name) => !judged.includes(name)), ...treatment.secrets]);
  return library && once(setUp, runner, () => setUpOnce(runner, library, secrets));
}

async function setUpOnce(runner: TrialRunner, library: Library, secrets: Variables): Promise<string | BrokenArm> {
  const copyTo = (dir: string): Promise<string> => copyWithout(library.dir, dir, library.withheld);
  if (library.setup === undefined) return library.withheld.length > 0 ? copyTo(runner.host.newFolder()) : library.dir;
  const { platform, arch, versions } = process;
  const key = fingerprintOf([CACHE_FORMAT, library.fingerprint, platform, arch, versions.modules, runner.cacheDir]);
  const entry = join(runner.cacheDir, "set-up", key);
  const ready = join(entry, "ready");
  if (existsSync(ready)) return realpathSync(ready);

  runner.onStatus("Setting up the library");
  makeFolder(entry);
  await removeAbandoned(entry);
  const dir = realpathSync(mkdtempSync(join(entry, "library-")));
  let published = false;
  try {
    await copyTo(dir);
    const step = { stage: "library", subject: "The library's setup", command: library.setup } as const;
    const broken = await runSetupCommand(runner, { ...step, dir, variables: secrets, readable: [] });
    if (broken) return broken;
    published = publish(dir, ready);
    return realpathSync(ready);
  } finally {
    if (!published) await removeTrees(dir);
  }
}

/** Making a link is atomic, so no run sees half a set-up, and of two that race the first wins. */
function publish(dir: string, ready: string): boolean {
  if (!existsSync(ready)) rmSync(ready, { force: true });
  try {
    symlinkSync(basename(dir), ready);
    return true;
  } catch (error) {
    if (codeOf(error) === "EEXIST") return false;
    throw error;
  }
}
