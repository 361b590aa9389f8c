import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { promised, scripted } from "../support/trials.ts";

/** A scripted judge: a criterion holds where it says GOOD, and gets no verdict where it says MUTE. */
async function judgeServer() {
  const asked: string[] = [];
  const server = createServer(async (request, response) => {
    const body = await text(request);
    asked.push(body);
    const content = body.includes("MUTE") ? "hm" : JSON.stringify({ reason: "scripted", holds: body.includes("GOOD") });
    const choices = [{ message: { role: "assistant", content }, finish_reason: "stop" }];
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ choices, usage: { prompt_tokens: 1000, completion_tokens: 0 } }));
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close());
  return { asked, baseUrl: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1` };
}

test("the judge goes last, is spared after a fail unless critical, and sees no secret", async () => {
  const { asked, baseUrl } = await judgeServer();
  const tasks = {
    pass: ["echo $KEY | tee note.txt", [{ judge: "GOOD" }, { judge: "GOOD too" }]],
    fail: ["true", [{ judge: "BAD" }]],
    "fail-cheaply": ["true", [{ judge: "SPARED" }, { run: "false" }]],
    "fail-critical": ["true", [{ judge: "BAD rule", critical: true }, { run: "false" }]],
    error: ["true", [{ judge: "MUTE" }]],
  };
  const suite = { judge: { model: "compatible/m", baseUrl }, prices: { m: { input: 1, output: 1 } } };
  const repo = scripted({ tasks, suite, treatment: { secrets: ["KEY"] } });
  await repo.once({ KEY: "made-up-key-123" });
  expect(repo.outcomes()).toEqual(promised(tasks));
  expect(repo.trialOf("pass").judgeCostUsd).toBeCloseTo(0.002);
  expect(repo.trialOf("fail-cheaply").checks[0].status).toBe("skipped");
  expect(repo.trialOf("fail-critical").breached).toEqual(["BAD rule"]);
  expect(asked.join()).toContain("note.txt");
  expect(asked.join()).not.toMatch(/SPARED|made-up-key/);
});
