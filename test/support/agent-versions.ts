import { homedir } from "node:os";
import { join } from "node:path";
import { DEFAULT_AGENTS } from "../../src/agents/defaults.ts";
import { mapValues } from "../../src/lib/collections.ts";

export const TESTED_VERSIONS = mapValues(DEFAULT_AGENTS, ({ version }) => version);

/** Where scripts/install-agents.ts puts them: the tests' `XDG_CACHE_HOME`. */
export const TEST_CACHE_HOME = process.env["BENCHGATE_TEST_CACHE"] ?? join(homedir(), ".cache/benchgate-test");

/** npm 12 refuses a git URL that npm 11 takes. */
export const NPM_VERSIONS = { 11: "11.19.1", 12: "12.2.3" };
