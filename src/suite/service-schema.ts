import * as z from "zod";
import { providerKeys } from "../agents/schema.ts";
import { durationSchema } from "../lib/input/quantities.ts";

export const variableSchema = z.string().regex(/^[A-Za-z_]\w*$/, "expected the name of an environment variable");

const settingSchema = variableSchema.refine(
  (name) => !/^BENCHGATE_(SOURCE|TASK|TRIAL|SEED|REPORT|ANSWER|MESSAGES|SESSION)$/.test(name),
  "benchgate sets this variable itself. Choose another name.",
);

export const envSchema = z.record(settingSchema, z.string()).default({});

export const commandSchema = z.string().min(1);

const portSchema = z.int().min(1).max(65_535);

const serviceSchema = z.strictObject({
  command: commandSchema.describe("Starts the service, in the workspace. It is ended with the trial."),
  ready: z
    .union(
      [portSchema, z.string().regex(/^\d+$/).transform(Number).pipe(portSchema), commandSchema],
      "expected a URL, a port or a command",
    )
    .describe("A URL that replies, a port that accepts, or a command that exits 0 once the service is ready."),
  env: envSchema.describe("Variables for this service alone."),
  timeout: durationSchema.prefault("60s").describe("How long it may take to become ready."),
  ...providerKeys,
});

export type Service = z.output<typeof serviceSchema>;

export const servicesSchema = z
  .record(z.string().regex(/^[A-Za-z][\w-]*$/, "expected a name of letters, digits, _ and -"), serviceSchema)
  .default({})
  .describe("Programs that run beside the agent and its checks. They start in this order, in each trial.");
