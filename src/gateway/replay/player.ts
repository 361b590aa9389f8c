import { setTimeout } from "node:timers/promises";
import { once } from "../../lib/collections.ts";
import { clockSince } from "./clock.ts";
import type { Difference } from "./difference-schema.ts";
import { firstDifference } from "./difference.ts";
import { Matcher } from "./matcher.ts";
import { type Exchange, type Recording, portablePart } from "./recording.ts";

export interface ReplayOptions {
  recording: Recording;
  masks: RegExp[];
  /** See `MatchRules`. */
  varying: Set<string>;
  learning: boolean;
  paced: boolean;
  /** The agent's processes get other ids than they would have had. */
  shiftPids?: boolean;
}

/** Serves a recording's replies while each request matches a recorded one. */
export class Player {
  difference: Omit<Difference, "step"> | undefined;
  /** The time that the model would have taken, and this replay did not. */
  savedMs = 0;
  readonly matcher: Matcher;
  readonly #unasked: Set<Exchange>;
  readonly #ignored = new Set<Exchange>();
  readonly #served = new Map<Exchange, { done: Promise<void>; resolve(): void }>();
  readonly #portableParts = new Map<string, string>();
  #modelTimeUntil = 0;

  constructor(
    readonly options: ReplayOptions,
    readonly portable: (text: string) => string,
  ) {
    const { recording } = options;
    const started = Date.now();
    this.matcher = new Matcher({ ...options, clocks: () => ({ recorded: recording.clock, now: clockSince(started) }) });
    this.#unasked = new Set(recording.exchanges);
  }

  /** Matches by content and not by order, since subagents run in parallel. If none matches, `difference` is set. */
  take(user: string, shown: string[]): Exchange | undefined {
    if (this.difference) return undefined;
    const now = shown.map((part) => once(this.#portableParts, part, () => portablePart(part, this.portable)));
    const candidates = [...this.#unasked].filter((exchange) => exchange.user === user);
    const alike = candidates.filter((exchange) => exchange.shown.length === now.length);
    const found =
      alike.find((exchange) => this.#partsOf(exchange).every((part, at) => part === now[at])) ??
      alike.find((exchange) => this.matcher.matches(this.#partsOf(exchange), now));
    if (found) this.#unasked.delete(found);
    else this.difference = this.#differenceFrom(candidates, now);
    return found;
  }

  /**
   * Waits until the replies that came before this one have been given, so that subagents end in their recorded order,
   * but never for longer than the model took.
   */
  async turnOf(exchange: Exchange, signal: AbortSignal): Promise<void> {
    const { recording, paced } = this.options;
    const started = performance.now();
    const earlier = recording.exchanges
      .slice(0, recording.exchanges.indexOf(exchange))
      .filter(({ optional }) => !optional);
    const over = new AbortController();
    const modelTime = setTimeout(exchange.to - exchange.from, undefined, {
      signal: AbortSignal.any([signal, over.signal]),
    }).catch(() => {});
    await (paced ? modelTime : Promise.race([modelTime, Promise.all(earlier.map((each) => this.#serving(each).done))]));
    over.abort();
    this.#serving(exchange).resolve();
    const notOverlapped = exchange.to - Math.max(exchange.from, this.#modelTimeUntil);
    this.savedMs += Math.max(0, notOverlapped - (performance.now() - started));
    this.#modelTimeUntil = Math.max(this.#modelTimeUntil, exchange.to);
  }

  /** The replies so far decided the trial, so later requests, extra or missing, do not count as a difference. */
  ignoreRest(): void {
    this.difference = undefined;
    for (const exchange of this.#unasked) this.#ignored.add(exchange);
  }

  /** Call it when the trial is over. A request that was recorded and never came is a difference too. */
  end(): void {
    const missing = [...this.#unasked].find((exchange) => !exchange.optional && !this.#ignored.has(exchange));
    if (missing) this.difference ??= { part: "end", before: this.#lastMessage(this.#partsOf(missing)), after: "" };
  }

  #serving(exchange: Exchange): { done: Promise<void>; resolve(): void } {
    return once(this.#served, exchange, () => {
      let resolve!: () => void;
      return { done: new Promise<void>((settle) => (resolve = settle)), resolve };
    });
  }

  #partsOf({ shown }: Exchange): string[] {
    return shown.map((place) => this.options.recording.parts[place]!);
  }

  #differenceFrom(candidates: Exchange[], now: string[]): Omit<Difference, "step"> {
    if (candidates.length === 0) return { part: "end", before: "", after: this.#lastMessage(now) };
    const present = new Set(now);
    const distanceOf = (parts: string[]): number => parts.length - 2 * parts.filter((part) => present.has(part)).length;
    const recorded = candidates.map((exchange) => this.#partsOf(exchange));
    const distances = recorded.map(distanceOf);
    return firstDifference(this.matcher, recorded[distances.indexOf(Math.min(...distances))]!, now);
  }

  #lastMessage(parts: string[]): string {
    return firstDifference(this.matcher, [], parts.slice(-1)).after;
  }
}
