// The smallest agent on OpenAI's chat API: one tool, which runs a shell command. benchgate's gateway sees its steps.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";

const { OPENAI_BASE_URL, OPENAI_API_KEY, BENCHGATE_SKILLS } = process.env;
const parameters = { type: "object", properties: { command: { type: "string" } } };
const messages = [
  { role: "system", content: readFileSync(`${BENCHGATE_SKILLS}/SKILL.md`, "utf8") },
  { role: "user", content: readFileSync(0, "utf8") },
];

for (;;) {
  const response = await fetch(`${OPENAI_BASE_URL}/chat/completions`, {
    method: "POST",
    headers: { authorization: `Bearer ${OPENAI_API_KEY}`, "content-type": "application/json" },
    body: JSON.stringify({
      model: "scripted",
      messages,
      tools: [{ type: "function", function: { name: "bash", parameters } }],
    }),
  });
  if (!response.ok) throw new Error(await response.text());
  const { message } = (await response.json()).choices[0];
  messages.push(message);
  if (!message.tool_calls) break;
  for (const { id, function: call } of message.tool_calls) {
    const { stdout, stderr } = spawnSync(JSON.parse(call.arguments).command, { shell: true, encoding: "utf8" });
    messages.push({ role: "tool", tool_call_id: id, content: stdout + stderr });
  }
}
console.log(messages.at(-1).content);
