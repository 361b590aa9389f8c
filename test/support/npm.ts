import { existsSync } from "node:fs";
import { join } from "node:path";
import type { TestContext } from "vitest";
import { NPM_VERSIONS, TEST_CACHE_HOME } from "./agent-versions.ts";
import { missing } from "./needs.ts";

/** The folder to put on PATH for a release of npm. */
export function needNpm(context: TestContext, major: keyof typeof NPM_VERSIONS) {
  const installs = join(TEST_CACHE_HOME, "benchgate/agents", `${process.platform}-${process.arch}`);
  const bin = join(installs, "npm", NPM_VERSIONS[major], "node_modules/.bin");
  return existsSync(bin) ? bin : missing(context, `npm ${major} is not installed (npx tsx scripts/install-agents.ts)`);
}
