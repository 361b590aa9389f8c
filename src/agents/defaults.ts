/** What `init` writes and the docs show: the release of each CLI that the tests run, and a current model for it. */
export const DEFAULT_AGENTS = {
  "claude-code": { version: "2.1.358", model: "claude-sonnet-5-5" },
  codex: { version: "0.177.3", model: "gpt-6-sol" },
  gemini: { version: "0.72.0", model: "gemini-3.8-flash" },
  opencode: { version: "1.19.5", model: "anthropic/claude-sonnet-5-5" },
  copilot: { version: "1.0.102", model: "anthropic/claude-sonnet-5-5" },
} as const;

/** The judge that messages and the docs suggest. */
export const SUGGESTED_JUDGE = "anthropic/claude-haiku-5-5";
