import type { Adapter } from "./adapter.ts";
import { claudeCode } from "./claude-code.ts";
import { codex } from "./codex.ts";
import { gemini } from "./gemini.ts";
import { opencode } from "./opencode.ts";

/** What `agent.use` can name. */
export const ADAPTERS = {
  "claude-code": claudeCode,
  codex,
  gemini,
  opencode,
} satisfies Record<string, Adapter>;

export type CliName = keyof typeof ADAPTERS;

export const CLI_NAMES = Object.keys(ADAPTERS) as CliName[];
