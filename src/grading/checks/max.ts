import * as z from "zod";
import { METRIC_TABLE, isNumeric, metricsStartingWith } from "../../decide/metrics.ts";
import { recordOf } from "../../lib/collections.ts";
import { PASSED, commonKeys, defineKind } from "../kind.ts";

/** In the order of a check's name, by which stored breaches are known. */
const LIMITED = metricsStartingWith("tokens", "steps").filter(isNumeric);

const limitsSchema = z.strictObject(
  recordOf(LIMITED, (metric) => z.number().min(0).optional().describe(METRIC_TABLE[metric].description!)),
);

type Limits = z.output<typeof limitsSchema>;

export const maxCheck = defineKind({
  key: "max",
  schema: z.strictObject({
    max: limitsSchema
      .refine(
        (limits) => Object.keys(limits).length > 0,
        `A \`max\` check needs one of ${LIMITED.slice(0, -1).join(", ")} or ${LIMITED.at(-1)}.`,
      )
      .describe("Limits for one trial. If a figure is unknown, the check does not pass."),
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
    if (unknown.length === 0) return PASSED;
    return {
      is: "unknown",
      output: `The agent did not report its ${unknown.join(" or ")}, so this check cannot pass.`,
    };
  },
});

function namesIn(limits: Limits): (keyof Limits)[] {
  return LIMITED.filter((name) => limits[name] !== undefined);
}
