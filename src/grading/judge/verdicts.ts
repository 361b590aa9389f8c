import * as z from "zod";
import { isObject, jsonIn } from "../../lib/input/json.ts";

// The reason comes first, so that the verdict follows from it.
const verdictSchema = z.object({ reason: z.string(), holds: z.boolean() });

/** Without structured output, models also write "true" as text. */
const givenSchema = verdictSchema.extend({
  holds: z.boolean().or(z.stringbool({ truthy: ["true"], falsy: ["false"] })),
});

/** How models that are served without a parser for their reasoning end it, and start it. */
const THOUGHT =
  /^.*(<\/(\w+:)?(think|thinking|thought|reasoning)>|\[\/THINK\]|◁\/think▷|<\|channel\|>final|assistantfinal)/is;
const STILL_THINKING = /^\s*(<(\w+:)?(think|thinking|thought|reasoning)>|\[THINK\]|◁think▷|<\|channel\|>analysis)/i;
const MOST_BRACES = 10;

export interface Judgement {
  /** One for each criterion. `holds` is null where the judge gave no verdict, and `reason` then says what went wrong. */
  verdicts: { holds: boolean | null; reason: string }[];
  /** Of all its requests. */
  costUsd: number | null;
  /** The judge's provider asked for less traffic. */
  throttled?: boolean;
}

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
  const said = reply.replace(THOUGHT, "");
  const hasOneEach = said.match(/"holds"\s*:/g)?.length === criteria.length;
  const found = [jsonIn(reply), ...(hasOneEach && !STILL_THINKING.test(said) ? objectsIn(said) : [])];
  const keys = criteria.map((_, index) => keyOfCriterion(index));
  for (const json of found.filter(isObject)) {
    const given = criteria.length === 1 && "holds" in json ? [json] : keys.map((key) => json[key]);
    const { data } = z.array(givenSchema).safeParse(given);
    if (data) return data;
  }
  return undefined;
}

/** The sentences around a verdict may have braces too, so each near the verdict is tried as its start and its end. */
function objectsIn(text: string): unknown[] {
  const [first, last] = [text.indexOf('"holds"'), text.lastIndexOf('"holds"')];
  const starts = [...text.slice(0, first).matchAll(/\{\s*"/g)].map(({ index }) => index).slice(-MOST_BRACES);
  const ends = [...text.slice(last).matchAll(/\}/g)].map(({ index }) => last + index + 1).slice(0, MOST_BRACES);
  return starts.flatMap((start) => ends.map((end) => jsonIn(text.slice(start, end))));
}
