import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

interface Message {
  role: string;
  content: string;
}

/** Stands in for a model on loopback. It runs the command that the skill gives for the task, and repeats the output. */
export async function serveScriptedModel(): Promise<{ url: string; close(): void }> {
  const server = createServer((request, response) => {
    text(request)
      .then((body) => {
        const { messages } = JSON.parse(body) as { messages: Message[] };
        const usage = { prompt_tokens: 4000, completion_tokens: 120 };
        response.setHeader("content-type", "application/json");
        response.end(JSON.stringify({ model: "scripted", choices: [{ message: replyTo(messages) }], usage }));
      })
      .catch(() => response.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  return { url, close: () => server.close().closeAllConnections() };
}

function replyTo([skill, task, , result]: Message[]): object {
  if (result) return { role: "assistant", content: result.content };
  const section = skill!.content.split("\n## ").find((each) => each.startsWith(task!.content.split(" ")[0]!));
  const values = [...task!.content.matchAll(/`(.+?)`/g)].map(([, value]) => value!);
  const command = /^bin\/acme .*/m.exec(section ?? "")?.[0].replaceAll(/<\w+>/g, () => values.shift() ?? "");
  const call = { id: "call", type: "function", function: { name: "bash", arguments: JSON.stringify({ command }) } };
  return { role: "assistant", tool_calls: [call] };
}
