import { expect, test } from "vitest";
import { faultSchema } from "../../src/suite/fault-schema.ts";
import { FaultSchedule } from "../../src/trial/faults/schedule.ts";
import { MCP_SERVER, needAgent, withModel } from "../support/agent-clis.ts";
import { RUN, detailOf, oneTask } from "../support/agent-suites.ts";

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
