import { filesRead } from "../../agents/trajectory/files-read.ts";
import { frictionOf } from "../../agents/trajectory/friction.ts";
import type { Friction, ToolCall, Trajectory } from "../../agents/trajectory/model.ts";
import { clipMiddle } from "../../lib/text/cut.ts";
import { oneLine, printable } from "../../lib/text/escape.ts";
import type { Detail } from "../../results/transcript.ts";
import type { Call, TranscriptStep, Transcript } from "./model.ts";

const MOST_STEPS = 200;
const LONGEST = { gist: 200, text: 4000, allTexts: 100_000, answer: 8000, diff: 40_000 };

/** The keys that say what a call is about, in the inputs of the agents' own tools. */
const GIST_KEYS = ["command", "cmd", "file_path", "filePath", "path", "skill", "name", "pattern", "query", "url"];
const SCRATCH =
  /(?:\/[\w.-]{1,64}){0,8}\/benchgate-\w+-\d+-\w{6}\/(?:[\w-]{1,64}\/){0,3}?(?=(?:workspace|home|source|tmp)\b)/g;

/** A trial's transcript and diff, cut to a size that a page can hold. */
export function transcriptOf({ trajectory, diff, services }: Detail, changedFiles: string[]): Transcript {
  const events = trajectory?.events ?? [];
  const calls = events.filter((event) => event.kind === "call");
  return {
    steps: trajectory?.events ? stepsOf(trajectory) : trajectory && messagesOf(trajectory),
    moreSteps: Math.max(0, events.length - MOST_STEPS),
    answer: trajectory && shown(trajectory.answer, LONGEST.answer),
    diff: diff === null ? null : shown(diff, LONGEST.diff),
    services: services ? shown(services, LONGEST.diff) : undefined,
    read: filesRead(calls, changedFiles),
  };
}

export function shown(text: string, limit: number): string {
  return printable(clipMiddle(withoutTrialPaths(text), limit));
}

/** Every trial has its own temporary folders. They are noise to a reader, and no difference between two trials. */
function withoutTrialPaths(text: string): string {
  return text.includes("/benchgate-") ? text.replace(SCRATCH, "…/") : text;
}

/** Of a conversation whose steps are not known. */
function messagesOf({ turns }: Trajectory): TranscriptStep[] | null {
  if (!turns) return null;
  const limit = Math.min(LONGEST.text, Math.floor(LONGEST.allTexts / (2 * turns.length)));
  return turns
    .slice(0, MOST_STEPS)
    .flatMap(({ previousAnswer, prompt }) => [
      { message: shown(previousAnswer, limit) },
      { message: shown(prompt, limit), fromUser: true },
    ]);
}

function stepsOf(trajectory: Trajectory): TranscriptStep[] {
  const events = (trajectory.events ?? []).slice(0, MOST_STEPS);
  const frictions = new Map(frictionOf(trajectory).map(({ event, kind }) => [event, kind]));
  const limit = Math.min(
    LONGEST.text,
    Math.floor(LONGEST.allTexts / (2 * (events.length + (trajectory.turns?.length ?? 0)))),
  );
  const steps = events.map((event, index): TranscriptStep =>
    event.kind === "message" ? { message: shown(event.text, limit) } : callOf(event, frictions.get(index), limit),
  );
  const turns = (trajectory.turns ?? []).slice(0, MOST_STEPS);
  for (const [index, { previousAnswer, prompt, firstEvent }] of [...turns.entries()].toReversed()) {
    if (firstEvent > events.length) continue;
    // An agent that reports only its tool calls has no reply among its events.
    const last = events.slice(turns[index - 1]?.firstEvent, firstEvent).findLast((event) => event.kind === "message");
    const isShown = (last?.text ?? "").trim().slice(0, limit) === previousAnswer.trim().slice(0, limit);
    const reply = isShown ? [] : [{ message: shown(previousAnswer, limit) }];
    steps.splice(firstEvent, 0, ...reply, { message: shown(prompt, limit), fromUser: true });
  }
  return steps;
}

function callOf({ tool, input, output, error }: ToolCall, friction: Friction["kind"] | undefined, limit: number): Call {
  const fields = typeof input === "object" && input !== null ? (input as Record<string, unknown>) : {};
  const whole = typeof input === "string" ? input : (JSON.stringify(input, null, 2) ?? "");
  const main = GIST_KEYS.map((key) => fields[key]).find((value) => typeof value === "string");
  const gist = oneLine(withoutTrialPaths(main ?? whole).slice(0, 4 * LONGEST.gist), LONGEST.gist);
  const isAll =
    gist === withoutTrialPaths(whole) || (gist === withoutTrialPaths(main ?? "") && Object.keys(fields).length === 1);
  return {
    tool: oneLine(tool, LONGEST.gist),
    gist,
    input: isAll ? undefined : shown(whole, limit),
    output: output && output !== error ? shown(output, limit) : undefined,
    error: error === undefined ? undefined : shown(error, limit),
    friction,
  };
}
