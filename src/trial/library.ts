import { AGENT } from "../gateway/routes.ts";
import { judgeSecrets } from "../grading/judge/index.ts";
import { once } from "../lib/collections.ts";
import type { Library, Treatment } from "../suite/model.ts";
import { toolchainVariables } from "./environment/toolchains.ts";
import { type Variables, pick } from "./environment/variables.ts";
import { copyWithout } from "./environment/workspace/copy-over.ts";
import { type Template, filesHolding, templateIn } from "./environment/workspace/template.ts";
import { type ModelAccess, keysOfGateway } from "./model-access.ts";
import type { BrokenArm } from "./model.ts";
import { proxyPasswords, spellingsOf } from "./redact.ts";
import type { TrialRunner } from "./runner.ts";
import { restoreSetup, saveSetup, setupCacheEntry } from "./setup-cache.ts";
import { runSetupCommand } from "./setup-command.ts";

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

  const { platform, arch, versions } = process;
  const machine = [platform, arch, versions.modules, host.sandbox !== undefined, toolchainVariables(env)];
  const given = [...Object.values(secrets), ...proxyPasswords(env), ...runner.readableSecrets];
  const key = [library.fingerprint, ...machine, ...Object.keys(secrets).sort()];
  const entry = await setupCacheEntry(runner.cacheDir, key, given);
  const cached = await restoreSetup(entry, () => host.newFolder());
  if (cached) return templateIn(cached);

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
  // Without the sandbox it could find secrets that it was not given, and that would not encrypt its result.
  const others = runner.secretValues.filter((value) => !given.includes(value));
  const [leak] = await filesHolding(made.dir!, spellingsOf(others), "any");
  if (leak === undefined) await saveSetup(entry, made.dir!);
  else
    runner.warn(
      `The library's setup left a secret in ${leak.replace(/^workspace\//, "")}, so its result is not cached. Have it remove that file.`,
    );
  return made;
}
