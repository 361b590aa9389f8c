import { getInput } from "@actions/core";
import { context } from "@actions/github";
import * as z from "zod";
import { InputError } from "../lib/input/errors.ts";
import { suggest } from "../lib/input/names.ts";
import { parseShard } from "../results/shard.ts";

const text = z.string().optional();
const flag = z.stringbool({ error: "Expected true or false." });

const inputsSchema = z.object({
  suite: z.string({ error: "Name a suite file or its folder, such as `suite: suites/sdk`." }),
  suiteFrom: choice("base", "head"),
  baseline: text,
  candidate: text,
  variant: text,
  results: text,
  score: text,
  passAt: z.coerce.number({ error: "Expected a number." }).optional(),
  mode: choice("auto", "gate", "record", "merge", "comment", "history"),
  shard: z.string().transform(parseShard).optional(),
  concurrency: z
    .string()
    .regex(/^[1-9]\d{0,8}$/, "Expected a whole number of 1 or more.")
    .transform(Number)
    .optional(),
  failOn: choice("inconclusive", "regression", "never"),
  comment: choice("always", "changes", "never"),
  acceptLabel: z
    .string()
    .default("benchgate-accept")
    .transform((label) => (label === "none" ? undefined : label)),
  accept: z
    .string()
    .transform((lines) => lines.split(/\s*[\n,]\s*/))
    .default([]),
  token: z.string({ error: "Leave it out of the workflow to use the job's own token." }),
  libraryToken: text,
  storeBranch: z.string().default("benchgate-data"),
  storeRepo: text,
  storeToken: text,
  artifact: flag.optional(),
  cache: flag.default(true),
  allowForkCode: flag.default(false),
});

export type Inputs = z.output<typeof inputsSchema>;

/** An empty input counts as left out, which is what an unset variable or secret becomes. */
export function readInputs(): Inputs {
  const given = Object.keys(inputsSchema.shape).map((key) => [key, getInput(nameOf(key)) || undefined]);
  const parsed = inputsSchema.safeParse(Object.fromEntries(given));
  if (!parsed.success) {
    const problems = parsed.error.issues.map(({ path, message }) => {
      const name = nameOf(String(path[0]));
      return `The input "${name}" ${getInput(name) ? `cannot be "${getInput(name)}"` : "is missing"}. ${message}`;
    });
    throw new InputError(problems.join("\n"));
  }
  const { shard, results, mode } = parsed.data;
  if (results && (shard || mode === "merge")) {
    throw new InputError('With "results" no trial is run, so there is nothing to shard or merge.');
  }
  if (shard && mode !== "auto" && mode !== "gate") {
    throw new InputError(`Only a gate can be sharded. Remove "shard" when "mode" is ${mode}.`);
  }
  return parsed.data;
}

/** Anyone can read a public repository's artifacts and, from a fork, the caches of its branches. */
export function wouldExposeLibrary({ libraryToken }: Inputs): boolean {
  return Boolean(libraryToken) && context.payload.repository?.["private"] !== true;
}

/** The first is the default. */
function choice<const Names extends readonly [string, ...string[]]>(...names: Names): z.ZodType<Names[number]> {
  return z
    .string()
    .toLowerCase()
    .default(names[0])
    .pipe(z.literal(names, { error: ({ input }) => suggest(String(input), names) }));
}

function nameOf(key: string): string {
  return key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}
