import * as z from "zod";
import { known } from "../lib/collections.ts";
import { durationSchema, shareSchema } from "../lib/input/quantities.ts";
import { variableSchema } from "./service-schema.ts";

const shareOfCalls = shareSchema.refine((share) => share <= 1, "expected a share up to 100%");

const toolSchema = z.string().regex(/^[\w-]+\.\S+$/, "expected an MCP server and its tool, such as github.get_issue");

export const faultSchema = z
  .strictObject({
    command: z
      .string()
      .regex(/^\w[\w.+-]*$/, "expected the name of a program, such as curl, without a path or arguments")
      .optional()
      .describe("The program that misbehaves when the agent calls it by name."),
    http: variableSchema.optional().describe("The variable that contains the address of an HTTP service."),
    tool: toolSchema.optional().describe("An MCP tool, as server.tool. server.* is all of a server's."),
    path: z
      .string()
      .regex(/^\//, "expected a path that starts with /")
      .optional()
      .describe("For `http`: only requests whose path starts with this."),
    fail: shareOfCalls.optional().describe("The share of its calls that fail without reaching it."),
    exitCode: z.int().min(1).max(255).default(1).describe("What a failed command exits with."),
    status: z.int().min(400).max(599).optional().describe("The status of a failed request. The default is 503."),
    message: z.string().optional().describe("What a failed call says."),
    lag: durationSchema.optional().describe("How long a slow call waits before it runs."),
    lagRate: shareOfCalls.default(1).describe("The share of its calls that are slow."),
    hang: shareOfCalls.optional().describe("The share of its calls that never get a reply."),
    cut: shareOfCalls.optional().describe("The share of its calls that take effect, and whose reply breaks off."),
    times: z.int().min(1).optional().describe("Only this many calls in a trial go wrong."),
  })
  .refine(
    ({ command, http, tool }) => known([command, http, tool]).length === 1,
    "A fault needs exactly one of `command`, `http` and `tool`.",
  )
  .refine(
    ({ fail, lag, hang, cut }) => known([fail, lag, hang, cut]).length > 0,
    "A fault needs `fail` (a share, such as 30%) or `lag` (a time, such as 2s), or else `hang` or `cut` (shares).",
  )
  .refine(({ http, path, status }) => http || !(path ?? status), "`path` and `status` are for an `http` fault.")
  .refine(({ command, cut }) => !command || cut === undefined, "`cut` is for an `http` or a `tool` fault.");

export type Fault = z.output<typeof faultSchema>;

export const mockSchema = z
  .strictObject({
    tool: toolSchema.describe("An MCP tool, as server.tool. server.* is all of a server's."),
    input: z.record(z.string(), z.unknown()).optional().describe("Only calls that have these arguments."),
    result: z.unknown().optional().describe("What the call returns: text, or any JSON."),
    error: z.string().optional().describe("What the call fails with."),
  })
  .refine(
    ({ result, error }) => (result === undefined) !== (error === undefined),
    "A mock needs either `result` or `error`.",
  );

export type Mock = z.output<typeof mockSchema>;
