import { homedir } from "node:os";
import { join } from "node:path";

export const TESTED_VERSIONS = { "claude-code": "2.1.358", codex: "0.177.3", gemini: "0.72.0", opencode: "1.19.5" };

/** Where scripts/install-agents.ts puts them: the tests' `XDG_CACHE_HOME`. */
export const TEST_CACHE_HOME = process.env["BENCHGATE_TEST_CACHE"] ?? join(homedir(), ".cache/benchgate-test");
