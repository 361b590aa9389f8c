import { existsSync, mkdtempSync, readdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { AGENT } from "../gateway/routes.ts";
import { judgeSecrets } from "../grading/judge/index.ts";
import { once } from "../lib/collections.ts";
import { codeOf } from "../lib/input/errors.ts";
import { fingerprintOf } from "../lib/input/hash.ts";
import { removeAbandoned, removeTrees } from "../lib/process/remove.ts";
import { copyLargeTree } from "../lib/process/system.ts";
import { makeFolder } from "../results/files.ts";
import type { Library, Treatment } from "../suite/model.ts";
import { toolchainVariables } from "./environment/toolchains.ts";
import { type Variables, pick } from "./environment/variables.ts";
import { copyWithout } from "./environment/workspace/copy-over.ts";
import { type Template, filesHolding, templateIn } from "./environment/workspace/template.ts";
import { type ModelAccess, keysOfGateway } from "./model-access.ts";
import type { BrokenArm } from "./model.ts";
import { spellingsOf } from "./redact.ts";
import type { TrialRunner } from "./runner.ts";
import { runSetupCommand } from "./setup-command.ts";

/** Starts the name of each entry. Those of other formats are removed: the first could hold secrets. */
const CACHE_FORMAT = "2-";

const setUp = new WeakMap<TrialRunner, Promise<Template | BrokenArm>>();

/** The library after its `setup`, from the cache where it has run before. Arms share it, so it sees no arm's source or `env`. */
export async function setUpLibrary(
  runner: TrialRunner,
  treatment: Treatment,
  access: ModelAccess,
): Promise<Template | BrokenArm | undefined> {
  const { library, judge } = runner.suite;
  // Not the suite's own lists: it may be the change's, which must not name secrets for itself.
  const judged = judge ? judgeSecrets(judge) : [];
  const names = [...runner.secrets.filter((name) => !judged.includes(name)), ...treatment.secrets];
  const keys = [treatment, ...Object.values(runner.suite.treatments)].flatMap((each) =>
    keysOfGateway(each, runner.suite.tasks),
  );
  const secrets = pick(
    runner.env,
    names.filter((name) => !keys.includes(name)),
  );
  const gateway = {
    ...pick(access.variables, keysOfGateway(treatment, runner.suite.tasks)),
    ...access.session?.variablesOf(AGENT),
  };
  return library && once(setUp, runner, () => setUpOnce(runner, library, secrets, gateway));
}

async function setUpOnce(
  runner: TrialRunner,
  library: Library,
  secrets: Variables,
  gateway: Variables,
): Promise<Template | BrokenArm> {
  const { host, env, onStatus } = runner;
  const plain = async (): Promise<Template> => ({
    workspace:
      library.withheld.length > 0 ? await copyWithout(library.dir, host.newFolder(), library.withheld) : library.dir,
  });
  if (library.setup === undefined) return plain();

  const cache = join(runner.cacheDir, "set-up");
  makeFolder(cache);
  const outdated = readdirSync(cache).filter((name) => !name.startsWith(CACHE_FORMAT));
  if (outdated.length > 0) await removeTrees(...outdated.map((name) => join(cache, name)));
  const { platform, arch, versions } = process;
  const machine = [platform, arch, versions.modules, host.sandbox !== undefined, toolchainVariables(env)];
  const entry = join(cache, CACHE_FORMAT + fingerprintOf([library.fingerprint, ...machine]));
  if (existsSync(entry)) return templateIn(entry);

  onStatus("Setting up the library");
  const template = await plain();
  const result = await runSetupCommand(runner, {
    stage: "library",
    subject: "The library's setup",
    command: library.setup,
    environment: () => ({ purpose: "setup", template, variables: () => ({ ...secrets, ...gateway }) }),
  });
  if (!result.ready) return result;
  const made = result.made!;
  // Forks can restore the Action's cache.
  const [leak] = await filesHolding(made.dir!, spellingsOf([...runner.secretValues, ...Object.values(secrets)]), "any");
  if (leak === undefined) await store(made.dir!, cache, entry);
  else
    runner.warn(
      `The library's setup left a secret in ${leak.replace(/^workspace\//, "")}, so its result is not cached. Have it remove that file.`,
    );
  return made;
}

/** Renaming is atomic, so no run sees half a set-up, and of two that race the first wins. */
async function store(dir: string, cache: string, entry: string): Promise<void> {
  const prefix = `${CACHE_FORMAT}partial-`;
  await removeAbandoned(cache, prefix);
  const partial = mkdtempSync(join(cache, prefix));
  try {
    await copyLargeTree(dir, partial);
    renameSync(partial, entry);
  } catch (error) {
    await removeTrees(partial);
    if (!["ENOTEMPTY", "EEXIST"].includes(codeOf(error) ?? "")) throw error;
  }
}
