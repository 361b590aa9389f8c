// Installs the agent CLIs and the releases of npm that the tests run, through benchgate's own installer.
import { join } from "node:path";
import { ADAPTERS } from "../src/agents/cli/adapters.ts";
import { install } from "../src/agents/cli/install.ts";
import { DEFAULT_AGENTS } from "../src/agents/defaults.ts";
import { CLI_NAMES } from "../src/agents/schema.ts";
import { NPM_VERSIONS, TEST_CACHE_HOME } from "../test/support/agent-versions.ts";

const options = {
  cacheDir: join(TEST_CACHE_HOME, "benchgate"),
  signal: new AbortController().signal,
  onStatus: console.log,
};
await Promise.all(CLI_NAMES.map((name) => install(ADAPTERS[name].package, DEFAULT_AGENTS[name].version, options)));
await Promise.all(Object.values(NPM_VERSIONS).map((version) => install("npm", version, options)));
