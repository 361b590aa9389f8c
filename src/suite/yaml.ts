import {
  type CST,
  Composer,
  type Document,
  Lexer,
  LineCounter,
  type Node,
  Parser,
  isAlias,
  isCollection,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
} from "yaml";
import { InputError, type Place, messageOf } from "../lib/input/errors.ts";
import { MEGABYTE, readText } from "../lib/input/text.ts";

export const YAML_LIMITS = { bytes: 2 * MEGABYTE, tokens: 400_000, depth: 64, aliases: 5000, expanded: 32 * MEGABYTE };

export type YamlPath = readonly PropertyKey[];

/** A YAML file's data, with the way back from any part of it to the text. */
export interface YamlFile {
  data: unknown;
  /** Of the key or item at this path, or of the nearest one above it that was written. */
  placeOf(path: YamlPath): Place;
  /** A number or a boolean as it was typed: `007`, `1.10`. */
  spellingOf(path: YamlPath): string | undefined;
}

type Refuse = (offset: number, problem: string) => InputError;

export function readYaml(path: string, shownAs: string): YamlFile {
  return parseYaml(textOf(path, shownAs), shownAs);
}

/** A Markdown file's front matter, which it may lack, and the text below it. */
export function readFrontMatter(path: string, shownAs: string): YamlFile & { body: string } {
  const text = textOf(path, shownAs);
  const [whole = "", yaml = ""] = /^(---[ \t]*\n(?:.*?\n)??)---[ \t]*(?:\n|$)/s.exec(text) ?? [];
  if (whole === "" && text.startsWith("---")) {
    throw new InputError("this front matter has no closing --- line.", { file: shownAs, line: 1 });
  }
  return { ...parseYaml(yaml, shownAs), body: text.slice(whole.length).trim() };
}

function textOf(path: string, shownAs: string): string {
  return readText(path, { maxBytes: YAML_LIMITS.bytes, shownAs }).replaceAll(/\r\n?/g, "\n");
}

function parseYaml(text: string, shownAs: string): YamlFile {
  const lines = new LineCounter();
  const at = (offset: number): Place => {
    const { line, col } = lines.linePos(offset);
    return { file: shownAs, line, column: col };
  };
  const refuse: Refuse = (offset, problem) => new InputError(problem, at(offset));
  const document = compose(text, lines, refuse);
  const anchored = inspect(document, refuse);

  const find = (keys: YamlPath): { offset: number; node: unknown } => {
    let node: unknown = document.contents;
    let offset = startOf(node) ?? 0;
    for (const key of keys) {
      const pair = isMap(node) ? node.items.find((item) => isScalar(item.key) && item.key.value === key) : undefined;
      const child = isSeq(node) ? node.items[Number(key)] : pair?.value;
      offset = startOf(pair?.key ?? child) ?? offset;
      node = anchored.get(child) ?? child;
    }
    return { offset, node };
  };

  try {
    return {
      data: document.toJS({ maxAliasCount: -1 }),
      placeOf: (keys) => at(find(keys).offset),
      spellingOf(keys) {
        const { node } = find(keys);
        return isScalar(node) ? node.source : undefined;
      },
    };
  } catch (error) {
    throw refuse(0, `this is not valid YAML: ${messageOf(error)}.`);
  }
}

const USUAL_ADVICE = "Check the indentation, and quote text that contains `: ` or starts with a symbol.";

/** What a line that does not parse may have picked up on its way from a web page or another editor. */
const ADVICE: [RegExp, string][] = [
  [/^ *\t/, "Indent with spaces."],
  [/\u00A0/, "This line has a no-break space. Type a plain one."],
  [/^```/, "Remove this Markdown fence."],
];

function compose(text: string, lines: LineCounter, refuse: Refuse): Document {
  // Fed by hand, so that a hostile file is refused before its whole tree is in memory.
  function* tokens(): Generator<CST.Token> {
    const parser = new Parser(lines.addNewLine);
    let count = 0;
    lines.addNewLine(0);
    for (const lexeme of new Lexer().lex(text)) {
      yield* parser.next(lexeme);
      if (parser.stack.length > YAML_LIMITS.depth) {
        throw refuse(parser.offset, `this is nested more than ${YAML_LIMITS.depth} levels deep.`);
      }
      if (++count > YAML_LIMITS.tokens) throw refuse(parser.offset, "this file is too large. Split it with `include`.");
    }
    yield* parser.end();
  }

  const composer = new Composer({ merge: true, stringKeys: true, uniqueKeys: false });
  const documents = [...composer.compose(tokens(), true, text.length)];
  const [document = documents[0]!, second] = documents.filter(
    ({ contents }) => contents?.range[0] !== contents?.range[1],
  );
  // An unknown tag is only a warning to the parser, but it would silently eat the start of `run: !grep x`.
  const [problem] = [...document.errors, ...document.warnings.filter(({ code }) => code === "TAG_RESOLVE_FAILED")];
  if (problem) {
    const line = text.slice(text.lastIndexOf("\n", problem.pos[0] - 1) + 1).split("\n", 1)[0]!;
    const advice = ADVICE.find(([sign]) => sign.test(line))?.[1] ?? USUAL_ADVICE;
    throw refuse(problem.pos[0], `this is not valid YAML: ${problem.message}. ${advice}`);
  }
  if (second) throw refuse(second.range[0], "a second YAML document starts here. Make the file one list or one map.");
  return document;
}

/** Refuses repeated keys and aliases that expand too far, in one pass. Returns each alias's target. */
function inspect(document: Document, refuse: Refuse): Map<unknown, Node> {
  const anchors = new Map<string, { node: Node; size: number }>();
  const anchored = new Map<unknown, Node>();

  const sizeOf = (node: unknown): number => {
    if (isPair(node)) return sizeOf(node.key) + sizeOf(node.value);
    if (!isNode(node)) return 0;
    const offset = startOf(node) ?? 0;
    if (isAlias(node)) {
      const anchor = anchors.get(node.source);
      if (!anchor) throw refuse(offset, `no anchor &${node.source} ends before this. Quote text that starts with *.`);
      if (anchored.set(node, anchor.node).size > YAML_LIMITS.aliases) {
        throw refuse(offset, `this file has more than ${YAML_LIMITS.aliases} aliases. Split it with \`include\`.`);
      }
      return anchor.size;
    }
    // YAML reads a lone `!` as a tag, which would turn a shell's negation into its opposite.
    if (node.tag === "!") throw refuse(offset, "YAML drops a `!` at the start of a value. Put the value in quotes.");
    if (node.anchor) anchors.delete(node.anchor);
    if (isMap(node)) refuseRepeats(node.items, refuse);
    const items: unknown[] = isCollection(node) ? node.items : [];
    const size = items.reduce<number>(
      (sum, item) => sum + sizeOf(item),
      64 + (isScalar(node) ? String(node.source).length : 0),
    );
    if (size > YAML_LIMITS.expanded) {
      throw refuse(offset, `aliases expand this to more than ${YAML_LIMITS.expanded / MEGABYTE} MB.`);
    }
    if (node.anchor) anchors.set(node.anchor, { node, size });
    return size;
  };

  sizeOf(document.contents);
  return anchored;
}

function refuseRepeats(pairs: { key: unknown }[], refuse: Refuse): void {
  const seen = new Set<unknown>();
  for (const key of pairs.map((pair) => pair.key).filter(isScalar)) {
    if (seen.has(key.value)) throw refuse(startOf(key) ?? 0, `duplicate key "${key.source}". Keep one.`);
    seen.add(key.value);
  }
}

function startOf(node: unknown): number | undefined {
  return isNode(node) ? node.range?.[0] : undefined;
}
