import * as z from "zod";
import { covers, floorName } from "../decide/floors.ts";
import { FIGURES } from "../decide/metrics.ts";
import { DIFFICULTIES, OUTCOMES } from "../decide/model.ts";
import { type Policy, policySchema } from "../decide/policy.ts";
import { recordOf } from "../lib/collections.ts";
import { InputError } from "../lib/input/errors.ts";

const MOST_TASKS = 100_000;
const MOST_PROBLEMS = 5;

const count = z.int().min(0);
const callback = z.custom((value) => typeof value === "function", "expected a function");
const figures = recordOf(FIGURES, () => z.number().min(0).nullish());

const trialsSchema = z
  .object({ passed: count, trials: count, breached: z.array(z.string()).optional() })
  .refine(({ passed, trials }) => passed <= trials, "expected no more passes than trials");
const storedSchema = trialsSchema.safeExtend({
  ...figures,
  score: z.number().min(0).max(1).nullish(),
  onBase: trialsSchema.optional(),
});

// A caller's tasks and log may carry fields of their own, so only the options refuse unknown keys.
const taskSchema = z.object({
  id: z.string().min(1),
  tags: z.array(z.string()).optional(),
  difficulty: z.enum(DIFFICULTIES).optional(),
  critical: z.boolean().optional(),
  criticalChecks: z.array(z.string()).optional(),
  stored: storedSchema.nullish(),
});

const attemptSchema = z.object({
  task: z.string(),
  arm: z.string(),
  phase: z.string(),
  index: count.max(1_000_000),
  attempt: count,
  outcome: z.enum(OUTCOMES),
});

const optionsSchema = z.strictObject({
  tasks: z.array(taskSchema).min(1, "expected at least one task").max(MOST_TASKS),
  runTrial: callback,
  // A suite's `gate` block may be passed as it is. Its treatments are the caller's to run.
  policy: policySchema.extend({ treatment: z.string().optional(), control: z.string().optional() }).prefault({}),
  log: z
    .array(z.union([attemptSchema, z.object({ stop: z.string() })], "expected an attempt as onTrial gave it"))
    .optional(),
  onTrial: callback.optional(),
  onStop: callback.optional(),
  onProgress: callback.optional(),
  concurrency: z.union([z.int().min(1), z.literal(Infinity)], "expected a whole number of 1 or more").optional(),
  retries: count.optional(),
  signal: z.instanceof(AbortSignal).optional(),
  seed: z.union([z.number(), z.string()], "expected a number or a string").optional(),
});

/** Refuses what a caller of `gate()` got wrong before any trial is paid for, and returns the policy in full. */
export function checkArguments(options: unknown): Policy {
  const parsed = optionsSchema.safeParse(options);
  if (!parsed.success) {
    refuse(parsed.error.issues.map(({ path, message }) => `${z.core.toDotPath(path) || "options"}: ${message}`));
  }
  const { tasks, policy } = parsed.data;
  const ids = new Set<string>();
  const problems = [
    ...tasks.filter(({ id }) => ids.size === ids.add(id).size).map(({ id }) => `tasks: the id "${id}" is used twice`),
    ...policy.floors
      .filter((floor) => !tasks.some((task) => covers(floor, task)))
      .map((floor) => `policy.floors: "${floorName(floor)}" covers no task`),
  ];
  if (problems.length > 0) refuse(problems);
  return policy;
}

function refuse(problems: readonly string[]): never {
  const more = problems.length > MOST_PROBLEMS ? [`and ${problems.length - MOST_PROBLEMS} more`] : [];
  throw new InputError(["gate() cannot run:", ...problems.slice(0, MOST_PROBLEMS), ...more].join("\n  "));
}
