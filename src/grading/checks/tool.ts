import * as z from "zod";
import { callsOf, isTool } from "../../agents/trajectory/calls.ts";
import type { ToolCall } from "../../agents/trajectory/model.ts";
import { findPattern } from "../../agents/trajectory/pattern.ts";
import { patternSchema } from "../../agents/trajectory/schema.ts";
import { isObject, jsonIn, textsIn } from "../../lib/input/json.ts";
import { excerpt, wasCut } from "../../lib/text/cut.ts";
import { asTyped } from "../../lib/text/lookalikes.ts";
import { type CheckFinding, PASSED, NO_STEPS, commonKeys, defineKind } from "../kind.ts";
import { listOf, oneOrMore } from "../text.ts";

const MOST_INPUTS_SHOWN = 5;
const LONGEST_INPUT_SHOWN = 300;

const toolName = z.string().min(1);

const testsSchema = z
  .strictObject({
    called: toolName.optional().describe("The agent called this tool. `*` matches any text."),
    never: oneOrMore(toolName).optional().describe("It did not call this tool, or any of these."),
    order: z.array(toolName).min(2).optional().describe("It called these in this order, with any others between."),
    input: z
      .union([patternSchema, z.record(z.string(), z.json())])
      .optional()
      .describe("Counts only calls whose input matches this regular expression or has these fields."),
    min: z.int().min(0).optional().describe("The fewest calls of the `called` tool. By default 1."),
    max: z.int().min(0).optional().describe("The most calls of the `called` tool."),
  })
  .refine(({ called, never, order }) => called ?? never ?? order, "A `tool` check needs called, never or order.")
  .refine(({ called, min, max }) => called ?? (min ?? max) === undefined, "`min` and `max` go with `called`.")
  .refine(({ called, never, input }) => !input || (called ?? never), "`input` goes with `called` or `never`.")
  .refine(({ min = 0, max = Infinity }) => min <= max, "`min` is above `max`, so this check could never pass.")
  .refine(({ min, max }) => min !== 0 || max !== undefined, "With `min: 0` and no `max`, this check could never fail.");

type Tests = z.output<typeof testsSchema>;

export const toolCheck = defineKind({
  key: "tool",
  schema: z.strictObject({ tool: testsSchema.describe("Tests of the agent's tool calls."), ...commonKeys }),
  needs: () => "trajectory",
  label({ tool }) {
    const { called, never, order } = tool;
    return [
      called && `calls ${called}${withInput(tool)}${timesOf(tool)}`,
      never && `never calls ${listOf(never).join(" or ")}${withInput(tool)}`,
      order && `calls ${order.join(", then ")}`,
    ]
      .filter(Boolean)
      .join("; ");
  },
  test({ tool }, { trajectory }) {
    const calls = callsOf(trajectory);
    return calls ? testCalls(tool, calls) : NO_STEPS;
  },
});

function testCalls(tests: Tests, calls: ToolCall[]): CheckFinding {
  const { called, never, order = [], input, max = Infinity, min = Math.min(1, max) } = tests;
  const callsTo = (name: string): ToolCall[] =>
    calls.filter((call) => isTool(name, call.tool) && (input === undefined || fits(input, call.input)));
  const missed = (expected: string, seen = calls.map(({ tool }) => tool).join(", ") || "no tool"): CheckFinding => ({
    is: "missed",
    output: `Expected ${expected}. The agent called ${seen}.`,
  });

  const [forbidden] = listOf(never).flatMap(callsTo);
  if (forbidden) {
    const given = forbidden.input == null ? "" : ` with ${JSON.stringify(forbidden.input)}`;
    return { is: "violated", output: `The agent called ${forbidden.tool}${given}.` };
  }
  if (called !== undefined) {
    const count = callsTo(called).length;
    if (count > max) {
      const output = `Calls of ${called}: ${count}, above the limit of ${max}. The agent called ${shown(callsTo(called))}.`;
      return { is: "violated", output };
    }
    if (count < min) {
      const near = calls.filter((call) => isTool(called, call.tool));
      const expected = `${min === 1 ? "a call" : `${min} calls`} of ${called}${withInput(tests)}`;
      return missed(expected, near.length > 0 ? shown(near) : undefined);
    }
  }
  let reached = 0;
  for (const { tool } of calls) if (reached < order.length && isTool(order[reached]!, tool)) reached++;
  if (reached === order.length) return unseen(tests, calls) ?? PASSED;
  // A later step without the one before it is something the agent did, which no crash explains.
  const skipped = calls.some(({ tool }) => isTool(order.at(-1)!, tool)) && new Set(order).size === order.length;
  return { ...missed(order.join(", then ")), is: skipped ? "violated" : "missed" };
}

/** What was cut from an input may be just what the check forbids. */
function unseen({ called, never, input, max }: Tests, calls: ToolCall[]): CheckFinding | undefined {
  if (input === undefined) return undefined;
  const limited = [...listOf(never), ...listOf(max === undefined ? undefined : called)];
  const cut = calls.find((call) => limited.some((name) => isTool(name, call.tool)) && textsIn(call.input).some(wasCut));
  return (
    cut && { is: "unknown", output: `An input of ${cut.tool} was too large to keep whole, so this check cannot pass.` }
  );
}

function shown(calls: ToolCall[]): string {
  const distinct = [...new Set(calls.map(({ tool, input }) => `${tool} with ${JSON.stringify(input ?? null)}`))];
  const more = distinct.length - MOST_INPUTS_SHOWN;
  const listed = distinct.slice(0, MOST_INPUTS_SHOWN).map((call) => excerpt(call, LONGEST_INPUT_SHOWN));
  return [...listed, ...(more > 0 ? [`and ${more} more`] : [])].join("; ");
}

function fits(wanted: NonNullable<Tests["input"]>, input: unknown): boolean {
  if (typeof wanted !== "string") return hasFields(wanted, typeof input === "string" ? jsonIn(input) : input);
  const whole = typeof input === "string" ? [] : [JSON.stringify(input ?? null)];
  return findPattern(wanted, [...textsIn(input), ...whole].join("\n")) !== null;
}

function hasFields(wanted: unknown, given: unknown): boolean {
  if (Array.isArray(wanted)) {
    return Array.isArray(given) && given.length === wanted.length && wanted.every((v, i) => hasFields(v, given[i]));
  }
  if (!isObject(wanted)) return isSameValue(wanted, given);
  return isObject(given) && Object.entries(wanted).every(([key, value]) => hasFields(value, given[key]));
}

/** A dataset's cell cannot say whether 7.50 is a number, so it is read as whatever the agent sent. */
function isSameValue(wanted: unknown, given: unknown): boolean {
  if (typeof given === "object" && given !== null) {
    const data = typeof wanted === "string" ? jsonIn(wanted) : undefined;
    return typeof data === "object" && hasFields(data, given);
  }
  const [a, b] = [asTyped(String(wanted)), asTyped(String(given))];
  if (typeof wanted === "boolean" || typeof given === "boolean") return a.toLowerCase() === b.toLowerCase();
  const isNumeric = typeof wanted === "number" || typeof given === "number";
  return a === b || (isNumeric && typeof jsonIn(a) === "number" && jsonIn(a) === jsonIn(b));
}

function withInput({ input }: Tests): string {
  if (input === undefined) return "";
  return ` with ${typeof input === "string" ? `/${input}/` : JSON.stringify(input)}`;
}

function timesOf({ min, max }: Tests): string {
  const bounds = [min === undefined ? "" : `at least ${min}`, max === undefined ? "" : `at most ${max}`];
  return (min ?? max) === undefined ? "" : ` (${bounds.filter(Boolean).join(", ")})`;
}
