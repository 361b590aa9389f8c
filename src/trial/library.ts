import { existsSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { codeOf } from "../lib/input/errors.ts";
import { fingerprintOf } from "../lib/input/hash.ts";
import { copyTree } from "../lib/process/copy.ts";
import { removeAbandoned, removeTrees } from "../lib/process/remove.ts";
import { makeFolder } from "../results/files.ts";
import type { Library } from "../suite/model.ts";
import type { Environment } from "./environment.ts";
import type { Rig } from "./rig.ts";
import { type BrokenArm, runStep } from "./step.ts";

const CACHE_FORMAT = 1;

/**
 * The library after its `setup`, from the cache where it has run before. Arms share it, so it sees no arm's source or
 * `env`. It stays where it was set up, because tools write their own absolute path into what they install.
 */
export async function setUpLibrary(rig: Rig, library: Library, secrets: Environment): Promise<string | BrokenArm> {
  if (library.setup === undefined) return library.dir;
  const { platform, arch, versions } = process;
  const key = fingerprintOf([CACHE_FORMAT, library.fingerprint, platform, arch, versions.modules, rig.cacheDir]);
  const entry = join(rig.cacheDir, "set-up", key);
  const ready = join(entry, "ready");
  if (existsSync(ready)) return realpathSync(ready);

  rig.onStatus("Setting up the library");
  makeFolder(entry);
  await removeAbandoned(entry);
  const dir = realpathSync(mkdtempSync(join(entry, "library-")));
  let published = false;
  try {
    await copyTree(library.dir, dir);
    const step = { stage: "library", subject: "The library's setup", command: library.setup } as const;
    const broken = await runStep(rig, { ...step, dir, env: secrets, readable: [] });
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
