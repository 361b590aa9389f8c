import * as z from "zod";
import { DEFAULT_AGENTS } from "./defaults.ts";
import { PROVIDER_NAMES } from "./providers.ts";

/** The agent CLIs that `agent.use` can name. */
export const CLI_NAMES = ["claude-code", "codex", "gemini", "opencode", "copilot"] as const;
export type CliName = (typeof CLI_NAMES)[number];

export const EXACT_VERSION = /^\d+\.\d+\.\d+(-[\w.-]+)?$/;

const address = z.string().regex(/^(https?:\/\/\S|\$\{)/i, "expected an address that starts with http:// or https://");

const headers = z
  .record(z.string(), z.string())
  .default({})
  .describe("Request headers. ${NAME} is replaced by one of the treatment's secrets or env values.");

/** For a program of the user's own that asks a model. */
export const providerKeys = {
  provider: z.enum(PROVIDER_NAMES).optional().describe("Points this provider's SDK at benchgate's gateway."),
  baseUrl: address.optional().describe("Where the gateway sends its requests, if not to the provider."),
};

const commandAgent = z.strictObject({
  command: z
    .string()
    .min(1, "expected a shell command")
    .describe("Runs in the workspace, with the prompt on standard input. Its standard output is the answer."),
  ...providerKeys,
});

const cliAgent = z.strictObject({
  use: z.enum(CLI_NAMES).describe("An agent CLI, which benchgate installs from npm."),
  model: z
    .string()
    .regex(/^[^\s-]\S*$/, `expected a model's name, such as ${DEFAULT_AGENTS["claude-code"].model}`)
    .describe("The model, as that CLI names it. For opencode and copilot: provider/model."),
  version: z
    .string()
    .regex(EXACT_VERSION, "expected an exact version, such as 2.1.358")
    .optional()
    .describe("The CLI's exact version. Without it, a gate uses that of the stored baseline, or else the latest."),
  baseUrl: address.optional().describe("A gateway or another server that speaks the provider's API."),
  args: z.array(z.string()).default([]).describe("Further arguments for the CLI."),
});

const place = z.string().min(1).optional();

const replySchema = z.strictObject({
  answer: place,
  session: place.describe("Where the service names the session, if it makes the id itself."),
  steps: place.describe("Where the list of tool calls is."),
  step: z
    .strictObject({ tool: place, input: place, output: place, error: place })
    .optional()
    .describe("Where each part is within one step."),
  model: place,
  inputTokens: place,
  cachedTokens: place,
  outputTokens: place,
  costUsd: place,
  fallback: place,
});

const httpAgent = z.strictObject({
  use: z.enum(["http"]).describe("A service of your own."),
  url: address.describe("Each task is posted here as JSON. The reply is a report with an answer."),
  headers,
  body: z
    .record(z.string(), z.unknown())
    .optional()
    .describe("The request, in the service's own shape. {{prompt}}, {{messages}} and {{session}} are filled in."),
  reply: replySchema
    .optional()
    .describe("Where the reply has each part of a report, such as choices.0.message.content."),
});

export const agentSchema = z.union([commandAgent, cliAgent, httpAgent]);

export type AgentSpec = z.output<typeof agentSchema>;
export type CommandSpec = z.output<typeof commandAgent>;
export type CliSpec = z.output<typeof cliAgent>;
export type HttpSpec = z.output<typeof httpAgent>;

export const mcpServerSchema = z.union([
  z.strictObject({
    command: z.string().min(1, "expected a program").describe("The program of a stdio server. No shell reads it."),
    args: z
      .array(z.string())
      .default([])
      .describe("Its arguments. ${BENCHGATE_SOURCE} is the copy of the repository under test."),
    env: z.record(z.string(), z.string()).default({}).describe("Added to the treatment's env and secrets."),
  }),
  z.strictObject({ url: address.describe("The address of a Streamable HTTP server."), headers }),
]);

export type McpServer = z.output<typeof mcpServerSchema>;
