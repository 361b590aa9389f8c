import { anthropic } from "./anthropic.ts";
import { gemini } from "./gemini.ts";
import { chat, responses } from "./openai.ts";
import type { Protocol } from "./protocol.ts";

/** Undefined for a request that asks no model for a reply, which is passed through. */
export function protocolOf(method: string, path: string): Protocol | undefined {
  if (method !== "POST" || path.includes("/threads/")) return undefined;
  return [anthropic, responses, chat, gemini].find((protocol) => protocol.path.test(path));
}
