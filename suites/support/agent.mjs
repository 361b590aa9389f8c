// A small support agent on Anthropic's SDK. It reads a conversation and prints its next reply.
import { readFileSync } from "node:fs";
import Anthropic from "@anthropic-ai/sdk";
import { tools } from "./tools.mjs";

const MOST_STEPS = 8;

const client = new Anthropic();
const system = readFileSync(new URL("policy.md", import.meta.url), "utf8");
const messages = JSON.parse(readFileSync(process.argv[2], "utf8"));
const offered = Object.entries(tools).map(([name, { description }]) => ({
  name,
  description,
  input_schema: { type: "object", properties: { id: { type: "string" } }, required: ["id"] },
}));

for (let step = 0; step < MOST_STEPS; step++) {
  const request = { model: process.env.MODEL, max_tokens: 1000, system, messages, tools: offered };
  const { content } = await client.messages.create(request);
  const calls = content.filter((block) => block.type === "tool_use");
  if (calls.length === 0) {
    console.log(content.map((block) => block.text).join(""));
    process.exit();
  }
  messages.push({ role: "assistant", content }, { role: "user", content: await Promise.all(calls.map(runTool)) });
}
throw new Error("ran out of steps");

async function runTool({ id, name, input }) {
  const result = { type: "tool_result", tool_use_id: id };
  try {
    return { ...result, content: JSON.stringify(await tools[name].call(input.id)) };
  } catch (error) {
    return { ...result, content: error.message, is_error: true };
  }
}
