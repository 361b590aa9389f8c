import { excerpt } from "../../lib/text/cut.ts";
import type { Trajectory } from "../trajectory/model.ts";
import type { Used } from "../trajectory/prices.ts";
import { type CallResult, LONGEST_ANSWER, Recorder } from "../trajectory/recorder.ts";
import { sharedCall } from "../trajectory/tool-names.ts";
import { type Trouble, troubleOf } from "../trajectory/trouble.ts";

/** Tokens as one request or one total gives them. `input` includes what was read from and written to the cache. */
export interface Tokens {
  input?: number;
  cached?: number;
  written?: number;
  output?: number;
  costUsd?: number;
}

const MOST_SERVERS = 200;

/** What an adapter has learnt from a CLI's output so far. */
export class StreamState {
  readonly recorder = new Recorder();
  model: string | null = null;
  version: string | null = null;
  prompt = "";
  /** The model has replied at least once. */
  replied = false;
  /** The CLI said that its turn is over. */
  completed = false;
  /** The agent has answered, and the CLI only waits for commands that it left running. */
  idle = false;
  /** The agent gave up for a reason of its own: a cap on turns, a refusal. */
  gaveUp?: string;
  /** An MCP server that did not start this time, though it answered the probe. */
  deadServer?: string;
  /** Servers that the agent is expected to go on without. */
  optionalServers: string[] = [];
  /** A provider error with no successful reply after it. */
  trouble?: Trouble & { message: string; status?: number };
  /** The provider asked for less traffic at some point, even if the run went on. */
  throttled = false;
  #servers: string[];
  #answer = "";
  #pendingText = "";
  #tokens: Tokens = {};

  constructor(servers: string[] = []) {
    this.#servers = servers;
  }

  nameServers(names: string[]): void {
    this.#servers = [...new Set([...this.#servers, ...names])].slice(0, MOST_SERVERS);
  }

  /** The model is replying, so any earlier provider error is cleared. */
  hear(): void {
    this.replied = true;
    this.idle = false;
    this.trouble = undefined;
  }

  say(text: string): void {
    this.hear();
    this.#flush();
    this.recorder.message(text);
    this.answer(text);
  }

  /** A message that comes in pieces. */
  sayPart(text: string): void {
    this.hear();
    this.#pendingText += text;
    if (this.#pendingText.length > 2 * LONGEST_ANSWER) this.#pendingText = excerpt(this.#pendingText, LONGEST_ANSWER);
  }

  answer(text: string): void {
    this.#answer = excerpt(text, LONGEST_ANSWER);
  }

  /** `name` is the CLI's own name for the tool. */
  begin(id: string, name: string, input: unknown): void {
    this.hear();
    this.#flush();
    this.#answer = "";
    this.recorder.begin(id, sharedCall(name, input, this.#servers));
  }

  end(id: string, result: CallResult): void {
    this.recorder.end(id, result);
  }

  /** The CLI loaded a skill that the prompt names. It made no call for that, so it is shown as the first step. */
  preload(name: string): void {
    const { events } = this.recorder;
    if (events.some((event) => event.kind === "call" && event.skills?.includes(name))) return;
    events.unshift({ kind: "call", tool: "skill", input: { name }, output: "The prompt names it.", skills: [name] });
  }

  complain(message: string, status?: number): void {
    const trouble = troubleOf(status, message.slice(0, 4000));
    const shown = status === undefined || message.includes(String(status)) ? message : `${message} (status ${status})`;
    this.trouble = { ...trouble, message: excerpt(shown, 600), status };
    this.throttled ||= trouble.kind === "passing" && trouble.throttled;
  }

  addTokens(tokens: Tokens): void {
    for (const key of ["input", "cached", "written", "output", "costUsd"] as const) {
      const value = tokens[key];
      if (value !== undefined) this.#tokens[key] = (this.#tokens[key] ?? 0) + Math.max(0, value);
    }
  }

  /** Replaces the counts so far with a total. */
  setTokens(...parts: Tokens[]): void {
    this.#tokens = {};
    for (const part of parts) this.addTokens(part);
  }

  used(): Used {
    const { input = null, cached = null, written, output = null, costUsd = null } = this.#tokens;
    return { inputTokens: input, cachedTokens: cached, cacheWriteTokens: written, outputTokens: output, costUsd };
  }

  /** With the cost as the CLI stated it, if it did. */
  trajectory(name: string): Trajectory {
    this.#flush();
    const { cacheWriteTokens: _, ...used } = this.used();
    return {
      agent: { name, version: this.version },
      model: this.model ? excerpt(this.model, 200) : null,
      prompt: this.prompt,
      events: this.recorder.events,
      answer: this.#answer,
      usage: { ...used, uncachedCostUsd: null },
      fallback: null,
    };
  }

  #flush(): void {
    if (this.#pendingText === "") return;
    this.recorder.message(this.#pendingText);
    this.answer(this.#pendingText);
    this.#pendingText = "";
  }
}

/** A shell command's result, in one form for every agent. */
export function commandResult(output: string, exitCode: number | undefined): CallResult {
  return exitCode ? { error: `Exit code ${exitCode}\n${output}`.trimEnd() } : { output };
}
