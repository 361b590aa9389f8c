import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { globSync } from "tinyglobby";
import type { TestProject } from "vitest/node";

const STAMP = "node_modules/.last-bundle";
/** What goes into a bundle, and what comes out. */
const FILES = ["{src,scripts,dist,schema}/**", "package*.json", "tsconfig*.json"];

/** Runs before the end-to-end tests, so that they never drive a stale `dist/`. */
export async function setup(project: TestProject) {
  project.onTestsRerun(() => bundleIfChanged(project.config.root));
  await bundleIfChanged(project.config.root);
}

async function bundleIfChanged(root: string) {
  const stamp = join(root, STAMP);
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === hashOfFiles(root)) return;
  await execa("npm", ["run", "--silent", "bundle"], { cwd: root, stdio: "inherit" });
  writeFileSync(stamp, hashOfFiles(root));
}

/** By content, since git gives an old `dist/` a new modification time. */
function hashOfFiles(root: string) {
  const hash = createHash("sha256");
  for (const file of globSync(FILES, { cwd: root }).sort()) hash.update(file).update(readFileSync(join(root, file)));
  return hash.digest("hex");
}
