import * as z from "zod";
import { judgeSchema } from "../grading/judge/schema.ts";

export const MOST_TURNS = 100;

export const textSchema = z.string().regex(/\S/, "expected some text");

const USER_ROLE = /^\s*(user|human|customer)\s*$/i;
const OTHER_ROLE = /^\s*(assistant|ai|agent|bot|model|system|developer|tool|function)\s*$/i;

const messageSchema = z
  .looseObject({
    role: z
      .string()
      .refine((role) => USER_ROLE.test(role) || OTHER_ROLE.test(role), "expected user, assistant, system or tool"),
    content: z.union([z.string(), z.array(z.looseObject({ text: z.string().optional() }))]).nullish(),
  })
  .transform(({ role, content }) => {
    const parts = typeof content === "string" ? [{ text: content }] : (content ?? []);
    // Anthropic's API sends a tool's result as the user's message.
    const isResult = parts.length > 0 && parts.every((part) => "type" in part && part["type"] === "tool_result");
    return USER_ROLE.test(role) && !isResult ? parts.flatMap(({ text }) => text ?? []).join("\n") : null;
  })
  .refine((text) => text === null || /\S/.test(text), "expected some text as the user's `content`");

/** Texts, or messages as chat APIs have them. Only the user's are kept, since the agent writes its own. */
export const messagesSchema = z
  .array(z.union([textSchema, messageSchema]))
  .transform((all) => all.filter((text) => text !== null))
  .refine((all) => all.length <= MOST_TURNS, `expected at most ${MOST_TURNS} user messages`);

/** Read as text, so that `007` keeps its zeros. Editors should still accept it without quotes. */
const factSchema = z.string().meta({ type: ["string", "number", "boolean"] });

export const userSchema = z.strictObject({
  goal: textSchema.describe("What the user wants, and how they behave."),
  facts: z
    .union([z.string(), z.array(z.string()), z.record(z.string(), factSchema)])
    .optional()
    .describe("What the user knows, and says when asked."),
  maxTurns: z.int().min(2).max(MOST_TURNS).default(10).describe("The most messages that the user sends in all."),
  model: judgeSchema.shape.model.optional().describe("Another model of the judge's provider."),
});

export type UserSpec = z.output<typeof userSchema>;
