export const CLI_NAMES = ["claude-code", "codex", "gemini", "opencode"] as const;
