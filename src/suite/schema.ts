import * as z from "zod";
import { agentSchema, mcpServerSchema } from "../agents/schema.ts";
import { fallbackSchema, pricesSchema } from "../agents/trajectory/schema.ts";
import { patternSchema } from "../agents/trajectory/schema.ts";
import { policySchema } from "../decide/policy.ts";
import { judgeSchema } from "../grading/judge/schema.ts";
import { durationSchema } from "../lib/input/quantities.ts";
import { DEFAULT_CONCURRENCY, DEFAULT_RETRIES } from "../scheduler/options.ts";
import { defaultsSchema } from "./defaults.ts";
import { variableSchema, commandSchema, envSchema, servicesSchema } from "./service-schema.ts";
import { nameSchema, pathSchema, remoteSchema } from "./task-schema.ts";

const secretSchema = variableSchema.refine(
  (name) => !/^(INPUT|ACTIONS)_/i.test(name),
  "INPUT_* and ACTIONS_* contain the job's own tokens, which no agent may have. Pass the secret under another name.",
);

export const treatmentSchema = z.strictObject({
  extends: nameSchema.optional().describe("Starts from another treatment. Maps merge; lists and values replace."),
  agent: agentSchema,
  secrets: z.array(secretSchema).optional().describe("Variables of the job that the agent gets. They are redacted."),
  build: commandSchema
    .optional()
    .describe("Runs once for the base and once for the change, each in its own copy of the source."),
  setup: commandSchema
    .optional()
    .describe("Runs once for the base and once for the change, each in its own copy of the library."),
  instructions: pathSchema.optional().describe("A file of instructions, from the repository's root."),
  skills: z.array(pathSchema).default([]).describe("Folders of skills or globs, from the repository's root."),
  plugins: z.array(pathSchema).default([]).describe("Folders of Claude Code plugins or globs, from the same root."),
  mcp: z.record(z.string().regex(/^[\w-]+$/, "expected letters, digits, _ and -"), mcpServerSchema).default({}),
  env: envSchema,
  services: servicesSchema,
  paths: z.array(pathSchema).min(1).optional().describe("Globs of the only files whose changes can matter."),
  ignore: z.array(pathSchema).default([]).describe("Globs of files whose changes cannot matter."),
});

const librarySchema = remoteSchema
  .partial()
  .extend({
    path: pathSchema.optional().describe("A folder in that repository, or beside this file."),
    setup: commandSchema.optional().describe("Runs once for each version of the library, not for each trial."),
  })
  .refine(({ repo, path }) => repo !== undefined || path !== undefined, "A library needs `repo`, `path` or both.")
  .refine(({ repo, ref }) => repo !== undefined || ref === undefined, "`ref` needs a `repo`. Add one, or drop `ref`.");

/** Treatments and tasks are checked one at a time, once `extends` and `include` have been followed. */
export const suiteSchema = z.strictObject({
  name: nameSchema.describe("Names the suite in comments and in the store."),
  version: nameSchema.optional().describe("A label for display. Comparisons use a hash of each task's content."),
  library: librarySchema.optional().describe("What every workspace starts from."),
  treatments: z
    .record(nameSchema, z.record(z.string(), z.unknown()))
    .refine((all) => Object.keys(all).length > 0, "A suite needs at least one treatment, which names the agent."),
  defaults: defaultsSchema.optional(),
  tasks: z
    .array(z.unknown(), {
      error: (issue) => (issue.input == null ? "The suite has no tasks. Add some under `tasks`." : undefined),
    })
    .min(1, "The suite has no tasks. Add some under `tasks`."),
  judge: judgeSchema.optional(),
  prices: pricesSchema.optional(),
  fallback: fallbackSchema.optional(),
  gate: policySchema
    .extend({
      treatment: nameSchema
        .optional()
        .describe("The treatment to run on both the base and the change. Required if there are several."),
      control: nameSchema
        .optional()
        .describe("A treatment that is also recorded, for comparison. It never affects the verdict."),
    })
    .prefault({}),
  run: z
    .strictObject({
      concurrency: z.int().min(1).max(1024).default(DEFAULT_CONCURRENCY).describe("Trials at a time."),
      timeout: durationSchema.prefault("10m").describe("How long an agent may take over one trial."),
      retries: z.int().min(0).max(20).default(DEFAULT_RETRIES).describe("Further attempts after an error."),
      sandbox: z.enum(["auto", "on", "off"]).default("auto"),
      replay: z
        .boolean()
        .default(true)
        .describe("Replay recorded trials first, and pay only for tasks that see the change."),
      masks: z
        .array(patternSchema)
        .default([])
        .describe("Regular expressions for text that varies between runs, which a replay ignores."),
      readable: z
        .array(pathSchema)
        .default([])
        .describe("Further files and folders of the machine that trials may read, such as ~/.aws or $KUBECONFIG."),
    })
    .prefault({}),
});

export type RawSuite = z.output<typeof suiteSchema>;
