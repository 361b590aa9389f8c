import type { LanguageModel } from "ai";
import type { JudgeSpec } from "./schema.ts";

interface Provider {
  secret?: string;
  connect(model: string, settings: { apiKey?: string; baseURL?: string }): Promise<LanguageModel>;
}

// The addresses are spelt out, or the libraries would take them from variables that were set for an agent.
const PROVIDERS: Record<string, Provider> = {
  anthropic: {
    secret: "ANTHROPIC_API_KEY",
    connect: async (model, { apiKey, baseURL = "https://api.anthropic.com/v1" }) =>
      (await import("@ai-sdk/anthropic")).createAnthropic({ apiKey, baseURL })(model),
  },
  openai: {
    secret: "OPENAI_API_KEY",
    connect: async (model, { apiKey, baseURL = "https://api.openai.com/v1" }) =>
      (await import("@ai-sdk/openai")).createOpenAI({ apiKey, baseURL })(model),
  },
  google: {
    secret: "GEMINI_API_KEY",
    connect: async (model, settings) => (await import("@ai-sdk/google")).createGoogleGenerativeAI(settings)(model),
  },
  compatible: {
    async connect(model, { apiKey, baseURL = "" }) {
      const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
      return createOpenAICompatible({ name: "compatible", apiKey, baseURL, supportsStructuredOutputs: true })(model);
    },
  },
};

/** The variable that holds the judge's key. A compatible server may need none. */
export function judgeSecrets(spec: JudgeSpec): string[] {
  const secret = spec.secret ?? providerOf(spec).secret;
  return secret === undefined ? [] : [secret];
}

export function connect(spec: JudgeSpec, apiKey: string | undefined): Promise<LanguageModel> {
  return providerOf(spec).connect(spec.model.slice(spec.model.indexOf("/") + 1), { apiKey, baseURL: spec.baseUrl });
}

function providerOf({ model }: JudgeSpec): Provider {
  const provider = PROVIDERS[model.slice(0, model.indexOf("/"))];
  if (!provider) throw new Error(`no provider for the judge ${model}`);
  return provider;
}
