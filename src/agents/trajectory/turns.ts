import { sumIfKnown } from "../../decide/stats/sums.ts";
import { wasCut } from "../../lib/text/cut.ts";
import type { Trajectory, TrajectoryEvent, Turn, Usage } from "./model.ts";

type Conversation = Pick<Trajectory, "prompt" | "events" | "answer" | "turns">;

/** Every turn of a conversation, the first included. A single prompt is one turn. */
export function turnsOf({ prompt, events, answer, turns = [] }: Conversation): Turn[] {
  return [{ prompt, firstEvent: 0 }, ...turns].map((turn, index) => ({
    prompt: turn.prompt,
    events: events?.slice(turn.firstEvent, turns[index]?.firstEvent) ?? null,
    answer: turns[index]?.previousAnswer ?? answer,
  }));
}

/** The reverse of `turnsOf`. The steps are known only where those of every turn are. */
export function conversationOf(all: readonly Turn[]): Conversation {
  const events = all.every((turn) => turn.events) ? all.flatMap((turn) => turn.events ?? []) : null;
  let firstEvent = 0;
  const turns = all.slice(1).map(({ prompt }, index) => {
    const previous = all[index]!;
    if (events) firstEvent += previous.events!.length;
    return { previousAnswer: previous.answer, prompt, firstEvent };
  });
  return { prompt: all[0]?.prompt ?? "", events, answer: all.at(-1)?.answer ?? "", ...(turns.length > 0 && { turns }) };
}

/** One trajectory of those that an agent left, turn by turn. Each must count only its own usage. */
export function joinTurns(parts: readonly [Trajectory, ...Trajectory[]]): Trajectory {
  const total = (key: keyof Usage): number | null => sumIfKnown(parts.map(({ usage }) => usage[key]));
  const told = parts.flatMap(({ fallback }) => fallback ?? []);
  return {
    agent: parts[0].agent,
    model: parts.find(({ model }) => model !== null)?.model ?? null,
    ...conversationOf(parts.flatMap(turnsOf)),
    usage: {
      inputTokens: total("inputTokens"),
      cachedTokens: total("cachedTokens"),
      outputTokens: total("outputTokens"),
      costUsd: total("costUsd"),
      uncachedCostUsd: total("uncachedCostUsd"),
    },
    fallback: told.length > 0 ? told.includes(true) : null,
  };
}

/** All that the agent said to the user of a conversation, apart from its final answer. Nothing for a single prompt. */
export function saidEarlier(trajectory: Conversation): { turn: number; text: string }[] {
  if (!trajectory.turns) return [];
  return turnsOf(trajectory).flatMap(({ events, answer }, index, all) => {
    const messages = (events ?? []).flatMap((event) => (event.kind === "message" ? [event.text] : []));
    // A turn's last message is often its answer again, and may be cut shorter.
    const last = messages.at(-1) ?? "";
    if (last === answer || (wasCut(last) && answer.startsWith(last.slice(0, 50)))) messages.pop();
    return [...messages, ...(index < all.length - 1 ? [answer] : [])].map((text) => ({ turn: index + 1, text }));
  });
}

export type TimelineEntry = TrajectoryEvent | { kind: "user"; text: string };

/** The events with the user's later messages in their places. Null where the steps are not known. */
export function timelineOf(trajectory: Conversation): TimelineEntry[] | null {
  if (!trajectory.events) return null;
  return turnsOf(trajectory).flatMap(({ prompt, events }, index): TimelineEntry[] =>
    index === 0 ? events! : [{ kind: "user", text: prompt }, ...events!],
  );
}
