import { once } from "node:events";
import { type IncomingHttpHeaders, createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { type Reply, protocolOf } from "./protocols.ts";
import type { Move, Play } from "./script.ts";

export interface Asked {
  path: string;
  headers: IncomingHttpHeaders;
  body: string;
}

/** A scripted model on loopback that speaks the APIs of Anthropic, OpenAI (both) and Google. */
export async function serveModel(plays: Play[], port = 0) {
  const asked: Asked[] = [];
  const server = createServer(async (incoming, response) => {
    const path = incoming.url?.split("?")[0] ?? "";
    const body = await text(incoming);
    const protocol = protocolOf(path);
    if (!protocol) return response.writeHead(404).end();
    const id = `id${asked.push({ path, headers: incoming.headers, body })}`;
    const request = JSON.parse(body);
    const moves = plays.find(({ when = [] }) => when.every((part) => body.includes(part)))?.moves ?? [];
    const move = moves[Math.min(protocol.results(request), moves.length - 1)] ?? { say: "No play fits." };
    const json = { "content-type": "application/json" };

    if ("hang" in move) return undefined;
    if ("drop" in move) return incoming.socket.destroy();
    if ("status" in move) {
      const error = protocol.error(move.status, move.message ?? "Scripted trouble", move.code);
      return response.writeHead(move.status, { ...json, "retry-after-ms": "10" }).end(JSON.stringify(error));
    }
    const reply = () => replyOf(move, protocol.tools(request), body);
    if (!request.stream && !path.includes(":stream")) {
      return response.writeHead(200, json).end(JSON.stringify(protocol.whole(reply(), request, id)));
    }
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of "events" in move ? move.events : protocol.stream(reply(), request, id)) {
      response.write(`${"type" in event ? `event: ${String(event.type)}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
    }
    return response.end();
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  const close = () => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, asked, close };
}

/** Like a model, it can call only the tools that the request offers, and knows only the skills that it names. */
function replyOf(move: Move, tools: { name: string; namespace?: string }[], body: string): Reply {
  const offered = (inputs: Record<string, object>) => {
    const tool = tools.find(({ name }) => name && Object.hasOwn(inputs, name));
    return tool && { name: tool.name, input: inputs[tool.name] ?? {} };
  };
  // Codex's current models get one tool, which runs JavaScript that calls the others.
  const code = (tool: string, input: object) =>
    body.includes('"type":"custom","name":"exec"')
      ? { name: "exec", input: { input: `text(await tools.${tool}(${JSON.stringify(input)}))` } }
      : undefined;
  const bash = (command: string) =>
    code("exec_command", { cmd: command }) ??
    offered({
      Bash: { command },
      bash: { command, description: "Run it" },
      run_shell_command: { command },
      exec_command: { cmd: command },
    }) ?? { text: "I have no shell." };

  const isCopilot = tools.some(({ name }) => name === "read_bash");

  if ("say" in move) return { text: move.say };
  if ("tool" in move) return { name: move.tool, input: move.input };
  if ("bash" in move) return bash(move.bash);
  if ("skill" in move) {
    const name = move.skill;
    if (!body.includes(name)) return { text: `I know no skill ${name}.` };
    const call = offered({
      Skill: { skill: name },
      activate_skill: { name },
      skill: isCopilot ? { skill: name } : { name },
    });
    return call ?? bash(`cat ~/.agents/skills/${name}/SKILL.md`);
  }
  if ("write" in move) {
    const { write: path, content } = move;
    // Copilot CLI takes only an absolute path.
    const cwd = /Current working directory: ([^\s\\]+)/.exec(body)?.[1];
    if (isCopilot) return { name: "create", input: { path: `${cwd}/${path}`, file_text: content } };
    const input = { file_path: path, content };
    const call = offered({ Write: input, write_file: input, write: { filePath: path, content } });
    return call ?? bash(`apply_patch <<'P'\n*** Begin Patch\n*** Add File: ${path}\n+${content}\n*** End Patch\nP`);
  }
  if (!("mcp" in move)) throw new Error("not a reply");
  // Claude Code only names MCP tools until the model asks for one.
  const deferred = `mcp__${move.mcp.replace(".", "__")}`;
  if (body.includes(deferred)) return { name: deferred, input: move.input };
  const coded = code(deferred.replaceAll("-", "_"), move.input);
  if (coded) return coded;
  const pattern = new RegExp(`${move.mcp.replaceAll(/[.-]/g, "[_-]+")}$`);
  const tool = tools.find(({ name, namespace }) => pattern.test(namespace ? `${namespace}_${name}` : name));
  return tool ? { name: tool.name, namespace: tool.namespace, input: move.input } : { text: `I have no ${move.mcp}.` };
}
