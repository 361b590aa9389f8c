import { posix } from "node:path";
import * as z from "zod";
import { sortedSet } from "../../lib/collections.ts";
import { leaves } from "../../lib/input/paths.ts";
import { MEGABYTE, decodeText } from "../../lib/input/text.ts";
import type { GradedWorkspace } from "../evidence.ts";
import { type CheckFinding, PASSED, commonKeys, defineKind } from "../kind.ts";
import { NEEDS_NUMBER, describeTests, hasItsNumber, listOf, oneOrMore, testText, textKeys } from "../text.ts";
import { globOf, isGlob } from "./file-glob.ts";

const LARGEST_FILE = 16 * MEGABYTE;
const MOST_FILES = 10_000;

const pathSchema = z
  .string()
  .min(1)
  .refine((path) => !/^!?\//.test(path) && !leaves(posix.normalize(path)), "expected a path inside the workspace")
  .refine((path) => !path.includes("\\"), "expected a path with / between its folders");

const schema = z
  .strictObject({
    file: oneOrMore(pathSchema).describe(
      "A file or folder in the workspace, or globs. With no other key, the check passes if it exists.",
    ),
    ...textKeys,
    absent: z.boolean().optional().describe("Nothing is at this path."),
    unchanged: z.boolean().optional().describe("The agent left it as it was. False: the agent changed it."),
    created: z.boolean().optional().describe("The agent made a new file there. False: it made none."),
    ...commonKeys,
  })
  .refine(hasItsNumber, NEEDS_NUMBER)
  .refine(
    (check) => !check.absent || (check.unchanged === undefined && describeTests(check).length === 0),
    "A file that is `absent` cannot pass any other test. Keep one or the other.",
  )
  .refine(
    (check) =>
      check.created === undefined ||
      ((check.absent ?? check.unchanged) === undefined && describeTests(check).length === 0),
    "`created` takes no other test. Give that a check of its own.",
  );

type FileCheck = z.output<typeof schema>;

export const fileCheck = defineKind({
  key: "file",
  schema,
  needs: ({ unchanged, created }) => ((unchanged ?? created) === undefined ? "files" : "changes"),
  label(check) {
    const states = check.unchanged === undefined ? [] : [check.unchanged ? "is unchanged" : "is changed"];
    if (check.created !== undefined) states.push(check.created ? "is created" : "is not created");
    const tests = [...states, ...describeTests(check)];
    return `${listOf(check.file).join(", ")} ${check.absent ? "is absent" : tests.join(", ") || "exists"}`;
  },
  test(check, { workspace }) {
    if (check.created !== undefined) return testCreated(check, workspace!);
    return isGlob(check.file) ? testGlob(check, workspace!) : testFile(check, String(check.file), workspace!);
  },
});

function testFile(check: Partial<FileCheck>, file: string, workspace: GradedWorkspace): CheckFinding {
  const { absent, unchanged } = check;
  const found = workspace.find(file);
  if (absent) return "problem" in found && found.missing ? PASSED : { is: "failed", output: `${file} exists.` };

  if (unchanged !== undefined) {
    const change = workspace.changeAt(file) ?? ("path" in found ? workspace.changeAt(found.path) : undefined);
    if (unchanged && change !== undefined) return { is: "violated", output: `The agent changed ${change}.` };
    if (!unchanged && change === undefined) return { is: "missed", output: `The agent did not change ${file}.` };
  }
  if ("problem" in found) return { is: "failed", output: `${file} ${found.problem}.` };
  if (!found.stats.isFile() && !found.stats.isDirectory()) {
    return { is: "failed", output: `${file} is neither a file nor a folder.` };
  }
  if (describeTests(check).length === 0) return PASSED;

  const read = workspace.readFile(file, LARGEST_FILE);
  if ("problem" in read) return { is: "failed", output: `${file} ${read.problem}.` };
  const finding = testText(check, decodeText(read.bytes), file);
  // The file may have been so before the agent came.
  return finding.is === "missed" || finding.is === "violated" ? { ...finding, is: "failed" } : finding;
}

/** Some file must pass the tests that ask for text, and every file those that forbid text. */
async function testGlob(check: FileCheck, workspace: GradedWorkspace): Promise<CheckFinding> {
  const { absent, unchanged, lacks, notMatches } = check;
  const { patterns, matches } = globOf(check.file);
  const shown = listOf(check.file).join(", ");
  if (unchanged !== undefined) {
    const change = workspace.changeAt(".", (path) => matches(path), patterns);
    if (unchanged && change !== undefined) return { is: "violated", output: `The agent changed ${change}.` };
    if (!unchanged && change === undefined) return { is: "missed", output: `The agent did not change ${shown}.` };
  }
  const listed = await Promise.all(patterns.map((pattern) => workspace.glob(pattern)));
  const files = sortedSet(listed.flat()).filter((file) => matches(file));
  if (absent) return files.length === 0 ? PASSED : { is: "failed", output: `${files[0]} exists.` };
  if (files.length === 0) return { is: "failed", output: `No file matches ${shown}.` };
  if (files.length > MOST_FILES && describeTests(check).length > 0) {
    return { is: "failed", output: `More than ${MOST_FILES} files match ${shown}, which is too many to read.` };
  }

  let first: CheckFinding | undefined;
  for (const file of (lacks ?? notMatches) === undefined ? [] : files) {
    const finding = testFile({ lacks, notMatches }, file, workspace);
    if (finding.is !== "held") return finding;
  }
  for (const file of files) {
    const finding = testFile({ ...check, unchanged: undefined }, file, workspace);
    if (finding.is === "held") return PASSED;
    first ??= finding;
  }
  return files.length === 1 ? first! : { ...first!, output: `None of ${files.length} files passes. ${first!.output}` };
}

function testCreated({ file, created }: FileCheck, workspace: GradedWorkspace): CheckFinding {
  const { matches, patterns } = isGlob(file) ? globOf(file) : { matches: () => true, patterns: [] };
  const made = workspace.changeAt(isGlob(file) ? "." : String(file), (path, isNew) => isNew && matches(path), patterns);
  if (made === undefined)
    return created ? { is: "missed", output: `The agent did not create ${listOf(file).join(", ")}.` } : PASSED;
  return created ? PASSED : { is: "violated", output: `The agent created ${made}.` };
}
