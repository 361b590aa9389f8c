import { posix } from "node:path";
import escapeRegExp from "escape-string-regexp";
import * as z from "zod";
import { InputError } from "../../lib/input/errors.ts";
import { isObject } from "../../lib/input/json.ts";
import { readText } from "../../lib/input/text.ts";
import { YAML_LIMITS } from "../yaml.ts";
import { foldersAbove, parseKeys, textSchema } from "./cases.ts";
import type { TaskSource } from "./source.ts";

const ANSWER_FORMAT =
  "End your reply with the answer alone between <response> and </response>. Give a number, an id or a name with no other words.";

const pairSchema = z.object({ question: textSchema, answer: textSchema });

/** mcp-builder's `evaluation.xml`: questions whose answers are compared as exact text. */
export const mcpQuestions: TaskSource = {
  reads: ({ path }) => /\.xml$/i.test(path),
  async read(file) {
    const { XMLParser, XMLValidator } = await import("fast-xml-parser");
    const text = readText(file.tree.absolute(file.path), { maxBytes: YAML_LIMITS.bytes, shownAs: file.name });
    const valid = XMLValidator.validate(text);
    if (valid !== true) {
      throw new InputError(`this is not valid XML: ${valid.err.msg}`, { file: file.name, line: valid.err.line });
    }
    if (text.includes("<!DOCTYPE")) throw new InputError("a DOCTYPE is not supported. Remove it.", { file: file.name });
    const pairs = pairsIn(new XMLParser({ parseTagValue: false, htmlEntities: true }).parse(text));
    if (pairs.length === 0) throw new InputError("expected <qa_pair> elements in this file.", { file: file.name });
    const lines = text
      .replaceAll(/<!--.*?(-->|$)/gs, (comment) => comment.replaceAll(/./g, ""))
      .split("\n")
      .flatMap((line, index) => line.match(/<qa_pair\b/g)?.map(() => index + 1) ?? []);
    const set = nameOf(file.path);
    return pairs.map((value, index) => {
      const place = { file: file.name, line: lines[index] };
      const document = { data: value, placeOf: () => place, spellingOf: () => undefined };
      const part = { file: document, path: [], label: `question ${index + 1}` };
      const { question, answer } = parseKeys(pairSchema, { value, part }, file);
      const matches = String.raw`<response>\s*${escapeRegExp(answer)}\s*</response>(?![\s\S]*<response>)`;
      const rubric = [{ name: "gives the expected answer", answer: { matches } }];
      return {
        part,
        task: { id: `${set}/${index + 1}`, prompt: `${question}\n\n${ANSWER_FORMAT}`, tags: ["mcp"], rubric },
      };
    });
  },
};

function pairsIn(value: unknown): unknown[] {
  if (Array.isArray(value)) return value.flatMap(pairsIn);
  return Object.entries(isObject(value) ? value : {}).flatMap(([key, each]) =>
    key === "qa_pair" ? each : pairsIn(each),
  );
}

/** The file's name, or where that only says what it is, its folder's. */
function nameOf(path: string): string {
  const names = [posix.parse(path).name, ...foldersAbove(path).map((folder) => posix.basename(folder))];
  return names.find((name) => !/^(eval(uation)?s?|\.)$/i.test(name)) ?? "evaluation";
}
