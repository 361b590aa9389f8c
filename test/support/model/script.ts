/** One reply of the scripted model, in terms that fit every agent. */
export type Move =
  | { say: string }
  | { bash: string }
  | { skill: string }
  | { mcp: string; input: object }
  | { write: string; content: string }
  | { tool: string; input: object }
  | { status: number; message?: string; code?: string }
  /** A stream of exactly these events, in one provider's own format. */
  | { events: object[] }
  | { drop: true }
  | { hang: true };

/** The first play whose `when` texts all appear in the request answers it, with the move that follows its last tool result. */
export interface Play {
  when?: string[];
  moves: Move[];
}

/** What every reply claims to have used. `input` includes `cached`, and `output` includes `thinking`. */
export const DEALT = { input: 1000, cached: 300, output: 50, thinking: 10 };

export const MODEL_PORT = 8787;
export const MODEL_URL = `http://127.0.0.1:${MODEL_PORT}`;
