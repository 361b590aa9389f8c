import type { CliName } from "../schema.ts";
import type { Adapter } from "./adapter.ts";
import { claudeCode } from "./claude-code.ts";
import { codex } from "./codex.ts";
import { copilot } from "./copilot.ts";
import { gemini } from "./gemini.ts";
import { opencode } from "./opencode.ts";

export const ADAPTERS: Record<CliName, Adapter> = { "claude-code": claudeCode, codex, gemini, opencode, copilot };
