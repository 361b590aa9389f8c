import * as z from "zod";
import type { CheckResult } from "../../grading/result.ts";
import { fingerprintOf } from "../../lib/input/hash.ts";
import { isObject } from "../../lib/input/json.ts";
import { firstLine } from "../../lib/text/cut.ts";
import type { TrialReport } from "../model.ts";
import { figure, parseAs, tokenFigures } from "./fields.ts";
import type { ImportedTrial, Importer } from "./model.ts";

const varsSchema = z.record(z.string(), z.unknown()).nullish();

const gradeSchema = z.object({
  pass: z.boolean(),
  reason: z.string().nullish(),
  assertion: z.object({ type: z.string(), metric: z.string().nullish() }).nullish(),
  metadata: z.object({ graderError: z.unknown().optional() }).nullish(),
});

const rowSchema = z.object({
  success: z.boolean(),
  failureReason: z.number().nullish(),
  error: z.string().nullish(),
  promptIdx: z.number().optional(),
  prompt: z.object({ raw: z.string().optional(), label: z.string().optional() }).nullish(),
  provider: z.object({ id: z.string(), label: z.string().nullish() }),
  vars: varsSchema,
  testCase: z
    .object({
      description: z.string().nullish(),
      vars: varsSchema,
      assert: z.unknown().optional(),
      threshold: z.unknown().optional(),
      metadata: z.object({ tags: z.array(z.string()).optional().catch(undefined) }).nullish(),
    })
    .nullish(),
  response: z
    .object({
      output: z.unknown().optional(),
      cached: z.boolean().nullish(),
      cost: figure,
      tokenUsage: z.object({ prompt: figure, completion: figure, total: figure }).nullish(),
    })
    .nullish(),
  latencyMs: figure,
  gradingResult: gradeSchema.extend({ componentResults: z.array(gradeSchema).nullish() }).nullish(),
});

const outputSchema = z.object({
  evalId: z.string().nullish().catch(null),
  config: z.object({ description: z.string().nullish() }).nullish(),
  results: z.object({ timestamp: z.string().optional().catch(undefined), results: z.array(rowSchema) }),
});

type Row = z.output<typeof rowSchema>;

/** The other reasons are none and a failed assertion, which fills in `error` too. */
const FAILURE_IS_ERROR = 2;
const LONGEST_NAME = 80;

/** What `promptfoo eval -o` writes as `.json` or `.jsonl`. */
export const promptfoo: Importer = {
  name: "promptfoo",
  recognises: (data) =>
    Array.isArray(data)
      ? isObject(data[0]) && "promptIdx" in data[0]
      : isObject(data) && isObject(data["results"]) && "results" in data["results"],
  read(data, file) {
    const whole = Array.isArray(data) ? { results: { results: data } } : data;
    const output = parseAs(outputSchema, whole, "promptfoo", file);
    const rows = output.results.results;
    const [systemOf, taskOf] = [namer(rows, systemNames), namer(rows, taskNames)];
    const trials = rows.filter((row) => !row.response?.cached).map((row) => trialOf(row, systemOf(row), taskOf(row)));
    const cached = rows.length - trials.length;
    const advice = "and a cached reply is not a new trial. Run promptfoo eval with --no-cache.";
    return {
      name: output.config?.description ?? undefined,
      runId: output.evalId ?? undefined,
      startedAt: output.results.timestamp,
      trials,
      warnings:
        cached > 0 ? [`${cached} of ${rows.length} replies are left out: they came from the cache, ${advice}`] : [],
      whyEmpty: cached > 0 ? `all ${cached} replies came from promptfoo's cache, ${advice}` : undefined,
    };
  },
};

function trialOf(row: Row, system: string, id: string): ImportedTrial {
  const { output, cost, tokenUsage: usage } = row.response ?? {};
  return {
    system: { treatment: system, model: row.provider.id },
    task: { id, fingerprint: fingerprintOfTest(row), prompt: row.prompt?.raw, tags: row.testCase?.metadata?.tags },
    answer: typeof output === "string" ? output : JSON.stringify(output),
    report: {
      ...outcomeOf(row),
      ...scoreOf(row),
      // promptfoo writes zeros for a provider that counts nothing.
      ...tokenFigures(usage?.prompt || null, null, usage?.prompt ? usage.completion : null),
      tokens: usage?.total || null,
      costUsd: cost ?? null,
      seconds: row.latencyMs === null ? null : row.latencyMs / 1000,
    },
  };
}

function outcomeOf({ success, failureReason, error, gradingResult: grading }: Row): TrialReport {
  const checks = (grading?.componentResults ?? []).map(checkOf);
  if (success) return { outcome: "pass", checks };
  const cause = firstLine(error ?? grading?.reason ?? "promptfoo gave no reason");
  // Versions that give no reason leave an error ungraded.
  if (failureReason ? failureReason === FAILURE_IS_ERROR : !grading) return { outcome: "error", cause };
  if (checks.some((check) => check.status === "failed")) return { outcome: "fail", checks };
  return { outcome: checks.some((check) => check.status === "error") ? "error" : "fail", checks, cause };
}

/** The share of its assertions that passed. */
function scoreOf({ gradingResult }: Row): Pick<TrialReport, "score"> {
  const statuses = (gradingResult?.componentResults ?? []).map((result) => checkOf(result).status);
  if (statuses.length < 2) return {};
  return {
    score: statuses.includes("error") ? null : statuses.filter((status) => status === "held").length / statuses.length,
  };
}

function checkOf({ pass, reason, assertion, metadata }: z.output<typeof gradeSchema>): CheckResult {
  const kind = assertion?.type ?? "assert";
  const status = pass ? "held" : metadata?.graderError === true ? "error" : "failed";
  return { name: assertion?.metric ?? kind, kind, critical: false, status, output: (reason ?? "").slice(0, 500) };
}

/** Each repeat has a new test index, and indexes shift as tests are added, so a test is known by what it holds. */
function taskNames(row: Row): string[] {
  const vars = Object.entries(varsOf(row))
    .map(([name, value]) => `${name}=${typeof value === "string" ? value : JSON.stringify(value)}`)
    .sort()
    .join(", ");
  const description = row.testCase?.description;
  const full = (description && vars ? `${description} (${vars})` : description || vars) || "test";
  return [description || full, full, `${full} ${fingerprintOfTest(row).slice(0, 6)}`];
}

function systemNames({ provider, prompt, promptIdx }: Row): string[] {
  const name = provider.label || provider.id;
  const withPrompt = `${name}: ${prompt?.label ?? ""}`;
  return [name, withPrompt, `${withPrompt} (${(promptIdx ?? 0) + 1})`];
}

/** Of a row's names, from the plainest to the one that identifies it, picks the first that nothing else shares. */
function namer(rows: readonly Row[], namesOf: (row: Row) => string[]): (row: Row) => string {
  const names = new Map(rows.map((row) => [row, namesOf(row)]));
  const holders = new Map<string, Set<string | undefined>>();
  for (const own of names.values()) {
    for (const name of own) holders.set(name, (holders.get(name) ?? new Set()).add(own.at(-1)));
  }
  return (row) => {
    const own = names.get(row) ?? [];
    const name = own.find((each) => holders.get(each)?.size === 1) ?? own.at(-1) ?? "";
    const line = name.replaceAll(/\s+/g, " ");
    if (line === name && name.length <= LONGEST_NAME) return name;
    return `${line.slice(0, LONGEST_NAME - 8).replace(/\p{Cs}$/u, "")}… ${fingerprintOf([name]).slice(0, 6)}`;
  };
}

function fingerprintOfTest(row: Row): string {
  return fingerprintOf([varsOf(row), row.testCase?.assert ?? [], row.testCase?.threshold ?? null]);
}

/** Without those that promptfoo adds as it runs. */
function varsOf(row: Row): Record<string, unknown> {
  const vars = Object.entries(row.testCase?.vars ?? row.vars ?? {});
  return Object.fromEntries(vars.filter(([name]) => !/^(__|_conversation$|sessionIds?$)/.test(name)));
}
