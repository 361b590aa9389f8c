import { lstatSync } from "node:fs";
import { join } from "node:path";
import { refuseBadRubrics } from "../../grading/schema.ts";
import { InputError } from "../../lib/input/errors.ts";
import { terminalText } from "../../lib/text/escape.ts";
import { plural } from "../../lib/text/format.ts";
import { idlePaths, pathsNamedBy } from "../../suite/arm.ts";
import type { Treatment } from "../../suite/model.ts";
import { secretsOf, unsetIn } from "../../suite/secrets.ts";
import type { CommandContext } from "../shared/options.ts";
import { type SuiteOptions, type Version, withSuite } from "../shared/run-context.ts";
import { refuseUninstalledSkills, refuseUnloadable } from "./installed-skills.ts";

export interface Validated {
  name: string;
  path: string;
  tasks: number;
  checks: number;
  treatments: string[];
  warnings: string[];
}

/** Loads the working tree's suite and says what would stop a run. It runs nothing. */
export function validateCommand(options: SuiteOptions, context: CommandContext): Promise<Validated> {
  return withSuite(options, context, async (version) => {
    const validated = await validateVersion(version);
    const unset = unsetIn(context.env, secretsOf(version.suite, Object.values(version.suite.treatments)));
    validated.warnings.push(...unset.map((name) => `${name} is not set here, and a run needs it.`));
    return validated;
  });
}

export async function validateVersion(version: Version): Promise<Validated> {
  const { suite, snapshot } = version;
  await refuseBadRubrics(suite.tasks);
  const treatments = Object.values(suite.treatments);
  for (const treatment of treatments) {
    refuseMissingFiles(version, treatment);
    refuseUnloadable(suite, snapshot.dir, treatment);
  }
  refuseUninstalledSkills(suite, snapshot.dir);
  return {
    name: suite.name,
    path: suite.path,
    tasks: suite.tasks.length,
    checks: suite.tasks.reduce((sum, { rubric }) => sum + rubric.length, 0),
    treatments: Object.keys(suite.treatments),
    warnings: [
      ...suite.warnings,
      ...snapshot.warnings,
      ...(suite.treatment === undefined
        ? ["`gate` and `record` need `gate: { treatment: NAME }`, as there are several."]
        : []),
      ...new Set(
        treatments
          .flatMap((each) => idlePaths(each, [snapshot]))
          .map((glob) => `"${glob}" in \`paths\` matches no file.`),
      ),
    ],
  };
}

export function describeValidated({ name, tasks, checks, treatments, warnings }: Validated): string {
  const counts = `${plural(tasks, "task")}, ${plural(checks, "check")}, ${plural(treatments.length, "treatment")}`;
  const lines = [
    `${name} is valid: ${counts} (${treatments.join(", ")}).`,
    ...warnings.map((text) => `Warning: ${text}`),
  ];
  return terminalText(lines.join("\n"));
}

/** A `build` may make these files, so only a treatment without one can be checked before it runs. */
function refuseMissingFiles({ suite, snapshot }: Version, treatment: Treatment): void {
  if (treatment.build !== undefined) return;
  const missing = pathsNamedBy(treatment).find(
    (path) => !lstatSync(join(snapshot.dir, path), { throwIfNoEntry: false }),
  );
  if (missing === undefined) return;
  throw new InputError(
    `treatment "${treatment.name}" names "${missing}", which does not exist. A treatment's paths start at the repository's root.`,
    { file: suite.path },
  );
}
