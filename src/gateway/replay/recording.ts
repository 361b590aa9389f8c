import * as z from "zod";
import { once } from "../../lib/collections.ts";
import { differenceSchema } from "./difference-schema.ts";
import { LARGEST_RECORDING } from "./limits.ts";

const exchangeSchema = z.object({
  /** Who asked: a route's user, or the judge. */
  user: z.string(),
  /** Indexes into `parts`. */
  shown: z.array(z.int().min(0)),
  /** A replay need not make this request. */
  optional: z.boolean(),
  /** Null where the client did not wait for one. */
  reply: z.object({ status: z.int(), type: z.string(), body: z.string(), base64: z.boolean().optional() }).nullable(),
  /** Milliseconds into the trial. */
  from: z.number(),
  to: z.number(),
});

export type Exchange = z.output<typeof exchangeSchema>;

/** One live trial: what its models were shown, what they replied, and how it was graded. */
export const recordingSchema = z.object({
  id: z.string(),
  /** The fingerprint of the latest arm that it is known to be a trial of. */
  arm: z.string(),
  clock: z.object({ from: z.number(), to: z.number(), offset: z.number() }),
  /** See `localCommits`. */
  commits: z.array(z.string().regex(/^[\da-f]{40}$/)).default([]),
  index: z.int(),
  seed: z.number(),
  outcome: z.enum(["pass", "fail"]),
  checks: z.array(z.object({ name: z.string(), status: z.string() })),
  /** Includes the judge's cost. */
  costUsd: z.number().nullable(),
  /** By metric. */
  figures: z.record(z.string(), z.number()),
  parts: z.array(z.string()),
  /** In the order that their replies ended. */
  exchanges: z.array(exchangeSchema),
  /** Its exchanges were dropped. The entry stays, so that the other recordings cannot clear the task alone. */
  tooLarge: z.boolean().optional(),
  /** It replays only if each reply takes as long as it did, as when a server must start meanwhile. */
  paced: z.boolean().optional(),
  /** What differed when it was replayed on its own arm. */
  varies: z.object({ difference: differenceSchema.optional(), cause: z.string().optional() }).optional(),
});

export type Recording = z.output<typeof recordingSchema>;

/** Gathers a live trial's exchanges. A part is kept once, however many requests repeat it. */
export class RecordingDraft {
  readonly parts: string[] = [];
  readonly exchanges: Exchange[] = [];
  readonly #places = new Map<string, number>();
  #size = 0;

  /** `portable` takes out secrets, and the names that only this trial has. */
  constructor(readonly portable: (text: string) => string) {}

  get tooLarge(): boolean {
    return this.#size > LARGEST_RECORDING;
  }

  add(shown: string[], { reply, ...exchange }: Omit<Exchange, "shown">): void {
    if (this.tooLarge) return;
    const places = shown.map((part) =>
      once(this.#places, part, () => {
        this.#size += part.length;
        return this.parts.push(portablePart(part, this.portable)) - 1;
      }),
    );
    this.#size += 4 * places.length + (reply?.body.length ?? 0);
    const kept = reply && !reply.base64 ? { ...reply, body: this.portable(reply.body) } : reply;
    this.exchanges.push({ ...exchange, shown: places, reply: kept });
  }
}

/** String by string, since a secret that looks like a number or holds a quote could otherwise break the JSON. */
export function portablePart(part: string, portable: (text: string) => string): string {
  if (portable(part) === part) return part;
  return JSON.stringify(JSON.parse(part), (_, value: unknown) => {
    if (typeof value === "number" && portable(String(value)) !== String(value)) return portable(String(value));
    if (typeof value !== "object" || value === null || Array.isArray(value)) {
      return typeof value === "string" ? portable(value) : value;
    }
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [portable(key), item]));
  });
}
