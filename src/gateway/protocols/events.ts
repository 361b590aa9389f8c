import { isObject } from "../../lib/input/json.ts";
import { type Protocol, parsed } from "./protocol.ts";

/** These differ between two pieces of one text, and the later piece's values are kept. */
const PER_PIECE = new Set(["sequence_number", "obfuscation", "usageMetadata", "created"]);

/**
 * A reply's server-sent events, with the pieces of each text joined. A path or a secret that was streamed in pieces can
 * then be found and replaced, and a long reply takes little memory.
 */
export class EventLog {
  readonly #events: { name: string | undefined; data: unknown }[] = [];
  #last: { rest: string; text: string } | undefined;

  constructor(readonly protocol: Protocol | undefined) {}

  get data(): unknown[] {
    return this.#events.map(({ data }) => data);
  }

  /** Returns the event's parsed data. */
  add(name: string | undefined, text: string): unknown {
    const data = parsed(text);
    if (name === "ping") return data;
    const piece = this.protocol?.pieces.map((path) => pieceAt(data, path)).find(Boolean);
    if (piece) {
      piece.set("");
      const rest = JSON.stringify(data, (key, value: unknown) => (PER_PIECE.has(key) ? undefined : value));
      const earlier = this.#last?.rest === rest ? this.#last.text : undefined;
      if (earlier !== undefined) this.#events.pop();
      this.#last = { rest, text: (earlier ?? "") + piece.text };
      piece.set(this.#last.text);
    } else this.#last = undefined;
    this.#events.push({ name, data });
    return data;
  }

  /** Serialises the events as a stream. */
  text(): string {
    return this.#events
      .map(({ name, data }) => eventText(name, isObject(data) ? JSON.stringify(data) : String(data)))
      .join("");
  }
}

export function eventText(name: string | undefined, data: string): string {
  return `${name ? `event: ${name}\n` : ""}data: ${data.replaceAll("\n", "\ndata: ")}\n\n`;
}

function pieceAt(data: unknown, path: string): { text: string; set(text: string): void } | undefined {
  const keys = path.split(".");
  const field = keys.pop()!;
  let holder = data;
  for (const key of keys) {
    // With a second choice, call or part in the event, joining would drop that one.
    if (typeof holder !== "object" || holder === null || (Array.isArray(holder) && holder.length > 1)) return undefined;
    holder = Reflect.get(holder, key);
  }
  const found = isObject(holder) ? holder : {};
  const text = found[field];
  return typeof text === "string" ? { text, set: (joined) => (found[field] = joined) } : undefined;
}
