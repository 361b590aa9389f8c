import { createHash } from "node:crypto";
import { stringify } from "safe-stable-stringify";
import { isObject } from "../../lib/input/json.ts";
import type { GatewayRequest } from "../request.ts";
import type { PartKind } from "./difference-schema.ts";

/** These switch features of the model on. */
const HEADERS = ["anthropic-version", "anthropic-beta", "openai-beta"];

/** One part of what a model is shown, as JSON. Successive requests share most of theirs. */
export function partOf(kind: PartKind, value: unknown): string {
  return JSON.stringify([kind, value]);
}

/** All of a request that can affect its reply. Of a path that is passed through, that is the whole body. */
export function shownIn({ route, method, path, query, headers, body, json, protocol }: GatewayRequest): string[] {
  const address = {
    baseUrl: route.baseUrl,
    request: `${method} ${path}`,
    query: [...query].filter(([name]) => name !== "key"),
    headers: HEADERS.flatMap((name) =>
      String(headers[name] ?? "")
        .split(",")
        .filter(Boolean),
    ).sort(),
  };
  if (!protocol) {
    const boundary = /boundary="?([^";]+)/.exec(headers["content-type"] ?? "")?.[1];
    const bytes = (): string => (boundary ? body.toString("latin1").replaceAll(boundary, "") : body.toString("latin1"));
    const content = json ?? createHash("sha256").update(bytes(), "latin1").digest("hex");
    return [partOf("settings", address), partOf("message", content)];
  }
  const { settings, system, tools, messages } = protocol.split(json!);
  // The order of the settings means nothing. Within one it may, as in a schema for the answer.
  const sorted = Object.fromEntries(Object.entries(settings).sort(([a], [b]) => (a < b ? -1 : 1)));
  return [
    partOf("settings", [address, sorted]),
    ...system.map((each) => partOf("system", each)),
    ...tools.map((each) => partOf("tool", each)),
    ...messages.map((each) => partOf("message", each)),
  ];
}

/** A line of text in a part, or a mark of the JSON around it. */
export interface Line {
  kind: PartKind;
  text: string;
  /** The separator before it, such as a line break. Undefined for a mark. */
  after?: string;
}

/** Tool output is often JSON within JSON, or follows a label, and its first line must still be a line. */
const BREAK = /(\r?\n|(?:\\r)?\\n|(?<="(?:output|stdout|stderr)": ?)"|(?<=^Output:) )/m;

export function linesOf(part: string): Line[] {
  const [kind, content] = JSON.parse(part) as [PartKind, unknown];
  const lines: Line[] = [];
  const add = (key: string, value: unknown): void => {
    if (typeof value === "string") {
      lines.push({ kind, text: `${key}"` });
      const pieces = value.split(BREAK);
      for (let at = 0; at < pieces.length; at += 2)
        lines.push({ kind, text: pieces[at]!, after: pieces[at - 1] ?? "" });
    } else if (Array.isArray(value) || isObject(value)) {
      lines.push({ kind, text: `${key}${Array.isArray(value) ? "[" : "{"}` });
      for (const [name, item] of Object.entries(value)) add(Array.isArray(value) ? "" : `${name}: `, item);
      lines.push({ kind, text: Array.isArray(value) ? "]" : "}" });
    } else lines.push({ kind, text: `${key}${stringify(value)}`, after: "value" });
  };
  add(`${kind} `, content);
  return lines;
}
