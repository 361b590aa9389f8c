import { existsSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { folder } from "../support/folders.ts";
import { product, suite } from "../support/product.ts";
import { commandsIn, example } from "./pages.ts";
import { shellIn } from "./shell.ts";

test("the GitLab recipe blocks a harmful merge request in a shallow clone, and leaves the artifacts that it names", async () => {
  const { script, artifacts } = parse(example("docs/recipes.md", "merge_request_event")).agents;
  const origin = product({ "suites/sdk/suite.yaml": suite() });
  origin.commit({ "broken.txt": "b\n" });
  const dir = join(folder(), "build");
  await execa("git", ["clone", "-q", "--depth=1", `file://${origin.dir}`, dir]);
  const [install, gate] = script;

  // test/package.test.ts runs that command.
  expect(install).toBe(commandsIn(example("README.md", "npm install --global"))[0]);
  const env = { CI_MERGE_REQUEST_TARGET_BRANCH_SHA: "", CI_MERGE_REQUEST_DIFF_BASE_SHA: origin.first };
  expect(await shellIn(dir, { env })(gate, 1)).toMatch(/regressed: b\b/);
  expect([...artifacts.paths, artifacts.reports.junit].filter((file) => !existsSync(join(dir, file)))).toEqual([]);
});
