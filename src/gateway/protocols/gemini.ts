import { at, itemsAt, numberAt, textAt } from "../../agents/cli/json-fields.ts";
import { withSkillsInOrder } from "./gemini-cli.ts";
import { type Protocol, type Reply, type Tokens, listOf, mapField, without } from "./protocol.ts";

export const gemini: Protocol = {
  path: /:(streamG|g)enerateContent$/,
  pieces: ["candidates.0.content.parts.0.text"],

  split(asked) {
    const request = withSkillsInOrder(asked);
    return {
      settings: without(request, "tools", "systemInstruction", "contents", "labels"),
      tools: listOf(request["tools"]).flatMap((tool) => [
        ...itemsAt(tool, "functionDeclarations"),
        ...[without(tool, "functionDeclarations")].filter((rest) => Object.keys(rest).length > 0),
      ]),
      system: listOf(request["systemInstruction"]),
      messages: listOf(request["contents"]).map((content) => mapField(content, "parts", withoutId)),
    };
  },

  // Calls need have no ids. A result then follows its call in the next turn, by name and in order.
  results(request) {
    const found = itemsAt(listOf(request["contents"]).at(-1), "parts").flatMap(
      (part) => at(part, "functionResponse") ?? [],
    );
    return withIds(found).map(({ id, value }) => {
      const error = at(value, "response.error");
      const result = error ?? at(value, "response.output") ?? at(value, "response.result") ?? at(value, "response");
      return { id, text: typeof result === "string" ? result : JSON.stringify(result ?? null), failed: error != null };
    });
  },

  read(events) {
    const reply: Reply = { items: [], complete: false };
    // Without `alt=sse`, a stream is one JSON list.
    const chunks = events.flat();
    for (const chunk of chunks) {
      reply.model ??= textAt(chunk, "modelVersion");
      reply.tokens = tokensOf(at(chunk, "usageMetadata")) ?? reply.tokens;
      reply.error ??= textAt(chunk, "error.message");
      const ending = at(itemsAt(chunk, "candidates")[0], "finishReason") ?? at(chunk, "promptFeedback.blockReason");
      reply.complete ||= ending !== undefined;
    }
    const parts = chunks.flatMap((chunk) => itemsAt(itemsAt(chunk, "candidates")[0], "content.parts"));
    const text = parts.map((part) => (at(part, "thought") ? "" : (textAt(part, "text") ?? ""))).join("");
    const calls = withIds(parts.flatMap((part) => at(part, "functionCall") ?? []));
    return {
      ...reply,
      items: [{ text }, ...calls.map(({ id, name, value }) => ({ id, name, input: at(value, "args") }))],
    };
  },
};

function withoutId(part: unknown): unknown {
  const key = ["functionCall", "functionResponse"].find((each) => at(part, each));
  return key === undefined ? part : { ...without(part), [key]: without(at(part, key), "id") };
}

function withIds(values: unknown[]): { id: string; name: string; value: unknown }[] {
  const counts = new Map<string, number>();
  return values.map((value) => {
    const name = textAt(value, "name") ?? "";
    counts.set(name, (counts.get(name) ?? 0) + 1);
    return { id: `${name}/${counts.get(name)}`, name, value };
  });
}

function tokensOf(usage: unknown): Tokens | undefined {
  const count = (name: string): number => numberAt(usage, `${name}TokenCount`) ?? 0;
  if (numberAt(usage, "promptTokenCount") === undefined) return undefined;
  return {
    input: count("prompt") + count("toolUsePrompt"),
    cached: count("cachedContent"),
    written: 0,
    output: count("candidates") + count("thoughts"),
  };
}
