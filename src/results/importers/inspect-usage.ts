import * as z from "zod";
import { figure } from "./fields.ts";

export const usageSchema = z.object({
  input_tokens: figure,
  input_tokens_cache_read: figure,
  input_tokens_cache_write: figure,
  output_tokens: figure,
  total_cost: figure,
});

export type InspectUsage = z.output<typeof usageSchema>;

const text = z.string().nullish().catch(null);
const eventSchema = z.object({
  event: text,
  id: text,
  parent_id: text,
  span_id: text,
  type: text,
  action: text,
  role: text,
  cache: text,
  output: z.object({ usage: usageSchema.nullish() }).nullish().catch(null),
});

type Event = z.output<typeof eventSchema>;

/** Keeps only the events that say who used which tokens. */
export const eventsSchema = z
  .array(eventSchema)
  .overwrite((events) => events.filter(({ event }) => event === "model" || event === "span_begin" || event === "step"));

interface SampleUsage {
  events?: Event[] | null;
  model_usage?: Record<string, InspectUsage> | null;
  messages?: { role: string }[] | null;
  output?: { usage?: InspectUsage | null } | null;
  scores?: Record<string, unknown> | null;
}

/** What the agent used. A sample's totals include its graders, whose model is by default the agent's own. */
export function agentUsages(
  { events, model_usage, messages, output, scores }: SampleUsage,
  model: string,
): InspectUsage[] {
  if (events?.some((event) => event.output?.usage)) return beforeScoring(events);
  const totals = Object.entries(model_usage ?? {});
  const gradedItself = totals.length === 1 && Object.keys(scores ?? {}).some((name) => name.startsWith("model_graded"));
  if (totals.length > 0 && !gradedItself) {
    const own = totals.filter(([name]) => name === model);
    return (own.length > 0 ? own : totals).map(([, usage]) => usage);
  }
  // The last reply is the whole where there was no other.
  const replies = messages?.filter(({ role }) => role === "assistant").length;
  return output?.usage && replies === 1 ? [output.usage] : [];
}

/** Logs mark scoring with spans, and older ones with steps. */
function beforeScoring(events: readonly Event[]): InspectUsage[] {
  const scoringSpans = new Set<unknown>();
  let inScoringStep = false;
  const usages: InspectUsage[] = [];
  for (const { event, id, parent_id, span_id, type, action, role, cache, output } of events) {
    const scores = type === "scorer" || type === "scorers";
    if (event === "span_begin" && id && (scores || scoringSpans.has(parent_id))) scoringSpans.add(id);
    if (event === "step" && scores) inScoringStep = action === "begin";
    const grading = inScoringStep || scoringSpans.has(span_id) || role === "grader";
    // Inspect does not count a reply from its own cache either.
    if (output?.usage && !grading && cache !== "read") usages.push(output.usage);
  }
  return usages;
}
