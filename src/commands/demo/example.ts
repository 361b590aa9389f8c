import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { git, reasonOf } from "../../git/git.ts";
import { InputError } from "../../lib/input/errors.ts";
import { packagePath } from "../../version.ts";

export const EXAMPLE_SUITE = "suites/acme";
const SKILL = `${EXAMPLE_SUITE}/skills/acme/SKILL.md`;

export const REPLAY_SUITE = `${EXAMPLE_SUITE}/replay`;

/** Two edits to the example's skill, and one to its product. Each becomes a branch. */
export const CHANGES = [
  {
    branch: "harmless",
    suite: EXAMPLE_SUITE,
    file: SKILL,
    what: "rewords a sentence of the skill",
    before: "Never edit the files in `flags/` by hand.",
    after: "Leave the files in `flags/` to it.",
    expected: "pass",
  },
  {
    branch: "harmful",
    suite: EXAMPLE_SUITE,
    file: SKILL,
    what: "makes the skill say --share where the product takes --percent",
    before: "--percent",
    after: "--share",
    expected: "regression",
  },
  {
    branch: "unseen",
    suite: REPLAY_SUITE,
    file: `${EXAMPLE_SUITE}/product/acme`,
    what: "refactors the product without changing anything that the model sees",
    before: 'need() { [ -n "$2" ] || fail "$command: missing --$1"; }',
    after: 'need() { if [ -z "$2" ]; then fail "$command: missing --$1"; fi; }',
    expected: "pass",
  },
] as const;

export type ExampleChange = (typeof CHANGES)[number];

/** Makes `dir` a git repository with the bundled example as the one commit of `main`, and a branch for each change. */
export async function makeExample(
  dir: string,
  changes: readonly ExampleChange[] = CHANGES,
  { control = true }: { control?: boolean } = {},
): Promise<void> {
  mkdirSync(dir, { recursive: true });
  cpSync(packagePath(EXAMPLE_SUITE), join(dir, EXAMPLE_SUITE), { recursive: true });
  if (!control) edit(join(dir, EXAMPLE_SUITE, "suite.yaml"), "control: plain", "# control: plain");
  const repo = git(dir, { env: FIXED });
  await repo.raw("init", "--initial-branch=main").catch((error: unknown) => {
    throw new InputError(`Cannot make a git repository: ${reasonOf(error)}. benchgate needs git 2.31 or newer.`);
  });
  await repo.raw("add", "--all", "--force", "--verbose");
  await repo.raw("commit", "--message=Add the acme example");
  for (const { branch, file, what, before, after } of changes) {
    await repo.raw("switch", "--create", branch);
    edit(join(dir, file), before, after);
    await repo.raw("commit", "--all", `--message=A change that ${what}`);
    await repo.raw("switch", "main");
  }
}

function edit(file: string, before: string, after: string): void {
  writeFileSync(
    file,
    readFileSync(file, "utf8").replace(before, () => after),
  );
}

/** The same commits on every machine, whatever its settings for signing or line ends. */
const FIXED = {
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  ...Object.fromEntries(
    ["AUTHOR", "COMMITTER"].flatMap((role) => [
      [`GIT_${role}_NAME`, "benchgate demo"],
      [`GIT_${role}_EMAIL`, "demo@example.com"],
      [`GIT_${role}_DATE`, "2026-01-01T00:00:00Z"],
    ]),
  ),
};
