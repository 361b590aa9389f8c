// A team's own agent on the providers' real SDKs. It knows nothing of benchgate but its variables, and writes no report.
// Usage: node sdk-agent.mjs openai|anthropic [PORT]. With a port it is a service for the `http` agent.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";

const source = process.env.BENCHGATE_SOURCE;
const skills = existsSync(`${source}/skills`) ? readdirSync(`${source}/skills`) : [];
const skillText = (name: string) => readFileSync(`${source}/skills/${name}/SKILL.md`, "utf8");
const system =
  skills.map((name) => `${name}: ${/^description: (.*)/m.exec(skillText(name))?.[1]}`).join("\n") || "Help.";
const tools = Object.entries({ skill: "name", bash: "command" }).map(([name, field]) => ({
  name,
  schema: { type: "object" as const, properties: { [field]: { type: "string" } } },
}));

function use(name: string, input: any) {
  if (name === "skill") return skillText(input.name);
  const { stdout, stderr, status } = spawnSync("sh", ["-c", input.command], { encoding: "utf8" });
  return `${status ? `Error: exit ${status}\n` : ""}${stdout}${stderr}`;
}

async function openai(prompt: string) {
  const client = new OpenAI({ maxRetries: 1 });
  const messages: any[] = [
    { role: "system", content: system },
    { role: "user", content: prompt },
  ];
  const offered = tools.map(({ name, schema }) => ({
    type: "function" as const,
    function: { name, parameters: schema },
  }));
  for (;;) {
    const stream = await client.chat.completions.create({ model: "gpt-4.1", messages, tools: offered, stream: true });
    const message: any = {};
    // As many programs do, it counts on every chunk having a choice.
    for await (const chunk of stream) Object.assign(message, chunk.choices[0]!.delta);
    messages.push(message);
    if (!message.tool_calls) return message.content;
    for (const { id, function: call } of message.tool_calls) {
      messages.push({ role: "tool", tool_call_id: id, content: use(call.name, JSON.parse(call.arguments)) });
    }
  }
}

async function anthropic(prompt: string) {
  const client = new Anthropic({ maxRetries: 1 });
  const messages: Anthropic.MessageParam[] = [{ role: "user", content: prompt }];
  const offered = tools.map(({ name, schema }) => ({ name, input_schema: schema }));
  for (;;) {
    const { content } = await client.messages.create({
      model: "claude-haiku-4-5",
      max_tokens: 999,
      system,
      messages,
      tools: offered,
    });
    const calls = content.filter((block) => block.type === "tool_use");
    if (calls.length === 0) return content.map((block) => (block.type === "text" ? block.text : "")).join("");
    const results = calls.map(({ id, name, input }) => ({
      type: "tool_result" as const,
      tool_use_id: id,
      content: use(name, input),
    }));
    messages.push({ role: "assistant", content }, { role: "user", content: results });
  }
}

const [sdk, port] = process.argv.slice(2);
const answer = sdk === "openai" ? openai : anthropic;
if (port) {
  createServer(async (request, response) => {
    const { prompt } = JSON.parse(await text(request));
    response.end(JSON.stringify({ answer: await answer(prompt) }));
  }).listen(Number(port));
} else writeFileSync(1, await answer(await text(process.stdin)));
