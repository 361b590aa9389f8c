import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { type TestContext, expect } from "vitest";
import { shellIn } from "../docs/shell.ts";
import { CLI } from "./cli.ts";
import { folder } from "./folders.ts";
import { needProgram } from "./needs.ts";

/** A shell in which `node`, and so `benchgate`, is Node 20. Every other test runs on the Action's Node. */
export async function shellOnNode20(context: TestContext, cwd: string, env = {}) {
  const bin = folder();
  symlinkSync(needProgram(context, "node20"), join(bin, "node"));
  symlinkSync(CLI, join(bin, "benchgate"));
  const sh = shellIn(cwd, { bin, env });
  expect(await sh("node --version")).toMatch(/^v20\./);
  return sh;
}
