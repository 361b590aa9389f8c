import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout } from "node:timers/promises";
import { request } from "undici";
import { Gateway } from "../../src/gateway/index.ts";
import type { Session } from "../../src/gateway/session.ts";
import { redactorOf } from "../../src/trial/redact.ts";
import { checked, printHead, printRow } from "../figures.ts";

const REQUESTS = 200;
const STREAMS = 64;
const EVENTS = 1000;
/** About what Claude Code sends: 100 KB of tools and system text. */
const TOOLS = Array.from({ length: 25 }, (_, n) => ({
  name: `tool${n}`,
  description: `Does job ${n} well. `.repeat(220),
}));

const event = (type: string, data: object = {}): string =>
  `event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`;
const bodyOf = (n: number, events: number): string =>
  JSON.stringify({
    max_tokens: events,
    model: "claude-haiku-4-5",
    stream: true,
    tools: TOOLS,
    messages: [{ role: "user", content: `Job ${n}` }],
  });

/** The time and the memory that the gateway adds, while it records. The client and the provider are in this process too. */
export async function measureGateway(): Promise<void> {
  let [open, mostOpen] = [0, 0];
  const provider = createServer((incoming, response) => {
    void (async () => {
      let events = 0;
      for await (const chunk of incoming) events ||= Number(/\d+/.exec(String(chunk))?.[0]);
      mostOpen = Math.max(mostOpen, ++open);
      response.writeHead(200, { "content-type": "text/event-stream" });
      response.write(event("message_start", { message: { usage: { input_tokens: 25_000 } } }));
      response.write(event("content_block_start", { index: 0, content_block: { type: "text", text: "" } }));
      for (let n = 0; n < events; n++) {
        response.write(event("content_block_delta", { index: 0, delta: { type: "text_delta", text: "some words " } }));
        if (events === EVENTS && n % 10 === 0) await setTimeout(20);
      }
      response.end(event("message_delta", { usage: { output_tokens: events } }) + event("message_stop"));
      open--;
    })();
  });
  await once(provider.listen(0, "127.0.0.1"), "listening");
  const baseUrl = `http://127.0.0.1:${(provider.address() as AddressInfo).port}`;
  const gateway = new Gateway({ env: {}, prices: undefined, redact: redactorOf(["dummy-key"]) });
  const openSession = (): Promise<Session> =>
    gateway.open({
      routes: [{ user: "", provider: "anthropic", baseUrl, keys: ["KEY"] }],
      keys: { KEY: "dummy-key" },
      record: true,
    });
  const ask = async (session: Session | undefined, body: string): Promise<number> => {
    const url = session ? session.baseUrlOf(session.options.routes[0]!) : baseUrl;
    const started = process.cpuUsage();
    const reply = await request(`${url}/v1/messages`, {
      method: "POST",
      body,
      headers: { "x-api-key": session?.variablesOf("")["KEY"] },
    });
    for await (const _ of reply.body);
    await session?.settle(1000);
    const { user, system } = process.cpuUsage(started);
    return (user + system) / 1000;
  };

  const session = await openSession();
  const [direct, through]: [number[], number[]] = [[], []];
  for (let n = 0; n < REQUESTS; n++) {
    direct.push(await ask(undefined, bodyOf(n, 20)));
    through.push(await ask(session, bodyOf(n, 20)));
  }
  const median = (times: number[]): number => times.toSorted((a, b) => a - b)[times.length >> 1]!;
  const added = median(through) - median(direct);

  const before = process.memoryUsage.rss();
  let peak = before;
  const watch = setInterval(() => (peak = Math.max(peak, process.memoryUsage.rss())), 10);
  await Promise.all(Array.from({ length: STREAMS }, async (_, n) => ask(await openSession(), bodyOf(n, EVENTS))));
  clearInterval(watch);
  const megabytes = (peak - before) / 2 ** 20;

  printHead("The gateway", [
    "processor time added to a request of 100 KB, median",
    `memory added by ${mostOpen} streams at once`,
  ]);
  printRow([
    checked(`${added.toFixed(1)} ms`, added <= 5),
    checked(`${megabytes.toFixed(0)} MB`, megabytes <= 100 && mostOpen === STREAMS),
  ]);
  await gateway.close();
  provider.close().closeAllConnections();
}
