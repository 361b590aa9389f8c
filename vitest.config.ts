import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { dirname, resolve } from "node:path";
import { globSync } from "tinyglobby";
import { defineConfig } from "vitest/config";
import { countReporter } from "./test/support/count-reporter.ts";

const ROOT = import.meta.dirname;
const TESTS = "test/**/*.test.ts";
const endToEnd = globSync(TESTS, { cwd: ROOT }).filter(startsPrograms);

export default defineConfig({
  test: {
    projects: [
      { extends: true, test: { name: "fast", include: [TESTS], exclude: endToEnd } },
      { extends: true, test: { name: "e2e", include: endToEnd, globalSetup: "test/support/fresh-build.ts" } },
    ],
    // Most tests wait for programs that they start, so no core needs to be kept free.
    maxWorkers: availableParallelism(),
    testTimeout: 120_000,
    hookTimeout: 180_000,
    reporters: ["default", countReporter],
  },
});

/** Whether a test file, or a helper under test/ that it leads to, imports execa or child_process. */
function startsPrograms(test: string): boolean {
  const files = new Set([resolve(ROOT, test)]);
  for (const file of files) {
    for (const [, name = ""] of readFileSync(file, "utf8").matchAll(/^import (?!type )[^;]*? from "(.+)";$/gm)) {
      if (name === "execa" || name === "node:child_process") return true;
      const path = resolve(dirname(file), name);
      if (name.startsWith(".") && path.startsWith(resolve(ROOT, "test"))) files.add(path);
    }
  }
  return false;
}
