import type { AndOr, SyntaxNode } from "unbash";
import { type Placed, commandsIn, isNegated, nodesOf, rewrite, wordsOf } from "./shell-syntax.ts";

/** A workflow's step runs under bash. The `sh` of Debian and Ubuntu refuses these, or reads them as something else. */
const BASH_TEXT = /^#!.*\bbash\b|\bpipefail\b|\$\{?(PIPESTATUS|BASH_\w+|RANDOM|SECONDS)\b/;
const BASH_COMMAND = /^(source|declare|let|shopt|pushd|mapfile|readarray|echo -n?en?|(\[|test)( .*)? ==)( |$)/s;

/** After `&&`, these make the line an `if`: its first command is meant to fail at times. */
const CONTROL = /^(exit|return|break|continue|false|fail|die|source|\.|export|)$/;
const CLEAN_UP = /^(rm|mkdir|cp|mv|cd|chmod|touch|kill|sleep)$/;
const TEST = /^(test |\[ |(command -v|which) |e?grep( .*)? (-\w*q|--quiet)|cmp |diff -q)/s;
/** Before `&&` in a step, a command like these asks a question too. */
const ASKS = /\b(p?grep|type|hash|ls|kill -0) |--quiet|> *\/dev\/null/;
/** What a list of statements can be in and still be lines of the script, and not a condition or a source of text. */
const BLOCK =
  /^(Statement|CompoundList|If|Elif|For|ArithmeticFor|While|Case|CaseItem|BraceGroup|Subshell|Redirected|Function)$/;

/** The command that runs a user's script. One of several lines stops at the first that fails, as a workflow's step does. */
export function shellOf(script: string): [string, ...string[]] {
  return shellAsIs(hasLines(script) ? stoppingAtFailure(script, "step") : script);
}

export function shellAsIs(script: string): [string, ...string[]] {
  const needsBash = BASH_TEXT.test(script) || nodesOf(script).some(({ node }) => isBashOnly(node, script));
  return [needsBash ? "bash" : "/bin/sh", hasLines(script) ? "-ec" : "-c", script];
}

/**
 * `sh -e` goes on after a failed `! a` or `a && b`, so each gets a command after it that fails in its place. A script of
 * one line has no `-e`, since `program 2>log; grep usage log` is common. There, only what can have no other purpose stops it.
 */
export function stoppingAtFailure(script: string, purpose: "step" | "check"): string {
  const exiting = nodesOf(script).flatMap(({ node }) =>
    node.type === "Function" && commandsIn(node).some((each) => wordsOf(each)[0] === "exit") ? [node.name.value] : [],
  );
  const isIf = ({ commands: [first, ...rest] }: AndOr): boolean => {
    const names = rest.flatMap(commandsIn).map((each) => wordsOf(each)[0] ?? "");
    if (names.some((name) => CONTROL.test(name) || exiting.includes(name))) return true;
    if (purpose === "step") return isTest(first!) || ASKS.test(script.slice(first!.pos, first!.end));
    return isTest(first!) && names.length > 0 && names.every((name) => CLEAN_UP.test(name));
  };
  return rewrite(script, (placed) => {
    const { node, parents } = placed;
    const later = statementsAfter(placed);
    if (!later || (later[0] && script.slice(later[0].pos, later[0].end).includes("$?"))) return undefined;
    if (node.type === "AndOr" && node.operators.at(-1) === "&&" && isIf(node)) return undefined;
    const isIgnored =
      node.type === "AndOr" ? node.operators.at(-1) === "&&" || isNegated(node.commands.at(-1)) : isNegated(node);
    if (hasLines(script)) return isIgnored ? ["", "; (exit $?)"] : undefined;

    if (parents.some(({ type }) => type === "Function")) return undefined;
    const isLastOfLoop = later.length === 0 && parents[2]?.type === "For";
    const onlyTidying = later.length > 0 && later.every(isTidying);
    return isTest(node) || isLastOfLoop || onlyTidying ? ["", " || exit"] : undefined;
  });
}

function hasLines(script: string): boolean {
  return script.trim().includes("\n");
}

/** Where the node is a whole line that the script waits for: those that follow it in its block. */
function statementsAfter({ parents }: Placed): SyntaxNode[] | undefined {
  const [statement, list] = parents;
  if (statement?.type !== "Statement" || statement.background) return undefined;
  if (list?.type !== "Script" && list?.type !== "CompoundList") return undefined;
  const isLine = parents
    .slice(0, -1)
    .every((each, index) => BLOCK.test(each.type) && !("clause" in each && each.clause === parents[index - 1]));
  return isLine ? list.commands.slice(list.commands.indexOf(statement) + 1).map(({ command }) => command) : undefined;
}

/** Its exit code is all that it gives. */
function isTest(node: SyntaxNode): boolean {
  if (node.type === "AndOr") return node.commands.every(isTest);
  if (node.type === "Pipeline") return isNegated(node) || isTest(node.commands.at(-1)!);
  return node.type === "TestCommand" || node.type === "ArithmeticCommand" || TEST.test(wordsOf(node).join(" "));
}

function isTidying(node: SyntaxNode): boolean {
  return /^(echo|rm|kill)$/.test(wordsOf(node)[0] ?? "");
}

function isBashOnly(node: SyntaxNode, script: string): boolean {
  if (/^(TestCommand|ArithmeticCommand|ArithmeticFor|HereString|ProcessSubstitution)$/.test(node.type)) return true;
  if (/^(AnsiCQuoted|ArrayValue|Replace|Slice|CaseModification|Time)$/.test(node.type)) return true;
  // Not JSON with its quotes escaped, which `sh` leaves whole.
  if (node.type === "BraceExpansion") return !/["':]/.test(node.text);
  if (node.type === "Redirect") return node.operator.startsWith("&");
  if (node.type === "Pipeline") return node.operators.includes("|&");
  if (node.type === "Assignment") return node.append === true;
  if (node.type === "Function") return script.startsWith("function ", node.pos);
  return BASH_COMMAND.test(wordsOf(node).join(" "));
}
