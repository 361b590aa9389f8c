import * as z from "zod";
import { sharedCall } from "../../agents/trajectory/tool-names.ts";
import { textSchema } from "./cases.ts";
import type { WrittenCheck } from "./source.ts";

const common = {
  name: textSchema,
  weight: z.number().positive().default(1),
  arm: z.string().optional(),
  criteria: z.string().optional(),
};

const targetSchema = z
  .union([
    z.enum(["last_message", "trace", "files", "mock_calls"]),
    z.strictObject({ source: z.literal("file"), path: textSchema }),
  ])
  .default("last_message");

const callSchema = z.union([textSchema, z.strictObject({ tool: textSchema, input_match: z.string().optional() })]);

export const graderSchema = z.discriminatedUnion(
  "type",
  [
    z.strictObject({
      ...common,
      type: z.literal("regex"),
      pattern: textSchema,
      flags: z.string().default(""),
      match: z
        .string()
        .regex(/^(contains|not_contains|count:\d{1,4})$/, "expected contains, not_contains or count:N")
        .default("contains"),
      target: targetSchema,
    }),
    z.strictObject({
      ...common,
      type: z.literal("tool_used"),
      tool: textSchema,
      input_match: z.string().optional(),
      min: z.int().min(0).optional(),
      max: z.int().min(0).optional(),
    }),
    z.strictObject({ ...common, type: z.literal("tool_order"), before: callSchema, after: callSchema }),
    z.strictObject({ ...common, type: z.literal("file_exists"), path: textSchema, exists: z.boolean().default(true) }),
    z.strictObject({ ...common, type: z.literal("llm"), criteria: textSchema, focus: targetSchema }),
    z.strictObject({ ...common, type: z.literal("baseline"), baseline_file: textSchema }),
  ],
  "A grader needs a `type`: regex, tool_used, tool_order, file_exists, llm or baseline.",
);

export type Grader = z.output<typeof graderSchema>;

/** The check that tests the same as a grader of `claude plugin eval`, or as text, the part that no check can. */
export function checkOfGrader(grader: Grader, note: (text: string) => void): WrittenCheck | string {
  const { name, weight } = grader;
  switch (grader.type) {
    case "regex": {
      const { target, flags, match } = grader;
      if (typeof target === "string" && target !== "last_message") return `\`target: ${target}\` of a regex grader`;
      if (/[^gims]/.test(flags)) return `\`flags: ${flags}\``;
      const tests = { [match === "not_contains" ? "notMatches" : "matches"]: patternOf(grader) };
      return { name, weight, ...(target === "last_message" ? { answer: tests } : { file: target.path, ...tests }) };
    }
    case "tool_used": {
      const { tool, input_match, min, max } = grader;
      if (min === 0 && max === undefined) return "`min: 0` without `max`";
      return {
        name,
        weight,
        tool: { called: toolOf(tool), input: input_match && inputOf(input_match, tool), min, max },
      };
    }
    case "tool_order": {
      const calls = [grader.before, grader.after].map((call) => (typeof call === "string" ? { tool: call } : call));
      if (calls.some((call) => "input_match" in call)) return "`input_match` in a tool_order grader";
      note("a tool_order grader passes on any call of `after` that follows `before`, not only on the first");
      return { name, weight, tool: { order: calls.map(({ tool }) => toolOf(tool)) } };
    }
    case "file_exists":
      // Only what the agent made counts, so a file that the case starts with must not decide it.
      return { name, weight, file: [grader.path], created: grader.exists };
    case "llm": {
      const { focus, criteria } = grader;
      if (focus === "mock_calls") return "`focus: mock_calls`";
      const subject = typeof focus === "string" ? SUBJECTS[focus] : `the file ${focus.path}`;
      return { name, weight, judge: `Judged by ${subject}, the work passes this rubric:\n${criteria}` };
    }
    case "baseline":
      return "a grader of the type `baseline`";
  }
}

const SUBJECTS = { last_message: "the final answer", trace: "the agent's steps", files: "the files that it created" };

/** Checks ignore case with `(?i)`, and always match `^` and `$` at each line. Other flags are written out. */
function patternOf({ pattern, flags, match }: Extract<Grader, { type: "regex" }>): string {
  const [start, end, any] = [String.raw`(?<![\s\S])`, String.raw`(?![\s\S])`, String.raw`[\s\S]`];
  const replacements: Record<string, string> = {
    ...(!flags.includes("m") && { "^": start, $: end }),
    ...(flags.includes("s") && { ".": any }),
  };
  const one = pattern.replaceAll(/\\.|\[(?:\\.|[^\]\\])*\]|[$^.]/gs, (token) => replacements[token] ?? token);
  const count = /^count:(\d+)/.exec(match)?.[1];
  // A lookahead with a backreference never gives text back, so each repeat takes exactly the next match.
  const counted = String.raw`${start}(?:(?=(?<next>${any}*?(?:${one})))\k<next>){${count}}(?!${any}*?(?:${one}))`;
  return (flags.includes("i") ? "(?i)" : "") + (count === undefined ? one : counted);
}

function toolOf(name: string): string {
  return sharedCall(name, undefined).tool;
}

/** Trajectories give the fields of built-in tools the names that all agents share. */
function inputOf(pattern: string, tool: string): string {
  if (tool.startsWith("mcp__")) return pattern;
  return pattern.replaceAll('"skill"', '"name"').replaceAll("file_path", "path");
}
