import { posix } from "node:path";
import * as z from "zod";
import { leaves } from "../../lib/input/paths.ts";
import { MEGABYTE, decodeText } from "../../lib/input/text.ts";
import type { GradedWorkspace } from "../evidence.ts";
import { type CheckFinding, HELD, commonKeys, defineKind } from "../kind.ts";
import { NEEDS_NUMBER, describeTests, hasItsNumber, testText, textKeys } from "../text.ts";

const LARGEST_FILE = 16 * MEGABYTE;

const schema = z
  .strictObject({
    file: z
      .string()
      .min(1)
      .refine(
        (path) => !posix.isAbsolute(path) && !leaves(posix.normalize(path)),
        "expected a path inside the workspace",
      )
      .refine((path) => !path.includes("*"), "expected one path. For a pattern, use a `run` check")
      .refine((path) => !path.includes("\\"), "expected a path with / between its folders")
      .describe("A file or folder in the workspace. With no other key, the check holds where it exists."),
    ...textKeys,
    absent: z.boolean().optional().describe("Nothing is at this path."),
    unchanged: z.boolean().optional().describe("The agent left it as it was. False: the agent changed it."),
    ...commonKeys,
  })
  .refine(hasItsNumber, NEEDS_NUMBER)
  .refine(
    (check) => !check.absent || (check.unchanged === undefined && describeTests(check).length === 0),
    "A file that is `absent` cannot pass any other test. Keep one or the other.",
  );

export const fileCheck = defineKind({
  key: "file",
  schema,
  needs: ({ unchanged }) => (unchanged === undefined ? "files" : "changes"),
  label(check) {
    const states = check.unchanged === undefined ? [] : [check.unchanged ? "is unchanged" : "is changed"];
    const tests = [...states, ...describeTests(check)];
    return `${check.file} ${check.absent ? "is absent" : tests.join(", ") || "exists"}`;
  },
  test: (check, { workspace }) => testFile(check, workspace!),
});

function testFile(check: z.output<typeof schema>, workspace: GradedWorkspace): CheckFinding {
  const { file, absent, unchanged } = check;
  const found = workspace.find(file);
  if (absent) return "problem" in found && found.missing ? HELD : { is: "failed", output: `${file} exists.` };

  if (unchanged !== undefined) {
    const change = workspace.changeAt(file) ?? ("path" in found ? workspace.changeAt(found.path) : undefined);
    if (unchanged && change !== undefined) return { is: "violated", output: `The agent changed ${change}.` };
    if (!unchanged && change === undefined) return { is: "missed", output: `The agent did not change ${file}.` };
  }
  if ("problem" in found) return { is: "failed", output: `${file} ${found.problem}.` };
  if (!found.stats.isFile() && !found.stats.isDirectory()) {
    return { is: "failed", output: `${file} is neither a file nor a folder.` };
  }
  if (describeTests(check).length === 0) return HELD;

  const read = workspace.readFile(file, LARGEST_FILE);
  if ("problem" in read) return { is: "failed", output: `${file} ${read.problem}.` };
  const finding = testText(check, decodeText(read.bytes), file);
  // The file may have been so before the agent came.
  return finding.is === "missed" || finding.is === "violated" ? { ...finding, is: "failed" } : finding;
}
