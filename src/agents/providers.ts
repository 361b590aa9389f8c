export const PROVIDER_NAMES = ["anthropic", "openai", "google"] as const;
export type ProviderName = (typeof PROVIDER_NAMES)[number];

/** How a program's SDK is told where its provider is. */
export interface Provider {
  /** Variables that may hold its key. The first is the usual one. */
  keys: [string, ...string[]];
  /** Variables that its SDKs read their base URL from. */
  urls: string[];
  baseUrl: string;
}

export const PROVIDERS: Record<ProviderName, Provider> = {
  anthropic: {
    keys: ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"],
    urls: ["ANTHROPIC_BASE_URL"],
    baseUrl: "https://api.anthropic.com",
  },
  openai: {
    keys: ["OPENAI_API_KEY"],
    urls: ["OPENAI_BASE_URL", "OPENAI_API_BASE"],
    baseUrl: "https://api.openai.com/v1",
  },
  google: {
    keys: ["GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY"],
    urls: ["GOOGLE_GEMINI_BASE_URL"],
    baseUrl: "https://generativelanguage.googleapis.com",
  },
};
