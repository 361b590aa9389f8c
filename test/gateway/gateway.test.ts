import { once } from "node:events";
import { readFileSync } from "node:fs";
import { type RequestListener, type ServerResponse, createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { type AddressInfo, connect } from "node:net";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { execa } from "execa";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Gateway } from "../../src/gateway/index.ts";
import { clockSince } from "../../src/gateway/replay/clock.ts";
import { routingOf } from "../../src/gateway/routes.ts";
import type { Session, SessionOptions } from "../../src/gateway/session.ts";
import { redactorOf } from "../../src/trial/redact.ts";
import { stopAtTrigger } from "../../src/trial/trigger-stop.ts";
import { folder } from "../support/folders.ts";
import { DEALT, type Move } from "../support/model/script.ts";
import { serveModel } from "../support/model/server.ts";
import { needProgram } from "../support/needs.ts";

const KEY = "dummy-key-of-the-provider";
const PRICES = { m: { input: 1, cachedInput: 0.2, output: 10 } };
const COST = (700 * 1 + 300 * 0.2 + 50 * 10) / 1e6;

/** Each API's path, and its request before and after the result of the call `id`. */
const APIS = {
  anthropic: (stream: boolean, id?: string) => [
    "/v1/messages",
    {
      model: "m",
      stream,
      tools: [{ name: "bash" }],
      messages: [
        { role: "user", content: id ? [{ type: "tool_result", tool_use_id: `toolu_${id}`, content: "hi" }] : "Go" },
      ],
    },
  ],
  responses: (stream: boolean, id?: string) => [
    "/responses",
    {
      model: "m",
      stream,
      tools: [{ name: "bash" }],
      input: id ? [{ type: "function_call_output", call_id: `call_${id}`, output: "hi" }] : [],
    },
  ],
  chat: (stream: boolean, id?: string) => [
    "/chat/completions",
    {
      model: "m",
      stream,
      tools: [{ function: { name: "bash" } }],
      messages: id ? [{ role: "tool", tool_call_id: `call_${id}`, content: "hi" }] : [],
    },
  ],
  gemini: (stream: boolean, id?: string) => [
    `/v1beta/models/m:${stream ? "streamG" : "g"}enerateContent`,
    {
      tools: [{ functionDeclarations: [{ name: "bash" }] }],
      contents: [{ parts: id ? [{ functionResponse: { name: "bash", response: { output: "hi" } } }] : [] }],
    },
  ],
} satisfies Record<string, (stream: boolean, id?: string) => [string, object]>;

function gatewayTo(baseUrl: string, env = {}) {
  const gateway = new Gateway({ env, prices: PRICES, redact: redactorOf([KEY, "another-secret"]) });
  onTestFinished(() => gateway.close());
  const routes = [{ user: "", provider: "anthropic" as const, baseUrl, keys: ["KEY"] as [string] }];
  const open = (more: Partial<SessionOptions> = {}) => gateway.open({ routes, keys: { KEY }, ...more });
  return { gateway, open };
}

async function scripted(moves: Move[]) {
  const model = await serveModel([{ moves }]);
  onTestFinished(model.close);
  return { ...gatewayTo(model.url), asked: model.asked };
}

async function serve(listener: RequestListener) {
  const server = createServer(listener);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { server, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}

async function ask(
  session: Session,
  [path, body]: [string, object],
  { token = session.variablesOf("").KEY, wait = 60_000 } = {},
) {
  const url = session.baseUrlOf(session.options.routes[0]) + path;
  const init = {
    method: "POST",
    headers: { "x-api-key": token },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(wait),
  };
  const reply = await fetch(url, init)
    .then(async (response) => ({ status: response.status, text: await response.text() }))
    .catch(() => ({ status: 0, text: "" }));
  await session.settle(5000);
  return reply;
}

function replayOf({ draft, startedAt }: Session) {
  const recording = { parts: draft!.parts, exchanges: draft!.exchanges, clock: clockSince(startedAt) } as never;
  return { replay: { recording, masks: [], varying: new Set<string>(), learning: false, paced: false } };
}

const events = (...data: object[]) => data.map((each) => `data: ${JSON.stringify(each)}\n\n`).join("");

describe.for(Object.keys(APIS) as (keyof typeof APIS)[])("the API %s", (api) => {
  test.for([true, false])(
    "gives steps, tokens and cost, and replays with no provider (streamed: %s)",
    async (stream) => {
      const { open, asked } = await scripted([{ bash: "echo hi" }, { say: "Done." }]);
      const talk = async (session: Session) => [
        await ask(session, APIS[api](stream)),
        await ask(session, APIS[api](stream, "id1")),
      ];
      const live = await open({ record: true });
      const replies = await talk(live);
      const again = await open({ ...replayOf(live), keys: { KEY: null } });

      expect(await talk(again)).toEqual(replies);
      expect(asked.map(({ headers }) => headers["x-api-key"])).toEqual([KEY, KEY]);
      for (const { traffic } of [live, again]) {
        const { input, cached, output } = DEALT;
        const usage = {
          inputTokens: 2 * input,
          cachedTokens: 2 * cached,
          outputTokens: 2 * output,
          costUsd: expect.closeTo(2 * COST, 9),
        };
        expect(traffic.usage).toMatchObject(usage);
        expect(traffic.events).toMatchObject([
          { tool: "bash", input: { command: "echo hi" }, output: "hi" },
          { text: "Done." },
        ]);
        expect(traffic.trouble(1000)).toBeUndefined();
      }
    },
  );

  test.for<[string, Move, RegExp]>([
    ["a 429", { status: 429 }, /429/],
    ["a 503", { status: 503 }, /503/],
    ["a dropped connection", { drop: true }, /connection broke/],
    ["a stream that ends early", { events: [{ type: "ping" }] }, /cut short/],
    ["silence", { hang: true }, /sent nothing/],
  ])("knows %s for the provider's trouble", async ([, move, message]) => {
    const session = await (await scripted([move])).open();
    await ask(session, APIS[api](true), { wait: "hang" in move ? 1000 : 60_000 });
    expect(session.traffic.trouble(1)).toMatchObject({ kind: "passing", message: expect.stringMatching(message) });
  });
});

describe("the gateway", () => {
  test("takes only a token of a trial that is running", async () => {
    const { open, asked } = await scripted([{ say: "Hi" }]);
    const session = await open();
    expect(await ask(session, APIS.chat(false), { token: KEY })).toMatchObject({ status: 401 });
    await session.close();
    expect(await ask(session, APIS.chat(false))).toMatchObject({ status: 401 });
    expect(asked).toEqual([]);
  });

  test("forgets trouble that a retry made good, passes other paths through, and keeps the key out of errors", async () => {
    const statuses = [529, 200, 404];
    const { url } = await serve((request, response) =>
      response
        .writeHead(statuses.shift()!)
        .end(JSON.stringify({ type: "message", path: request.url, key: request.headers["x-api-key"] })),
    );
    const session = await gatewayTo(`${url}/team`).open();
    expect((await ask(session, APIS.anthropic(false))).text).not.toContain(KEY);
    await ask(session, APIS.anthropic(false));
    expect(await ask(session, ["/v1/files?limit=2", {}])).toMatchObject({
      status: 404,
      text: expect.stringContaining("/team/v1/files?limit=2"),
    });
    expect([session.traffic.trouble(1), session.traffic.throttled]).toEqual([undefined, true]);
  });

  test("refuses the request that would go over the budget", async () => {
    const { gateway, open, asked } = await scripted([{ say: "Hi" }]);
    gateway.allowance.leftUsd = 2.5 * COST;
    const session = await open();
    for (const status of [200, 200, 400]) expect(await ask(session, APIS.chat(false))).toMatchObject({ status });
    expect([asked.length, session.stopped]).toEqual([2, "budget"]);
  });

  test("asks for a chat stream's tokens, and keeps the extra event from a client that did not", async () => {
    const { url } = await serve(async (request, response) => {
      const body = (await request.toArray()).join("");
      const usage = body.includes("include_usage")
        ? [{ choices: [], usage: { prompt_tokens: 7, completion_tokens: 2 } }]
        : [];
      response.writeHead(200, { "content-type": "text/event-stream" });
      response.end(
        `${events({ choices: [{ delta: { content: "Hi" }, finish_reason: "stop" }] }, ...usage)}data: [DONE]\n\n`,
      );
    });
    const session = await gatewayTo(url).open();
    expect((await ask(session, APIS.chat(true))).text).toMatch(/^data: .*Hi.*\n\ndata: \[DONE\]\n\n$/);
    expect(session.traffic.usage).toMatchObject({ inputTokens: 7, outputTokens: 2 });
  });

  test("replaces a folder and a secret that were streamed in pieces", async () => {
    const pieces = ["Read /tmp/fir", "st/a.txt with another", "-secret"].map((text) => ({
      type: "content_block_delta",
      index: 0,
      delta: { text },
    }));
    const { url } = await serve((_, response) =>
      response.writeHead(200, { "content-type": "text/event-stream" }).end(events(...pieces, { type: "message_stop" })),
    );
    const { open } = gatewayTo(url);
    const live = await open({ record: true });
    live.names.addFolder("/tmp/first", "/sandbox/workspace");
    await ask(live, APIS.anthropic(true));
    const again = await open(replayOf(live));
    again.names.addFolder("/tmp/second", "/sandbox/workspace");
    expect((await ask(again, APIS.anthropic(true))).text).toContain("Read /tmp/second/a.txt with [redacted]");
  });

  test("replays requests in any order, and stops at one that differs", async () => {
    const { open } = await scripted([{ say: "Hi" }]);
    const job = (content: string): [string, object] => [
      "/chat/completions",
      { model: "m", messages: [{ role: "user", content }] },
    ];
    const live = await open({ record: true });
    const [left, right] = [await ask(live, job("left")), await ask(live, job("right"))];
    await ask(live, job("limit 50"));
    const again = await open(replayOf(live));
    expect([await ask(again, job("right")), await ask(again, job("left"))]).toEqual([right, left]);
    expect(await ask(again, job("limit 51"))).toMatchObject({ status: 400 });
    expect(again.player!.difference).toEqual({ part: "message", before: "limit 50", after: "limit 51" });
  });

  test("sends no request once a trigger trial is decided, and reads the reply in flight to its end", async () => {
    const start = { type: "message_start", message: { usage: { input_tokens: 7 } } };
    const call = { type: "content_block_start", index: 0, content_block: { id: "a", name: "Skill", input: {} } };
    const end = events({ type: "message_delta", usage: { output_tokens: 9 } }, { type: "message_stop" });
    const replies: ServerResponse[] = [];
    const { url } = await serve((_, response) => {
      replies.push(response);
      response.writeHead(200, { "content-type": "text/event-stream" }).write(events(start, call));
    });
    const { open } = gatewayTo(url);
    const loaded = [{ kind: "call" as const, tool: "skill", input: {}, skills: ["paging"] }];

    // The CLI sends its next request before it prints the skill's result.
    const early = await open();
    const printEarly = stopAtTrigger(early, (calls) => calls.length > 0);
    const first = ask(early, APIS.anthropic(true));
    (await vi.waitUntil(() => replies[0], 30_000)).end(end);
    await first;
    const second = ask(early, APIS.anthropic(true, "a"));
    await setTimeout(200);
    printEarly(loaded);
    expect([(await second).status, replies.length]).toEqual([400, 1]);

    // The CLI prints it, and is killed, while the reply is still coming.
    const late = await open({ record: true });
    const [path, body] = APIS.anthropic(true);
    const init = { method: "POST", headers: { "x-api-key": late.variablesOf("").KEY }, body: JSON.stringify(body) };
    const reply = await fetch(late.baseUrlOf(late.options.routes[0]) + path, init);
    stopAtTrigger(late, () => true)(loaded);
    await reply.body!.cancel();
    await setTimeout(200);
    replies[1].end(end);
    await late.settle(30_000);
    expect(late.traffic.usage).toMatchObject({ inputTokens: 7, outputTokens: 9 });
    expect(late.draft!.exchanges[0].reply!.body).toContain("message_stop");
  });

  test("trusts the job's certificates, and no others", async (context) => {
    needProgram(context, "openssl");
    const cwd = folder();
    const made = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert -subj /CN=test";
    await execa("openssl", [...made.split(" "), "-addext", "subjectAltName=IP:127.0.0.1"], { cwd });
    const [key, cert] = ["key", "cert"].map((name) => readFileSync(join(cwd, name)));
    const server = createTlsServer({ key, cert }, (_, response) => response.end("{}"));
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => server.close().closeAllConnections());
    const statusWith = async (env: object) => {
      const session = await gatewayTo(`https://127.0.0.1:${(server.address() as AddressInfo).port}`, env).open();
      return (await ask(session, ["/v1/files", {}])).status;
    };
    expect([await statusWith({ SSL_CERT_FILE: join(cwd, "cert") }), await statusWith({})]).toEqual([200, 502]);
  });

  test("goes through the job's proxy", async () => {
    const model = await serveModel([{ moves: [{ say: "Hi" }] }]);
    onTestFinished(model.close);
    const proxy = await serve(() => {});
    const tunnels: string[] = [];
    proxy.server.on("connect", (request, client) => {
      tunnels.push(request.url!);
      client.write("HTTP/1.1 200 OK\r\n\r\n");
      client
        .on("error", () => {})
        .pipe(connect(Number(new URL(model.url).port), "127.0.0.1").on("error", () => {}))
        .pipe(client);
    });
    for (const name of ["http_proxy", "npm_config_http_proxy"]) vi.stubEnv(name, proxy.url);
    for (const name of ["no_proxy", "NO_PROXY", "npm_config_no_proxy"]) vi.stubEnv(name, "");
    onTestFinished(() => void vi.unstubAllEnvs());
    expect(await ask(await gatewayTo(model.url).open(), APIS.chat(false))).toMatchObject({ status: 200 });
    expect(tunnels).toEqual([new URL(model.url).host]);
  });

  test.for([
    [{ secrets: ["CLAUDE_CODE_OAUTH_TOKEN"] }, /CLAUDE_CODE_OAUTH_TOKEN cannot/],
    [{ env: { CLAUDE_CODE_USE_BEDROCK: "1" } }, /BEDROCK cannot/],
    [
      { mcp: { docs: { url: "https://docs.example", headers: { key: "${ANTHROPIC_API_KEY}" } } } },
      /docs needs the provider's key/,
    ],
  ] as const)("is left out for %j", ([more, why]) => {
    const agent = { use: "claude-code", model: "m", args: [] };
    const users = { agent, env: {}, secrets: ["ANTHROPIC_API_KEY"], mcp: {}, services: {}, ...more };
    expect(routingOf(users as never)).toEqual({ routes: [], direct: expect.stringMatching(why) });
  });
});
