import type { AndOr, SyntaxNode } from "unbash";
import { type Placed, commandsIn, isNegated, nodesOf, rewrite, wordsOf } from "./shell-syntax.ts";

/** A workflow's step runs under bash. The `sh` of Debian and Ubuntu refuses these, or reads them as something else. */
const BASH_TEXT = /^#!.*\bbash\b|\bpipefail\b|\$\{?(PIPESTATUS|BASH_\w+|RANDOM|SECONDS)\b/;
const BASH_COMMAND = /^(source|declare|let|shopt|pushd|mapfile|readarray|echo -n?en?|(\[|test)( .*)? ==)( |$)/s;

/** After `&&`, these make the line an `if`: its first command is meant to fail at times. */
const CONTROL = /^(exit|return|break|continue|false|fail|die|source|\.|export|)$/;
const CLEAN_UP = /^(rm|mkdir|cp|mv|cd|chmod|touch|kill|sleep|cat|tail)$/;
/** What follows these is optional. */
const PROBE = /^(command -v|which|type|hash) /;
const TEST = /^(test |\[ |(command -v|which) |e?grep( .*)? (-\w*q|--quiet)|cmp |diff -q)/s;
/** Before `&&` in a step, a command like these asks a question too. */
const ASKS = /\b(p?grep|type|hash|ls|kill -0) |--quiet|> *\/dev\/null/;
/** What a list of statements can be in and still be lines of the script, and not a condition or a source of text. */
const BLOCK =
  /^(Statement|CompoundList|If|Elif|For|ArithmeticFor|While|Case|CaseItem|BraceGroup|Subshell|Redirected|Function)$/;

/** A statement that starts by testing or keeping the exit code of the one before it. To print it is not to handle it. */
const READS_STATUS = /^((if|!) +)*((\[\[?|test|case) +(\w+ \S+ )?|\(\( *|(local |export )?\w+=)"?\$\{?(\?|PIPESTATUS)/;

/** The command that runs a user's script. One of several lines stops at the first that fails, as a workflow's step does. */
export function shellOf(script: string): [string, ...string[]] {
  return shellAsIs(hasLines(script) ? stoppingAtFailure(script, "step") : script);
}

/** `preamble` runs first, on the script's first line. */
export function shellAsIs(script: string, preamble = ""): [string, ...string[]] {
  return [needsBash(script) ? "bash" : "/bin/sh", hasLines(script) ? "-ec" : "-c", preamble + script];
}

export function needsBash(script: string): boolean {
  return BASH_TEXT.test(script) || nodesOf(script).some(({ node }) => isBashOnly(node, script));
}

/**
 * `sh -e` goes on after a failed `! a` or `a && b`, so each gets a command after it that fails in its place. A script of
 * one line has no `-e`, since `program 2>log; grep usage log` is common. There, only what can have no other purpose stops it.
 */
export function stoppingAtFailure(written: string, purpose: "step" | "check"): string {
  const script = written.replaceAll("\r\n", "\n");
  const functions = nodesOf(script).flatMap(({ node }) => (node.type === "Function" ? [node] : []));
  const exiting = functions.filter((each) => namesIn(each).includes("exit")).map(({ name }) => name.value);
  const isIf = ({ commands: [first, ...rest] }: AndOr, isAction: boolean): boolean => {
    if (rest.flatMap(namesIn).some((name) => CONTROL.test(name) || exiting.includes(name))) return true;
    const asked = script.slice(first!.pos, first!.end);
    if (purpose === "step" || isAction) return isTest(first!) || ASKS.test(asked);
    return PROBE.test(asked) || (isTest(first!) && rest.every(isAside));
  };
  return rewrite(script, (placed) => {
    const { node, parents } = placed;
    // Unlike bash, `sh` keeps `-e` within `$(…)`, where it would cut the text short without a word.
    if (node.type === "Script" && parents[0]?.type === "CommandExpansion") {
      return hasLines(script) && namesIn(node).some(Boolean) ? ["set +e; ", ""] : undefined;
    }
    const later = statementsAfter(placed);
    if (!later) return undefined;
    const status = statusReadAfter(placed, script);
    if (status) {
      // `&& :` keeps `$?` but not PIPESTATUS, and would turn `-e` off within a block or a function.
      const isSimple = /^(Command|Pipeline|AndOr)$/.test(node.type);
      const callsFunction = functions.some(({ name }) => namesIn(node).includes(name.value));
      return status === "?" && isSimple && !callsFunction ? ["", " && :"] : undefined;
    }
    const isForOutput = parents.some((parent) => writesFile(parent, script));
    const isAction = isForOutput || wordsOf(later[0]).join(" ") === "return 0";
    if (node.type === "AndOr" && node.operators.at(-1) === "&&" && isIf(node, isAction)) return undefined;
    const isIgnored =
      node.type === "AndOr" ? node.operators.at(-1) === "&&" || isNegated(node.commands.at(-1)) : isNegated(node);
    if (hasLines(script)) return isIgnored ? ["", "; (exit $?)"] : undefined;

    if (isForOutput || parents.some(({ type }) => type === "Function")) return undefined;
    const isLastOfLoop = later.length === 0 && goesThroughList(parents[2]);
    const onlyTidying = later.length > 0 && later.every(isTidying);
    return isTest(node) || isLastOfLoop || onlyTidying ? ["", " || exit"] : undefined;
  });
}

/** `?` or `PIPESTATUS`, where the next statement handles the node's failure by reading that variable. */
export function statusReadAfter(placed: Placed, script: string): string | undefined {
  const next = statementsAfter(placed)?.[0];
  return next && READS_STATUS.exec(script.slice(next.pos, next.end))?.at(-1);
}

function hasLines(script: string): boolean {
  return script.trim().includes("\n");
}

function namesIn(node: SyntaxNode): string[] {
  return commandsIn(node).map((each) => wordsOf(each)[0] ?? "");
}

/** Where the node is a whole line that the script waits for: those that follow it in its block. */
function statementsAfter({ parents }: Placed): SyntaxNode[] | undefined {
  const [statement, list] = parents;
  if (statement?.type !== "Statement" || statement.background) return undefined;
  if (list?.type !== "Script" && list?.type !== "CompoundList") return undefined;
  const isLine = parents.slice(0, -1).every((each, index) => {
    const child = parents[index - 1];
    if (each.type === "Pipeline") return !isNegated(each) && each.commands.at(-1) === child;
    return BLOCK.test(each.type) && !("clause" in each && each.clause === child);
  });
  return isLine ? list.commands.slice(list.commands.indexOf(statement) + 1).map(({ command }) => command) : undefined;
}

/** Unlike a loop that tries again until something succeeds. */
function goesThroughList(node: SyntaxNode | undefined): boolean {
  return node?.type === "For" || (node?.type === "While" && namesIn(node.clause).includes("read"));
}

/** As in `for …; done > found`: the block is there for what it prints. */
function writesFile(node: SyntaxNode, script: string): boolean {
  return node.type === "Redirected" && /^ *>>? *(?!\/dev\/null)[^ &>]/.test(script.slice(node.command.end, node.end));
}

/** It says nothing of whether the work is right, unlike `echo ok` or `grep`. */
function isAside(node: SyntaxNode): boolean {
  const [name = ""] = wordsOf(node);
  const isRedirected = node.type === "Command" && node.redirects.length > 0;
  if (node.type === "BraceGroup") return commandsIn(node).every(isAside);
  return CLEAN_UP.test(name) || (isRedirected && /^(echo|printf)$/.test(name));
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
