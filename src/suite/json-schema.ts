import * as z from "zod";
import { suiteSchema, treatmentSchema } from "./schema.ts";
import { includeSchema, taskSchema } from "./task-schema.ts";

/** What editors complete a suite file from. */
export function suiteJsonSchema(): object {
  // A treatment that extends another may give any part of an agent or a server.
  const anyMap = z.record(z.string(), z.unknown());
  const extending = treatmentSchema.extend({
    extends: z.string(),
    agent: z.union([treatmentSchema.shape.agent, anyMap]).optional(),
    services: z.union([treatmentSchema.shape.services, anyMap]).optional(),
    mcp: z.union([treatmentSchema.shape.mcp, anyMap]).optional(),
  });
  // With a dataset, a placeholder may stand for any value of a check.
  const template = taskSchema.required({ dataset: true }).extend({ rubric: z.array(anyMap) });
  const whole = suiteSchema.extend({
    version: z.union([suiteSchema.shape.version.unwrap(), z.number()]).optional(),
    treatments: z.record(z.string(), z.union([treatmentSchema, extending])),
    tasks: z.array(z.union([taskSchema.partial({ rubric: true }), template, includeSchema])).min(1),
  });
  return z.toJSONSchema(whole.meta({ title: "benchgate suite" }), { io: "input", target: "draft-7" });
}
