import * as z from "zod";
import { jsonIn } from "../../lib/input/json.ts";

// The reason comes first, so that the verdict follows from it.
const verdictSchema = z.object({ reason: z.string(), holds: z.boolean() });

export type Verdict = z.output<typeof verdictSchema>;

export function keyOfCriterion(index: number): string {
  return `criterion_${index + 1}`;
}

/** What the judge must reply. With a key for each criterion, it cannot leave one out or mix up their order. */
export function replySchemaOf(criteria: string[]): z.ZodType {
  if (criteria.length === 1) return verdictSchema;
  return z.object(Object.fromEntries(criteria.map((_, index) => [keyOfCriterion(index), verdictSchema])));
}

/**
 * The verdicts in a reply, also from a server that ignores the schema and adds reasoning, a fence or a sentence.
 * A reply with two JSON objects has none, since one may be quoted from the agent.
 */
export function verdictsIn(reply: string, criteria: string[]): Verdict[] | undefined {
  const said = reply.replace(/^.*<\/(think|thinking|reasoning)>/is, "");
  const isStillThinking = /^\s*<(think|thinking|reasoning)>/i.test(said);
  const fenced = [...said.matchAll(/^```\w*\n(.*?)^```/gms)].map(([, text = ""]) => jsonIn(text));
  const objects = said.match(/"holds"\s*:/g)?.length === criteria.length ? fenced.filter(Boolean) : [];
  const inner = jsonIn(said.slice(said.indexOf("{"), said.lastIndexOf("}") + 1)) ?? objects[0];
  const { data } = replySchemaOf(criteria).safeParse(jsonIn(reply) ?? (isStillThinking ? undefined : inner));
  if (data === undefined) return undefined;
  return criteria.length === 1 ? [data as Verdict] : Object.values(data as Record<string, Verdict>);
}
