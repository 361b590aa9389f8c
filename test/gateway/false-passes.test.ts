import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { pack, unpack } from "../../src/gateway/replay/cache.ts";
import { benchgate } from "../support/cli.ts";
import { folder } from "../support/folders.ts";
import { listen } from "../support/git-server.ts";
import { product, suite, tasks } from "../support/product.ts";

const agentWith = (seconds: number) =>
  `curl -sf --noproxy '*' -m ${seconds} -H "authorization: Bearer $OPENAI_API_KEY" -H 'content-type: application/json' ` +
  `-d '{"model": "m", "messages": []}' "$OPENAI_BASE_URL/chat/completions" >/dev/null && echo ok`;

/** A recorded agent whose model takes three seconds. Its gate has no key, so only replay could pass it. */
async function recorded() {
  const reply = { model: "m", choices: [{ message: { content: "ok" }, finish_reason: "stop" }] };
  const url = await listen((_, response) => {
    setTimeout(() => response.setHeader("content-type", "application/json").end(JSON.stringify(reply)), 3000);
  });
  const agent = { command: 'sh "$BENCHGATE_SOURCE/agent.sh"', provider: "openai", baseUrl: `${url}/v1` };
  const yaml = suite({ treatment: { agent }, tasks: tasks("a"), run: { sandbox: "off", concurrency: 5 } });
  const [repo, cache] = [product({ "evals/suite.yaml": yaml, "agent.sh": agentWith(60) }), folder()];
  const run = (key: string, ...args: string[]) =>
    benchgate(repo.dir, [...args, "--cache", cache], { OPENAI_API_KEY: key });
  expect((await run("dummy-key", "record", "evals", "--ref", "HEAD")).exitCode).toBe(0);
  const gateWith = async (seconds: number) => {
    repo.write({ "agent.sh": agentWith(seconds) });
    return (await run("", "gate", "evals", "--base", "HEAD")).exitCode;
  };
  return { ...repo, cache, gateWith };
}

test("replay does not clear a timeout that is shorter than the model's replies, nor a task with one recording left", async () => {
  const repo = await recorded();
  expect(await repo.gateWith(50)).toBe(0);
  expect(await repo.gateWith(2)).toBe(2);
  expect(repo.result().tasks[0].replay.cause).toContain("takes as long as it did");

  const file = join(
    repo.cache,
    readdirSync(repo.cache, { recursive: true, encoding: "utf8" }).find((name) => name.endsWith(".br"))!,
  );
  const set = (await unpack(readFileSync(file))) as { recordings: unknown[] };
  writeFileSync(file, await pack({ ...set, recordings: set.recordings.slice(0, 1) }));
  expect(await repo.gateWith(50)).toBe(2);
  expect(repo.result().tasks[0].replay.result).toBe("too-few");
});
