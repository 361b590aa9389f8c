import { Allowance } from "./allowance.ts";
import type { GatewayParts, Session, SessionOptions } from "./session.ts";

/** The HTTP server between a run's trials and their providers. It starts when the first one needs it. */
export class Gateway {
  readonly allowance = new Allowance();
  #parts: Promise<GatewayParts> | undefined;

  constructor(readonly settings: Pick<GatewayParts, "prices" | "redact"> & { env: NodeJS.ProcessEnv }) {}

  async open(options: SessionOptions): Promise<Session> {
    const [{ Session }, parts] = await Promise.all([import("./session.ts"), (this.#parts ??= this.#start())]);
    return new Session(parts, options);
  }

  async close(): Promise<void> {
    const parts = await this.#parts;
    parts?.server.close();
    await parts?.upstream.close();
  }

  async #start(): Promise<GatewayParts> {
    const [{ listen }, { Upstream }] = await Promise.all([import("./server.ts"), import("./upstream.ts")]);
    return {
      ...this.settings,
      allowance: this.allowance,
      server: await listen(),
      upstream: new Upstream(this.settings.env),
    };
  }
}
