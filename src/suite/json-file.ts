import { LineCounter } from "yaml";
import { InputError, type Place } from "../lib/input/errors.ts";
import { parseJson } from "../lib/input/json.ts";
import { readText } from "../lib/input/text.ts";
import { YAML_LIMITS, type YamlFile, type YamlPath } from "./yaml.ts";

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\],]|[^\s{}[\],:"]+/g;

interface JsonNode {
  offset: number;
  spelling?: string;
  children?: Map<PropertyKey, JsonNode>;
}

/** Reads strict JSON with the places of its parts, in a small share of the time that the YAML parser takes. */
export function readJsonFile(path: string, shownAs: string): YamlFile {
  const text = readText(path, { maxBytes: YAML_LIMITS.bytes, shownAs }).replaceAll(/\r\n?/g, "\n");
  const data = parseJson(text, { file: shownAs });
  const lines = new LineCounter();
  for (const { index } of `\n${text}`.matchAll(/\n/g)) lines.addNewLine(index);
  const at = (offset: number): Place => {
    const { line, col } = lines.linePos(offset);
    return { file: shownAs, line, column: col };
  };
  const root = outline(text, at);
  const find = (keys: YamlPath): JsonNode | undefined =>
    keys.reduce<JsonNode | undefined>((node, key) => node?.children?.get(key), root);
  const placeOf = (keys: YamlPath): Place => {
    const node = find(keys);
    return node ? at(node.offset) : placeOf(keys.slice(0, -1));
  };
  return { data, placeOf, spellingOf: (keys) => find(keys)?.spelling };
}

/** The text is known to be valid. `JSON.parse` silently keeps the last of two equal keys, so they are refused here. */
function outline(text: string, at: (offset: number) => Place): JsonNode {
  const tokens = text.matchAll(TOKEN);
  const next = (): RegExpExecArray => tokens.next().value!;
  const read = ({ 0: token, index: offset }: RegExpExecArray): JsonNode => {
    if (token !== "{" && token !== "[") return { offset, spelling: token.startsWith('"') ? undefined : token };
    const children = new Map<PropertyKey, JsonNode>();
    for (let item = next(); item[0] !== "}" && item[0] !== "]"; item = next()) {
      if (item[0] === ",") continue;
      const key = token === "[" ? children.size : String(JSON.parse(item[0]));
      if (children.has(key)) throw new InputError(`duplicate key ${item[0]}. Keep one.`, at(item.index));
      children.set(key, { ...read(token === "[" ? item : next()), offset: item.index });
    }
    return { offset, children };
  };
  return read(next());
}
