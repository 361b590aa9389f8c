import { expect, test } from "vitest";
import { oneTask } from "../support/agent-suites.ts";

// It takes a second to see how many requests come together, and is slow where that is more than eight.
const SERVICE = `let [open, served] = [0, 0];
const wait = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
require("http").createServer(async (request, response) => {
  const number = ++served;
  open++;
  await wait(1000);
  const together = open;
  await wait(together > 8 ? 3000 : 0);
  response.statusCode = number === 40 ? 429 : 200;
  response.end(JSON.stringify({ answer: "ok", costUsd: 0.01, inputTokens: number }));
  open--;
}).listen(18432, "127.0.0.1");`;

test("--load shows that one instance of a service slows down above eight requests at once", async () => {
  const repo = oneTask({
    treatment: {
      agent: { use: "http", url: "http://127.0.0.1:18432" },
      services: { app: { command: 'node "$BENCHGATE_SOURCE/service.cjs"', ready: 18_432 } },
    },
    rubric: [{ answer: { equals: "ok" } }],
    files: { "service.cjs": SERVICE },
    run: { retries: 2 },
  });
  const { stdout, stderr } = await repo.run("run", "suite.yaml", "--load", "2,8,32", "--trials", "8");
  const { headline, load, arms } = repo.result();
  expect(headline, stderr).toMatch(/with 32 agents at once, the median time rises/);
  expect(load.map(({ reached }) => reached)).toEqual([2, 8, 32]);
  expect(load.map(({ arm }) => arms[arm].figures.medianSeconds.value > 3.9)).toEqual([false, false, true]);
  expect(arms["32 at once"]).toMatchObject({ passRate: 1, errorRate: 1 / 32, meanCostUsd: expect.closeTo(0.01) });
  // One process counted all the requests, and none was retried.
  expect(Math.max(...repo.trials().map(({ inputTokens }) => inputTokens ?? 0))).toBe(48);
  expect(stdout).toMatch(/32 █+/);
  expect(stdout).toContain("Most common error with 32 at once: the service replied with status 429");
  expect(load.map(({ costUsd }) => costUsd.n)).toEqual([8, 8, 31]);
});

test.for(["1,,8", "0", "2000", "many"])("--load %s is refused", async (levels) => {
  const { exitCode, stderr } = await oneTask({ treatment: { agent: { command: "true" } } }).run(
    "run",
    ".",
    "--load",
    levels,
  );
  expect([exitCode, stderr]).toEqual([3, expect.stringContaining("such as 1,8,32")]);
});
