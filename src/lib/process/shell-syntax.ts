// Reads users' shell scripts, and adds to them without moving any line.
import { type Command, type SyntaxNode, forEachChild, parse } from "unbash";

/** Text to put before and after a node. */
export type Wrapping = [before: string, after: string];

/** A node, with the nodes that it is in, nearest first. */
export interface Placed<Node extends SyntaxNode = SyntaxNode> {
  node: Node;
  parents: SyntaxNode[];
}

/** None where the script has a syntax error, which is left for the shell to report. */
export function nodesOf(script: string): Placed[] {
  const tree = parse(script);
  return tree.errors?.length ? [] : nodesBelow(tree);
}

function nodesBelow(root: SyntaxNode): Placed[] {
  const found: Placed[] = [];
  const visit = (node: SyntaxNode, parents: SyntaxNode[]): void => {
    // Positions between backticks that hold escapes are not positions in the script.
    if (node.type === "Script" && node.source !== undefined) return;
    found.push({ node, parents });
    forEachChild(node, (child) => visit(child, [node, ...parents]));
  };
  visit(root, []);
  return found;
}

export function commandsIn(node: SyntaxNode): Command[] {
  return nodesBelow(node).flatMap((each) => (each.node.type === "Command" ? [each.node] : []));
}

/** A simple command's name and arguments, unquoted. None for any other node. */
export function wordsOf(node: SyntaxNode | undefined): string[] {
  if (node?.type !== "Command" || !node.name) return [];
  return [node.name.value, ...node.args.map((arg) => (arg.type === "Word" ? arg.value : arg.text))];
}

export function isNegated(node: SyntaxNode | undefined): boolean {
  return node?.type === "Pipeline" && node.prefixes.some(({ type }) => type === "Negation");
}

export function rewrite(script: string, wrappingOf: (placed: Placed) => Wrapping | undefined): string {
  const [opening, closing]: [[number, string][], [number, string][]] = [[], []];
  for (const placed of nodesOf(script)) {
    const [before, after] = wrappingOf(placed) ?? [];
    if (before) opening.push([placed.node.pos, before]);
    if (after) closing.unshift([placed.node.end, after]);
  }
  const insertions = [...closing, ...opening].sort(([a], [b]) => a - b);
  const parts = insertions.map(([at, text], index) => script.slice(insertions[index - 1]?.[0] ?? 0, at) + text);
  return parts.join("") + script.slice(insertions.at(-1)?.[0] ?? 0);
}
