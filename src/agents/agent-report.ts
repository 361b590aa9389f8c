import * as z from "zod";
import { messageOf } from "../lib/input/errors.ts";
import { isObject, parseJson } from "../lib/input/json.ts";
import { MEGABYTE, decodeText } from "../lib/input/text.ts";
import { excerpt } from "../lib/text/cut.ts";
import type { AgentRun } from "./agent.ts";
import type { Trajectory, TrajectoryEvent } from "./trajectory/model.ts";
import { priced } from "./trajectory/prices.ts";
import { LONGEST_ANSWER, MOST_EVENTS, Recorder } from "./trajectory/recorder.ts";
import type { Prices } from "./trajectory/schema.ts";

export const LARGEST_REPORT = 10 * MEGABYTE;

const tokens = z.int().min(0).nullish();

const stepSchema = z.object({
  tool: z.string().min(1),
  input: z.unknown().optional(),
  output: z.unknown().optional(),
  error: z.unknown().optional(),
  refused: z.boolean().nullish(),
  skill: z.string().nullish(),
});

const reportSchema = z.object({
  answer: z.string().nullish(),
  model: z.string().max(200).nullish(),
  inputTokens: tokens,
  cachedTokens: tokens,
  outputTokens: tokens,
  costUsd: z.number().min(0).nullish(),
  fallback: z.boolean().nullish(),
  steps: z.array(z.unknown()).max(MOST_EVENTS).pipe(z.array(stepSchema)).nullish(),
});

/** What a command agent or an HTTP service says of its own run. */
export type AgentReport = z.output<typeof reportSchema> & {
  /** Why all or part of it was left out. */
  problem?: string;
  stepsUnreadable?: boolean;
};

/** Keeps the fields that are sound. A field that is not counts as unknown, and `problem` says why. */
export function parseReport(bytes: Uint8Array, reshape = (json: unknown): unknown => json): AgentReport {
  let json: unknown;
  try {
    json = reshape(parseJson(decodeText(bytes), { file: "report" }));
  } catch (error) {
    return unreadableReport(messageOf(error).replace(/^report\S*\s+/, ""));
  }
  if (!isObject(json)) return unreadableReport("expected a JSON object.");
  const issues = reportSchema.safeParse(json).error?.issues ?? [];
  const unsound = new Set(issues.map((issue) => issue.path[0]));
  const report: AgentReport = reportSchema.parse(
    Object.fromEntries(Object.entries(json).filter(([key]) => !unsound.has(key))),
  );
  report.stepsUnreadable = unsound.has("steps");
  if (issues[0]) report.problem = `at ${issues[0].path.join(".")}: ${issues[0].message}.`;
  if ((report.cachedTokens ?? 0) > (report.inputTokens ?? Infinity)) {
    const problem = "cachedTokens is above inputTokens, which must include it.";
    return { ...report, inputTokens: null, cachedTokens: null, problem };
  }
  return { ...report, problem: report.problem ?? misspelling(json) };
}

/** Other fields are the agent's own business, but `input_tokens` was meant for us. */
function misspelling(json: object): string | undefined {
  const keys = Object.keys(json);
  for (const known of reportSchema.keyof().options) {
    const near = keys.find((key) => key.replaceAll("_", "").toLowerCase() === known.toLowerCase());
    if (near !== undefined && !keys.includes(known)) return `unknown key "${near}". Did you mean "${known}"?`;
  }
  return undefined;
}

export function unreadableReport(problem: string): AgentReport {
  return { problem, stepsUnreadable: true };
}

export function problemsOf({ problem, stepsUnreadable }: AgentReport): Pick<AgentRun, "warning" | "stepsUnreadable"> {
  return { warning: problem && `Figures of the agent's report count as unknown: ${problem}`, stepsUnreadable };
}

export async function trajectoryOf(
  report: AgentReport,
  { name, prompt, prices }: { name: string; prompt: string; prices?: Prices },
): Promise<Trajectory> {
  const { model = null, inputTokens = null, cachedTokens = null, outputTokens = null, costUsd = null } = report;
  return {
    agent: { name, version: null },
    model,
    prompt,
    events: report.steps ? eventsOf(report.steps) : null,
    answer: excerpt(report.answer ?? "", LONGEST_ANSWER),
    usage: await priced({ inputTokens, cachedTokens, outputTokens, costUsd }, model, prices),
    fallback: report.fallback ?? null,
  };
}

function eventsOf(steps: z.output<typeof stepSchema>[]): TrajectoryEvent[] {
  const recorder = new Recorder();
  const text = (value: unknown): string => (typeof value === "string" ? value : JSON.stringify(value));
  for (const { tool, input, output, error, refused, skill } of steps) {
    recorder.begin("", { tool, input });
    recorder.end("", {
      output: output == null ? undefined : text(output),
      error: error ? text(error === true ? "failed" : error) : undefined,
      refused: refused ?? undefined,
      skills: skill == null ? undefined : [skill],
    });
  }
  return recorder.events;
}
