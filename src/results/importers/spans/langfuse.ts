import type { Used } from "../../../agents/trajectory/prices.ts";
import { sumOfKnown } from "../../../decide/stats/sums.ts";
import { InputError } from "../../../lib/input/errors.ts";
import { isObject } from "../../../lib/input/json.ts";
import type { Span, SpanFormat } from "./model.ts";
import { type Fields, decoded, fieldsOf, firstFigure, firstText, listOf } from "./values.ts";

const KINDS = new Map<unknown, Span["kind"]>([
  ["GENERATION", "model"],
  ["TOOL", "tool"],
  ["AGENT", "wrapper"],
  ["CHAIN", "wrapper"],
  ["SPAN", "wrapper"],
]);
const PAGE = /^\s*\{\s*("meta"\s*:\s*\{[^}]*\}\s*,\s*)?"data"\s*:\s*\[/;

/** A trace as Langfuse's page downloads it, replies of its API, and its exports of traces and of observations. */
export const langfuse: SpanFormat = {
  name: "Langfuse",
  recognises: (head) =>
    /"(observations|parentObservationId|parent_observation_id|htmlPath|bookmarked)"\s*:/.test(head) ||
    (/"(traceId|trace_id)"\s*:/.test(head) && /"type"\s*:\s*"(GENERATION|SPAN|TOOL|AGENT)"/.test(head)),
  isRecord: (listKey, depth, head) =>
    depth === 0 ? !PAGE.test(head) : depth === 1 ? listKey === "" : listKey === "data",
  spansOf(record) {
    const fields = inCamelCase(record);
    if (fields["traceId"] !== undefined) return [observationOf(fields)];
    const trace = isObject(fields["trace"]) ? fields["trace"] : fields;
    // In a list of traces, these are only ids.
    const observations = listOf(fields["observations"] ?? trace["observations"]).filter(isObject);
    const id = firstText(trace["id"]);
    const spans = observations.map((each) => observationOf({ traceId: id, ...each }));
    if (id === undefined && spans.length === 0) throw new InputError("this is neither a trace nor an observation.");
    return id === undefined ? spans : [traceOf(id, trace), ...spans];
  },
};

function traceOf(id: string, fields: Fields): Span {
  const { input, output, sessionId, timestamp } = fields;
  const whole = { trace: id, id: `trace ${id}`, parent: undefined, kind: "wrapper", error: undefined } as const;
  return {
    ...whole,
    session: firstText(sessionId),
    start: timeOf(timestamp),
    end: NaN,
    input: input ?? undefined,
    output: output ?? undefined,
  };
}

function observationOf(fields: Fields): Span {
  const [trace, id] = [firstText(fields["traceId"]), firstText(fields["id"])];
  if (trace === undefined || id === undefined) throw new InputError("this observation has no id or traceId.");
  const kind = KINDS.get(fields["type"]) ?? "other";
  const attributes = fieldsOf(fieldsOf(decoded(fields["metadata"]))["attributes"]);
  const named = (...keys: string[]): string | undefined => firstText(...keys.map((key) => attributes[key]));
  const name = named("gen_ai.tool.name", "ai.toolCall.name", "tool.name") ?? firstText(fields["name"]) ?? "unknown";
  return {
    trace,
    id,
    parent: firstText(fields["parentObservationId"]) ?? `trace ${trace}`,
    session: firstText(fields["sessionId"]),
    kind,
    start: timeOf(fields["startTime"]),
    end: timeOf(fields["endTime"]),
    error: fields["level"] === "ERROR" ? (firstText(fields["statusMessage"]) ?? "failed") : undefined,
    input: fields["input"] ?? undefined,
    output: fields["output"] ?? undefined,
    tool: {
      name: name.replace(/^(execute_tool|running tool:) /, ""),
      callId: named("gen_ai.tool.call.id", "ai.toolCall.id"),
    },
    model: firstText(fields["model"], fields["providedModelName"]),
    used: usedOf(fields),
  };
}

/** Each token is under one key, and Langfuse adds up the keys with "input" or "output" in their names. */
function usedOf(fields: Fields): Used {
  const details = Object.entries(fieldsOf(decoded(fields["usageDetails"] ?? fields["usage"])));
  const total = (keys: RegExp): number | null =>
    sumOfKnown(details.filter(([key]) => keys.test(key)).map(([, count]) => firstFigure(count)));
  const cost = fieldsOf(decoded(fields["costDetails"]))["total"];
  return {
    inputTokens: total(/input(?!Cost)/) || null,
    cachedTokens: total(/cached|cache_read/),
    cacheWriteTokens: total(/cache_(creation|write)/) ?? 0,
    outputTokens: total(/output(?!Cost)/),
    // A model that Langfuse has no price for costs 0.
    costUsd: firstFigure(cost, fields["totalCost"], fields["calculatedTotalCost"]) || null,
  };
}

/** Exports to blob storage give times in UTC with no zone. */
function timeOf(value: unknown): number {
  return typeof value === "string" ? Date.parse(value.replace(/^(\S+) ([\d:.]+)$/, "$1T$2Z")) : NaN;
}

function inCamelCase(record: Fields): Fields {
  const camel = (key: string): string => key.replaceAll(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [camel(key), value]));
}
