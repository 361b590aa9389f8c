import * as z from "zod";
import { HELD, commonKeys, defineKind } from "../kind.ts";

const limit = z.number().min(0).optional();

const limitsSchema = z.strictObject({
  tokens: limit.describe("Input and output tokens."),
  steps: limit.describe("Tool calls."),
  costUsd: limit.describe("Dollars, without the judge's."),
  seconds: limit.describe("The agent's own time."),
  friction: limit.describe("Failed, repeated and refused calls."),
});

type Limits = z.output<typeof limitsSchema>;

export const maxCheck = defineKind({
  key: "max",
  schema: z.strictObject({
    max: limitsSchema
      .refine(
        (limits) => Object.keys(limits).length > 0,
        "A `max` check needs one of tokens, steps, costUsd, seconds or friction.",
      )
      .describe("Limits for one trial. A figure that is unknown does not keep its limit."),
    ...commonKeys,
  }),
  needs: () => "trajectory",
  label: ({ max }) =>
    namesIn(max)
      .map((name) => `${name} ≤ ${max[name]}`)
      .join(", "),
  test({ max }, { figures }) {
    const over = namesIn(max)
      .filter((name) => (figures[name] ?? 0) > max[name]!)
      .map((name) => `${name}: ${Number(figures[name]!.toFixed(6))}, above the limit of ${max[name]}.`);
    if (over.length > 0) return { is: "violated", output: over.join("\n") };
    const unknown = namesIn(max).filter((name) => figures[name] == null);
    if (unknown.length === 0) return HELD;
    return { is: "unknown", output: `The agent did not report its ${unknown.join(" or ")}, so this cannot hold.` };
  },
});

function namesIn(limits: Limits): (keyof Limits)[] {
  return limitsSchema.keyof().options.filter((name) => limits[name] !== undefined);
}
