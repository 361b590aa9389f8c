import * as z from "zod";
import { SUGGESTED_JUDGE } from "../../agents/defaults.ts";

export const judgeSchema = z
  .strictObject({
    model: z
      .string()
      .regex(
        /^(anthropic|openai|google|compatible)\/\S+$/,
        `expected anthropic/, openai/, google/ or compatible/ and then a model, such as ${SUGGESTED_JUDGE}`,
      )
      .describe("provider/model. The provider is anthropic, openai, google, or compatible for any OpenAI-style URL."),
    baseUrl: z
      .string()
      .regex(/^https?:\/\/\S+$/i, "expected an address that starts with http:// or https://")
      .optional()
      .describe("The API's address with its version, such as https://gateway.example/v1."),
    secret: z
      .string()
      .regex(/^[A-Za-z_]\w*$/, "expected the name of an environment variable, not the key itself")
      .optional()
      .describe("The variable that contains the key, if it is not the provider's usual one."),
  })
  .refine(({ model, baseUrl }) => baseUrl !== undefined || !model.startsWith("compatible/"), {
    message: "A compatible/ model needs a baseUrl.",
    path: ["model"],
  });

export type JudgeSpec = z.output<typeof judgeSchema>;
