import type { ServerResponse } from "node:http";
import { json } from "node:stream/consumers";
import { describe, expect, test } from "vitest";
import { RUN, oneTask } from "../support/agent-suites.ts";
import { benchgate } from "../support/cli.ts";
import { listen } from "../support/git-server.ts";

async function runAgainst(reply: (response: ServerResponse) => unknown, timeout = "1m") {
  const requests: unknown[] = [];
  const url = await listen(async (request, response) => {
    requests.push({ authorization: request.headers.authorization, body: await json(request) });
    reply(response);
  });
  const repo = oneTask({
    treatment: {
      agent: { use: "http", url: "${SERVICE}/run", headers: { Authorization: "Bearer ${SERVICE_TOKEN}" } },
      instructions: "prompt.md",
      env: { SERVICE: url },
      secrets: ["SERVICE_TOKEN"],
    },
    rubric: [{ answer: { equals: "42" } }],
    files: { "prompt.md": Buffer.from("\uFEFFBe brief.", "utf16le") },
    run: { timeout, sandbox: "off" },
  });
  const { exitCode, stderr } = await benchgate(repo.dir, RUN, { SERVICE_TOKEN: "service-token-1" });
  return { repo, requests, exitCode, stderr };
}

describe("the http agent", () => {
  test("posts the task, and reads the answer and the report", async () => {
    const report = { answer: "42", costUsd: 0.01, fallback: true, steps: [{ tool: "lookup" }] };
    const { repo, requests } = await runAgainst((response) => response.end(JSON.stringify(report)));
    expect(requests).toEqual([
      {
        authorization: "Bearer service-token-1",
        body: { task: "job", prompt: "Do the job.", trial: 0, seed: expect.any(Number), instructions: "Be brief." },
      },
    ]);
    expect(repo.trials()).toMatchObject([{ outcome: "pass", costUsd: 0.01, fallback: true, tools: { lookup: 1 } }]);
  });

  test.for<[string, (response: ServerResponse) => unknown, object]>([
    ["a rate limit as an error", (r) => r.writeHead(429).end(), { outcome: "error", throttled: true }],
    ["a server error as an error", (r) => r.writeHead(502).end(), { outcome: "error" }],
    ["a connection dropped midway as an error", (r) => r.write("{", () => r.destroy()), { outcome: "error" }],
    ["a refused task as a failure", (r) => r.writeHead(422).end("No."), { outcome: "fail" }],
    ["a reply with no answer as a failure", (r) => r.end("<html>"), { cause: expect.stringContaining('no "answer"') }],
    ["a streamed reply as a failure", (r) => r.end("data: {}\n\n"), { cause: expect.stringContaining("a stream") }],
    ["a huge reply as a failure", (r) => r.end(Buffer.alloc(11e6)), { cause: expect.stringContaining("10 MB") }],
  ])("counts %s", async ([, reply, expected]) => {
    expect((await runAgainst(reply)).repo.trials()).toMatchObject([expected]);
  });

  test("fails a service that does not reply in time", async () => {
    const { repo } = await runAgainst(() => {}, "3s");
    expect(repo.trials()).toMatchObject([{ outcome: "fail", cause: "the agent timed out after 3s" }]);
  });

  test("stops the run where its token is turned down, without printing the token", async () => {
    const { exitCode, stderr } = await runAgainst((response) => response.writeHead(401).end("Bad service-token-1"));
    expect(exitCode).toBe(3);
    expect(stderr).toContain("Check agent.headers");
    expect(stderr).not.toContain("service-token-1");
  });

  test("takes its token to no other address", async () => {
    const { exitCode, requests } = await runAgainst((response) =>
      response.writeHead(307, { location: "/moved" }).end(),
    );
    expect([exitCode, requests.length]).toEqual([3, 1]);
  });
});
