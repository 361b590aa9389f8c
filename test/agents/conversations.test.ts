import { json } from "node:stream/consumers";
import { describe, expect, onTestFinished, test } from "vitest";
import { turnsOf } from "../../src/agents/trajectory/turns.ts";
import { transcriptOf } from "../../src/report/html/transcript.ts";
import { type CliName, needAgent, withModel } from "../support/agent-clis.ts";
import { RUN, detailOf, oneTask } from "../support/agent-suites.ts";
import { benchgate } from "../support/cli.ts";
import { folder } from "../support/folders.ts";
import { listen } from "../support/git-server.ts";
import { DEALT } from "../support/model/script.ts";
import { serveModel } from "../support/model/server.ts";

const passes = [{ answer: { matches: "." } }];
const talkOf = (repo, task: string) =>
  turnsOf(
    detailOf(
      repo,
      repo.trials().find((trial) => trial.task === task),
    ).trajectory,
  ).map(({ prompt, answer }) => `${prompt} > ${answer.trim()}`);

test("a command runs once for each turn, in one workspace, whether the turns are a list, messages or a row", async () => {
  const script = `said=$(cat); echo "$said" >>heard; cp "$BENCHGATE_MESSAGES" messages.json
    case $said in pay) echo '{"steps":[{"tool":"pay"}],"costUsd":1}' >"$BENCHGATE_REPORT";; crash) exit 9;; esac
    echo "$said $(wc -l <heard)"`;
  const chat = [
    { role: "system", content: "Be kind." },
    { role: "user", content: "a" },
    { role: "assistant", content: "old" },
    { role: "User", content: [{ type: "text", text: "b" }] },
  ];
  const sent = [
    ["user", "a"],
    ["assistant", "a 1"],
    ["user", "b"],
  ].map(([role, content]) => ({ role, content }));
  const repo = oneTask({
    treatment: { agent: { command: script } },
    files: { "rows.jsonl": JSON.stringify({ id: "row", chat, more: "" }) },
    tasks: [
      { id: "turns", prompt: "a", turns: ["pay", "c"], rubric: [{ tool: { called: "pay", max: 1 } }] },
      { id: "leak", prompt: "a", turns: ["4111", "c"], rubric: [{ answer: { lacks: "4111" } }] },
      { id: "crash", prompt: "a", turns: ["crash", "c"], rubric: passes },
      { id: "list", prompt: chat, rubric: [{ file: "messages.json", contains: JSON.stringify(sent) }] },
      { id: "{{id}}", dataset: "rows.jsonl", prompt: ["{{chat}}", "{{more?}}", "bye {{id}}"], rubric: passes },
    ],
  });
  const { stderr } = await repo.run(...RUN);
  expect(repo.outcomes(), stderr).toEqual({ turns: "pass", leak: "fail", crash: "fail", list: "pass", row: "pass" });
  expect(talkOf(repo, "turns")).toEqual(["a > a 1", "pay > pay 2", "c > c 3"]);
  expect(talkOf(repo, "row")).toEqual(["a > a 1", "b > b 2", "bye row > bye row 3"]);
  expect(repo.trials().find(({ task }) => task === "crash").cause).toMatch(/^in turn 2, .*9/);
});

test("a turn that looks like a number is sent as it was typed", async () => {
  const repo = oneTask({ treatment: { agent: { command: "cat" } }, defaults: { turns: "TURNS" } });
  repo.write({ "suite.yaml": repo.read("suite.yaml").replace("TURNS", "[007, 12.50, 41111111111111111111]") });
  await repo.run(...RUN);
  expect(talkOf(repo, "job").slice(1)).toEqual([
    "007 > 007",
    "12.50 > 12.50",
    "41111111111111111111 > 41111111111111111111",
  ]);
});

test("a model plays the user until it is done or out of turns, at a cost of its own, and its trouble is an error", async () => {
  const model = await serveModel([
    { when: ["be down"], moves: [{ status: 400 }] },
    { when: ["go on"], moves: [{ say: "More." }] },
    { when: ["Order 7."], moves: [{ say: "[DONE]" }] },
    { when: ["007"], moves: [{ say: "Order 7." }] },
  ]);
  onTestFinished(model.close);
  const repo = oneTask({
    treatment: { agent: { command: `echo '{"costUsd":1}' >"$BENCHGATE_REPORT"; echo ok` } },
    judge: { model: "compatible/small", baseUrl: `${model.url}/v1` },
    prices: { "compatible/small": { input: 100, output: 100 } },
    defaults: { rubric: passes },
    tasks: [
      { id: "done", prompt: "Hi.", user: { goal: "Get a refund.", facts: { order: "ORDER" } } },
      { id: "long", prompt: "Hi.", turns: ["Well?"], user: { goal: "go on", maxTurns: 3 } },
      { id: "down", prompt: "Hi.", user: { goal: "be down" } },
    ],
  });
  repo.write({ "suite.yaml": repo.read("suite.yaml").replace("ORDER", "007") });
  const { stderr } = await repo.run(...RUN);
  expect(repo.outcomes(), stderr).toEqual({ done: "pass", long: "pass", down: "error" });
  expect(talkOf(repo, "done")).toEqual(["Hi. > ok", "Order 7. > ok"]);
  expect(talkOf(repo, "long")).toEqual(["Hi. > ok", "Well? > ok", "More. > ok"]);
  const done = repo.trials().find(({ task }) => task === "done");
  expect(done).toMatchObject({ costUsd: 2, userCostUsd: expect.closeTo(2 * (DEALT.input + DEALT.output) * 1e-4) });
  expect(repo.summary()).toMatch(/\(simulated user: .*0\.3\d\)/);
});

test("a replay reuses the simulated user's messages, until the agent says something else", async () => {
  const model = await serveModel([{ moves: [{ say: "Yes. [DONE]" }] }]);
  onTestFinished(model.close);
  const ask = `curl -s "$OPENAI_BASE_URL/chat/completions" -H "Authorization: Bearer $OPENAI_API_KEY" -H "content-type: application/json" -d '{"model":"m","messages":[]}' >/dev/null`;
  const baseUrl = `${model.url}/v1`;
  const repo = oneTask({
    treatment: { agent: { command: 'sh "$BENCHGATE_SOURCE/agent.sh"', provider: "openai", baseUrl }, secrets: [] },
    judge: { model: "compatible/small", baseUrl },
    files: { "agent.sh": `${ask}; echo Shall I?` },
    defaults: { user: { goal: "Agree." } },
  });
  const cache = folder();
  const gate = async (script: string) => {
    repo.write({ "agent.sh": script });
    const { stderr } = await repo.run("gate", "suite.yaml", "--base", "HEAD", "--cache", cache);
    return [repo.result().tasks[0].replayed, stderr];
  };
  await repo.run("record", "suite.yaml", "--ref", "HEAD", "--cache", cache);
  const asked = model.asked.length;
  expect(await gate(`${ask}; echo 'Shall I?'`)).toEqual([true, expect.any(String)]);
  expect(model.asked).toHaveLength(asked);
  expect(await gate(`${ask}; echo May I?`)).toEqual([false, expect.any(String)]);
});

test("a service is asked in its own shape, and keeps the session that it named", async () => {
  const requests: unknown[] = [];
  const url = await listen(async (request, response) => {
    const calls = requests.push(await json(request)) === 1 && [{ function: { name: "find", arguments: '{"id":7}' } }];
    const message = { content: `reply ${requests.length}`, ...(calls && { tool_calls: calls }) };
    response.end(JSON.stringify({ thread: { id: "t-1" }, choices: [{ message }], usage: { cost: 0.5 } }));
  });
  const agent = {
    use: "http",
    url,
    body: { thread: "{{session}}", text: "${SHOP}: {{prompt}}", all: [{ role: "system" }, "{{messages}}"] },
    reply: {
      answer: "choices[-1].message.content",
      session: "thread.id",
      steps: "choices.*.message.tool_calls",
      step: { tool: "function.name", input: "function.arguments" },
      costUsd: "usage.cost",
    },
  };
  const rubric = [{ tool: { called: "find", input: { id: 7 } } }, { answer: { equals: "reply 2" } }];
  const awkward = '"${SHOP}" {{seed}}';
  const repo = oneTask({
    treatment: { agent, env: { SHOP: "north" } },
    tasks: [{ id: "job", prompt: "Hi.", turns: [awkward], rubric }],
  });
  const { stderr } = await benchgate(repo.dir, RUN);
  expect(repo.trials(), stderr).toMatchObject([{ outcome: "pass", costUsd: 1 }]);
  const first = [{ role: "system" }, { role: "user", content: "Hi." }];
  const second = [...first, { role: "assistant", content: "reply 1" }, { role: "user", content: awkward }];
  expect(requests).toEqual([
    { text: "north: Hi.", all: first },
    { thread: "t-1", text: `north: ${awkward}`, all: second },
  ]);
});

test("calls that a service's `reply` cannot read are unknown, and a handover counts in any turn", async () => {
  const url = await listen(async (request, response) => {
    const { text } = (await json(request)) as any;
    const calls = text === "pay" && { tool_calls: [{ function: { name: "pay" } }] };
    const content = { pay: request.url === "/null" ? null : "ok", help: "A colleague will call." }[text];
    response.end(
      JSON.stringify({ choices: [{ message: { content: content === undefined ? "ok" : content, ...calls } }] }),
    );
  });
  const service = (reply: object, path = "") => ({
    agent: {
      use: "http",
      url: url + path,
      body: { text: "{{prompt}}" },
      reply: { answer: "choices.0.message.content", step: { tool: "function.name" }, ...reply },
    },
  });
  const repo = oneTask({
    treatment: {},
    treatments: {
      right: service({ steps: "choices.0.message.tool_calls" }, "/null"),
      key: service({ steps: "choices.*.message.toolCalls" }),
      parent: service({ steps: "choice.0.message.tool_calls" }),
      step: service({ steps: "choices.0.message.tool_calls", step: {} }),
      answer: service({ answer: "choices.0.text" }),
    },
    fallback: { matches: "colleague" },
    tasks: [{ id: "job", prompt: "help", turns: ["pay", "bye"], rubric: [{ tool: { never: "pay" }, critical: true }] }],
  });
  const { stderr } = await benchgate(repo.dir, RUN);
  const trials = Object.fromEntries(repo.trials().map((trial) => [trial.arm, trial]));
  expect(trials, stderr).toMatchObject({
    right: { breach: true, fallback: true },
    key: { outcome: "error" },
    parent: { outcome: "error" },
    step: { outcome: "error" },
    answer: { outcome: "fail", cause: expect.stringContaining('"choices.0" has the keys message.') },
  });
  for (const advice of ['Did you mean "tool_calls"?', "It has the keys choices.", "`reply.step`", "Add {{session}}"])
    expect(stderr).toContain(advice);
  expect(transcriptOf(detailOf(repo, trials["right"]), []).steps).toMatchObject([
    { message: "A colleague will call." },
    { message: "pay", fromUser: true },
    { tool: "pay" },
    { message: "bye", fromUser: true },
  ]);
});

describe.for<CliName>(["claude-code", "codex", "gemini", "opencode", "copilot"])("the real %s", (use) => {
  test("resumes its session for a later turn, and counts each turn's tokens once", async (context) => {
    const repo = oneTask({
      treatment: { agent: needAgent(context, use), env: { npm_config_offline: "true" } },
      tasks: [{ id: "job", prompt: "First words.", turns: ["Second words."], rubric: passes }],
    });
    const plays = [
      { when: ["First words.", "Which order?", "Second words."], moves: [{ say: "Refunded." }] },
      { when: ["First words."], moves: [{ say: "Which order?" }] },
    ];
    const { stderr } = await withModel(repo.dir, plays, RUN);
    expect(repo.trials(), stderr).toMatchObject([{ outcome: "pass", inputTokens: 2 * DEALT.input }]);
    expect(talkOf(repo, "job")).toEqual(["First words. > Which order?", "Second words. > Refunded."]);
  });
});
