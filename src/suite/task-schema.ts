import * as z from "zod";
import { DIFFICULTIES } from "../decide/model.ts";
import { checkSchema } from "../grading/schema.ts";
import { durationSchema, shareSchema } from "../lib/input/quantities.ts";
import { messagesSchema, textSchema, userSchema } from "./conversation-schema.ts";
import { datasetSchema } from "./dataset/schema.ts";
import { faultSchema, mockSchema } from "./fault-schema.ts";
import { perturbSchema } from "./perturb/schema.ts";
import { envSchema, commandSchema, servicesSchema } from "./service-schema.ts";
import { filesSchema } from "./task-files.ts";

export const nameSchema = z
  .string()
  .trim()
  .min(1)
  .max(200)
  .regex(/^\P{Cc}*$/u, "expected one line of text");

export const pathSchema = z.string().min(1);

export const taskSchema = z.strictObject({
  id: nameSchema.describe("Names the task in scorecards and in the store."),
  prompt: z
    .union([textSchema, messagesSchema.refine((all) => all.length > 0, "expected a user message")])
    .describe("What the agent is asked to do. A list of messages is a conversation."),
  turns: z
    .union([textSchema.transform((text) => [text]), messagesSchema])
    .optional()
    .describe("The user's later messages."),
  user: userSchema.optional().describe("A model plays the user, after the prompt and any `turns`."),
  tags: z.array(nameSchema).default([]).describe("For floors and for slices of the scorecard."),
  difficulty: z.enum(DIFFICULTIES).optional(),
  passAt: shareSchema
    .pipe(z.number().gt(0).max(1))
    .optional()
    .describe("The lowest score that counts as a pass. Without it, every check must pass."),
  holdout: z.boolean().default(false).describe("Keeps the task's details out of comments."),
  files: filesSchema.optional().describe("Folders, files or text, copied into the workspace before the agent starts."),
  hidden: pathSchema.optional().describe("A folder copied into the workspace after the agent has stopped."),
  solution: pathSchema.optional().describe("A folder of files that should pass, for `validate --prove`."),
  env: envSchema.describe("Variables for the agent, the services and the checks."),
  services: servicesSchema,
  setup: commandSchema.optional().describe("Runs in each trial, after the services have started and before the agent."),
  timeout: durationSchema.optional().describe("How long the agent may take. The default is `run.timeout`."),
  rubric: z
    .array(checkSchema)
    .min(1, "A task needs at least one check, or any agent would pass it. Add one, such as `- run: npm test`.")
    .describe("A trial passes when all of these checks pass."),
  trigger: z.boolean().optional().describe("Ends a trial as soon as its `skill` checks are decided."),
  faults: z.array(faultSchema).default([]).describe("Commands, HTTP services and MCP tools that fail or lag."),
  mocks: z.array(mockSchema).optional().describe("Canned results of MCP tools."),
  dataset: datasetSchema.optional(),
  perturb: perturbSchema.optional(),
});

/** A task as written, or as a dataset's row or `perturb` made it. */
export type RawTask = Omit<z.output<typeof taskSchema>, "prompt"> & {
  prompt: string;
  /** The prompt was written as a list, so a dataset's cell may contain the whole conversation. */
  isList?: boolean;
  checkEnv?: Record<string, string>;
  derivedFrom?: string;
  fields?: Record<string, string>;
};

export const remoteSchema = z.strictObject({
  repo: z.string().min(1).describe("owner/name, or any git URL."),
  ref: z.string().min(1).optional().describe("A commit or a tag. A branch can move, so it gets a warning."),
});

export const includeSchema = z.strictObject({
  include: z
    .union([pathSchema, z.array(pathSchema).min(1), remoteSchema.extend({ path: pathSchema })])
    .describe("Files of tasks or of evals: paths or globs, here or in another repository."),
});
