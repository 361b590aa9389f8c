import { existsSync, lstatSync, mkdirSync, symlinkSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join } from "node:path";

/** Variables that say where a toolchain is installed, each with its usual place in the user's home, if it has one. */
const HOMES: Record<string, string | undefined> = {
  RUSTUP_HOME: ".rustup",
  PYENV_ROOT: ".pyenv",
  RBENV_ROOT: ".rbenv",
  NVM_DIR: ".nvm",
  VOLTA_HOME: ".volta",
  ASDF_DATA_DIR: ".asdf",
  MISE_DATA_DIR: ".local/share/mise",
  SDKMAN_DIR: ".sdkman",
  UV_PYTHON_INSTALL_DIR: ".local/share/uv/python",
};

/** What the `setup-*` actions and GitHub's runner images set. These name folders too. */
const FOLDERS =
  /^(JAVA_HOME(_\d+_\w+)?|M2_HOME|MAVEN_HOME|GRADLE_HOME|ANDROID_(HOME|SDK_ROOT|NDK_HOME)|GOROOT(_\w+)?|DOTNET_ROOT(_\w+)?|pythonLocation|Python[23]?_ROOT_DIR|PKG_CONFIG_PATH|LD_LIBRARY_PATH|CONDA_PREFIX)$/;
const SETTINGS =
  /^(RUSTUP_TOOLCHAIN|(PYENV|RBENV)_VERSION|ASDF_\w+_VERSION|GOTOOLCHAIN|UV_PYTHON|DOTNET_(NOLOGO|CLI_TELEMETRY_OPTOUT|SKIP_FIRST_TIME_EXPERIENCE|MULTILEVEL_LOOKUP))$/;

/** Where package managers put what a project needs to build and run. A `setup` passes these on from its HOME. */
const KEPT = [
  ".m2/repository",
  ".gradle/caches",
  ".gradle/wrapper",
  ".cargo/registry",
  ".cargo/git",
  ".nuget/packages",
  "go/pkg/mod",
  ".local/share/uv/python",
  ".cache/ms-playwright",
];

/** What toolchains need of the job's variables. A trial has another HOME, so their usual places are spelt out. */
export function toolchainVariables(job: NodeJS.ProcessEnv): Record<string, string> {
  const usual = Object.entries(HOMES).map(([name, place]) => [
    name,
    job[name] ?? (job["HOME"] && join(job["HOME"], place!)),
  ]);
  const given = Object.entries(job).filter(([name]) => FOLDERS.test(name) || SETTINGS.test(name));
  return Object.fromEntries([...usual.filter(([, dir]) => dir && existsSync(dir)), ...given]);
}

/** The folders that those variables name, which the sandbox must show. */
export function toolchainFolders(job: NodeJS.ProcessEnv): string[] {
  return Object.entries(toolchainVariables(job))
    .filter(([name]) => !SETTINGS.test(name))
    .flatMap(([, value]) => value.split(delimiter))
    .filter((path) => isAbsolute(path));
}

/** Without the sandbox, Java would take the user's own home from passwd, and trials would share its Maven repository. */
export function javaHomeVariables(home: string): Record<string, string> {
  return { MAVEN_OPTS: `-Duser.home=${home}`, GRADLE_USER_HOME: join(home, ".gradle") };
}

/** Makes an empty folder in `tools` for each place that a `setup` may fill. */
export function makeKeptFolders(tools: string): void {
  for (const place of KEPT) mkdirSync(join(tools, place), { recursive: true });
}

/** Links a HOME to the kept folders that `tools` has. Programs see `tools` at `seenAs`. */
export function linkKeptFolders(home: string, tools: string, seenAs: string): void {
  for (const place of KEPT.filter((each) => lstatSync(join(tools, each), { throwIfNoEntry: false }))) {
    mkdirSync(dirname(join(home, place)), { recursive: true });
    symlinkSync(join(seenAs, place), join(home, place));
  }
}
