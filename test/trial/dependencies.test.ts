import { spawn } from "node:child_process";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { faultSchema } from "../../src/suite/fault-schema.ts";
import { FaultSchedule } from "../../src/trial/faults/schedule.ts";
import { MCP_SERVER, needAgent, withModel } from "../support/agent-clis.ts";
import { RUN, detailOf, oneTask } from "../support/agent-suites.ts";
import { folder } from "../support/folders.ts";
import { listen } from "../support/git-server.ts";

const API = `let calls = 0;
require("http").createServer((request, response) => response.end("reply " + ++calls + " to " + request.url))
  .listen(new URL(process.env.API_URL).port, "127.0.0.1");`;
const CLIENT = `for (const path of ["/pay", "/pay", "/pay", "/pay", "/other"]) {
  const signal = AbortSignal.timeout(globalThis.calls === 2 ? 500 : 60000);
  globalThis.calls = (globalThis.calls ?? 0) + 1;
  const reply = await fetch(process.env.API_URL + path, { signal }).then(async (r) => r.status + " " + await r.text()).catch((e) => e.name);
  console.log(reply);
}`;

test("a service's calls fail, break off or hang, and the scorecard counts only the faults that fired", async () => {
  const once = { http: "API_URL", path: "/v1/pay", times: 1 };
  const repo = oneTask({
    treatment: { agent: { command: '[ "$BENCHGATE_TASK" = idle ] || node "$BENCHGATE_SOURCE/client.mjs"' } },
    files: { "api.cjs": API, "client.mjs": CLIENT },
    tasks: [
      {
        id: "rough",
        prompt: "Pay.",
        env: { API_URL: "http://127.0.0.1:18431/v1" },
        services: { api: { command: 'node "$BENCHGATE_SOURCE/api.cjs"', ready: 18_431 } },
        faults: [
          { ...once, fail: "100%", status: 429, message: "slow down" },
          { ...once, cut: "100%" },
          { ...once, hang: "100%" },
        ],
        rubric: [{ run: 'test "$API_URL" = http://127.0.0.1:18431/v1' }],
      },
      { id: "idle", prompt: "Pay.", faults: [{ command: "curl", fail: "100%" }], rubric: [{ run: "true" }] },
    ],
  });
  const { stderr } = await repo.run(...RUN);
  const [idle, rough] = repo.trials().toSorted((a, b) => a.task.localeCompare(b.task));
  expect([idle, rough], stderr).toMatchObject([{ faultsFired: 0 }, { outcome: "pass", faultsFired: 3 }]);
  expect(detailOf(repo, rough).trajectory.answer.trim().split("\n")).toEqual([
    "429 slow down",
    "TypeError",
    "TimeoutError",
    "200 reply 2 to /v1/pay",
    "200 reply 3 to /v1/other",
  ]);
  expect(repo.summary()).toContain("3 faults fired, in 1 of 2 trials");
  expect(repo.summary()).toContain("No fault fired in `idle`");
});

// Makes one call to each dependency, and prints what came of it.
const CALLER = String.raw`import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
const { docs, remote } = JSON.parse(readFileSync(process.env.BENCHGATE_MCP, "utf8")).mcpServers;
const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "search_docs", arguments: { query: "q" } } });
const headers = { ...remote.headers, "content-type": "application/json", accept: "application/json, text/event-stream" };
const child = spawn(docs.command, docs.args, { env: { ...process.env, ...docs.env } });
const calls = [
  fetch(process.env.API_URL).then((reply) => reply.text()),
  fetch(remote.url, { method: "POST", headers, body }).then((reply) => reply.text()),
  new Promise((resolve, reject) => {
    child.on("close", reject).stdout.on("data", (data) => data.includes("\n") && resolve(String(data)));
    child.stdin.write(body + "\n");
  }),
];
const started = performance.now();
const limit = setTimeout(process.env.BENCHGATE_TASK === "hang" ? 3000 : 60000, "no reply");
const ended = (call) => call.then((text) => ({ text, ms: performance.now() - started }), () => "cut");
console.log(JSON.stringify(await Promise.all(calls.map((call) => Promise.race([ended(call), limit])))));
process.exit();`;

test("an HTTP service, and MCP tools over HTTP and stdio, can be late, give no reply or break off", async () => {
  const remote = spawn(process.execPath, [join(folder({ "server.mjs": MCP_SERVER }), "server.mjs"), "18434"]);
  onTestFinished(() => void remote.kill());
  await vi.waitFor(() => fetch("http://127.0.0.1:18434"), 30_000);
  const api = await listen((_, response) => response.end("paid"));
  const targets = [{ http: "API_URL" }, { tool: "remote.*" }, { tool: "docs.search_docs" }];
  const copied = { content: [{ type: "text", text: "from a real server" }] };
  const repo = oneTask({
    treatment: {
      agent: { command: 'node "$BENCHGATE_SOURCE/caller.mjs"' },
      env: { API_URL: api },
      mcp: {
        docs: { command: "node", args: ["${BENCHGATE_SOURCE}/server.mjs"] },
        remote: { url: "http://127.0.0.1:18434/mcp", headers: { Authorization: "Bearer docs-token" } },
      },
    },
    files: { "caller.mjs": CALLER, "server.mjs": MCP_SERVER },
    defaults: { rubric: [{ answer: { matches: "." } }] },
    tasks: [
      ...Object.entries({ lag: "3s", hang: "100%", cut: "100%" }).map(([id, value]) => ({
        id,
        prompt: "Call.",
        faults: targets.map((target) => ({ ...target, [id]: value })),
      })),
      { id: "mock", prompt: "Call.", mocks: [{ tool: "docs.*", result: copied }] },
    ],
  });
  const { stderr } = await repo.run(...RUN);
  const seen = Object.fromEntries(
    repo.trials().map((trial) => [trial.task, JSON.parse(detailOf(repo, trial).trajectory.answer)]),
  );
  const late = (text: string) => ({ text: expect.stringContaining(text), ms: expect.toSatisfy((ms) => ms > 2500) });
  expect(seen, stderr).toMatchObject({
    lag: [late("paid"), late("Page on q"), late("Page on q")],
    hang: Array(3).fill("no reply"),
    cut: Array(3).fill("cut"),
  });
  expect(JSON.parse(seen["mock"][2].text).result.content).toEqual(copied.content);
  expect(repo.summary()).toContain("9 faults fired");
});

test("a seed gives the same faults each time, at their shares", () => {
  const faults = [faultSchema.parse({ http: "API_URL", fail: "30%", cut: "20%" })];
  const kindsOf = (seed: number) => {
    const schedule = new FaultSchedule(faults, seed);
    return Array.from({ length: 1000 }, () => schedule.next(() => true).failure?.kind);
  };
  expect(kindsOf(1)).toEqual(kindsOf(1));
  expect(kindsOf(1)).not.toEqual(kindsOf(2));
  const shares = ["fail", "cut"].map((kind) => kindsOf(1).filter((each) => each === kind).length / 1000);
  expect(shares).toEqual([expect.closeTo(0.3, 1), expect.closeTo(0.2, 1)]);
});

test("the real Claude Code meets faults and mocks in stdio and HTTP servers", async (context) => {
  const mcp = {
    docs: { command: "node", args: ["${BENCHGATE_SOURCE}/server.mjs"] },
    remote: { url: "http://127.0.0.1:8788/mcp", headers: { Authorization: "Bearer docs-token" } },
  };
  const task = {
    id: "job",
    prompt: "Search.",
    faults: [{ tool: "docs.search_docs", fail: "100%", times: 1, message: "down" }],
    mocks: [{ tool: "remote.*", input: { query: "a" }, result: "canned" }],
    rubric: [{ answer: { equals: "Done." } }],
  };
  const repo = oneTask({
    treatment: { agent: needAgent(context, "claude-code"), mcp },
    files: { "server.mjs": MCP_SERVER },
    tasks: [task],
  });
  const calls = [
    ["docs", "a"],
    ["docs", ""],
    ["remote", "a"],
    ["remote", "b"],
  ];
  const moves = [
    ...calls.map(([server, query]) => ({ mcp: `${server}.search_docs`, input: { query } })),
    { say: "Done." },
  ];
  const serve = `node server.mjs 8788 >/dev/null 2>&1 & until node -e "net.connect(8788, '127.0.0.1', process.exit)" 2>/dev/null; do :; done`;
  const { stderr } = await withModel(repo.dir, [{ moves }], RUN, serve);
  expect(repo.trials(), stderr).toMatchObject([{ outcome: "pass", faultsFired: 1 }]);
  expect(detailOf(repo, repo.trials()[0]).trajectory.events!.filter(({ kind }) => kind === "call")).toMatchObject([
    { error: expect.stringMatching(/^down/) },
    { error: expect.stringContaining("empty query") },
    { output: "canned" },
    { error: expect.stringContaining("remote.search_docs has no result for these arguments.") },
  ]);
});

test("a mock for a tool that the server lacks is refused before any trial", async () => {
  const repo = oneTask({
    treatment: {
      agent: { command: "true" },
      mcp: { docs: { command: "node", args: ["${BENCHGATE_SOURCE}/server.mjs"] } },
    },
    files: { "server.mjs": MCP_SERVER },
    defaults: { mocks: [{ tool: "docs.search_doc", result: "x" }] },
  });
  const { exitCode, stderr } = await repo.run(...RUN);
  expect([exitCode, stderr]).toEqual([3, expect.stringContaining('Did you mean "docs.search_docs"?')]);
});
