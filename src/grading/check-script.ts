// The shell loses failures: after `!`, before a pipe, within `$(…)`. This adds to a check's script so that they count.
import { quote } from "shlex";
import type { Command, SyntaxNode, Word } from "unbash";
import {
  type Placed,
  type Wrapping,
  commandsIn,
  isNegated,
  nodesOf,
  rewrite,
  wordsOf,
} from "../lib/process/shell-syntax.ts";
import { needsBash, shellAsIs, statusReadAfter, stoppingAtFailure } from "../lib/process/shell.ts";

/** A program or a script that a check was about to run, and that was not there. */
export interface Missing {
  kind: "program" | "script";
  name: string;
  /** Nothing ran in its place, as `python3` does in `python x || python3 x`. */
  isNeeded: boolean;
}

/** These pass their input on, and exit 0 whatever it says. */
const PASSES_ON = /^(tee|tail|head|cat)$/;
const BROKEN_PIPE = 141;
/** Python and Node exit 1 if `head` closes their pipe, so it reads on: far enough for real output, and not for ever. */
const READ_ON = "head -c 16000000 >/dev/null";
/** These go on until `head` stops them, so their exit code says nothing. */
const ENDLESS = /^(while|yes|ping) | logs (.* )?-f | --(follow|watch)\b|^curl( .*)? (-\w*N|--no-buffer)/;
/** grep exits 2 if one of its files is missing, even after a match, so `! grep secret *.js *.ts` would pass. `-q` does not. */
const GREP =
  'grep() { command grep "$@" && return; set -- $? "$@"; [ $1 = 2 ] || return $1; shift; command grep -q "$@" 2>/dev/null; }; ';

const INTERPRETER = /^((ba)?sh|python[\d.]*|node|ruby|perl|php|pytest)$/;
/** What comes before the program that each of these starts. With other options, nothing is looked for. */
const WRAPPER = /^(env|nice|nohup|command|xargs( -[0r])*( -[nP] ?\d+| -I ?\S+)*|timeout \d\S*)( \w+=\S*)* (?=[^-])/;

/** `look KIND NEEDED NAME` notes what is missing. It keeps `$?`, which the command after it may read. */
const LOOK = "_benchgate_look";
function lookDefinition(notes: string): string {
  const isThere = 'case $2$4 in program*/*|script*) [ -e "$4" ];; *) command -v -- "${4:-:}" >/dev/null;; esac';
  const note = `printf '%s %s %s\\n' "$2" "$3" "$4" >>${quote(notes)}`;
  return `${LOOK}() { set -- $? "$@" ""; ${isThere} || ${note}; return $1; }; `;
}

/** `hiddenScript` gives the text of a file in the task's `hidden`. What is missing is written to the file `notes`. */
export function checkCommand(
  script: string,
  notes: string,
  hiddenScript: (path: string) => string | undefined,
): [string, ...string[]] {
  const stopping = stoppingAtFailure(script, "check");
  const strict = rewrite(stopping, (placed) => countingPipedCommand(placed, stopping));
  const watched = rewrite(strict, (placed) => {
    const { node, parents } = placed;
    // In braces, `$!` would be a shell and not the program.
    if (node.type !== "Command" || (parents[0]?.type === "Statement" && parents[0].background)) return undefined;
    const isOptional = hasFallback(placed) || wordsOf(node)[1] === "--version";
    const looks = looksFor(node, isOptional ? 0 : 1, hiddenScript);
    return looks.length > 0 ? [`{ ${looks.map((look) => `${LOOK} ${look} && :; `).join("")}`, "; }"] : undefined;
  });
  const definitions = [
    // The exit codes of a pipe need bash, but the script was written for `sh`.
    strict !== stopping && !needsBash(stopping) ? "shopt -s xpg_echo expand_aliases; " : "",
    watched === strict ? "" : lookDefinition(notes),
    nodesOf(strict).some(({ node }) => wordsOf(node)[0] === "grep") ? GREP : "",
  ];
  return shellAsIs(watched, definitions.join(""));
}

export function missingIn(notes: string): Missing[] {
  return [...new Set(notes.split("\n"))].flatMap((line) => {
    const [, kind, needed, name] = /^(program|script) ([01]) (.+)$/.exec(line) ?? [];
    return name ? [{ kind: kind as Missing["kind"], name, isNeeded: needed === "1" }] : [];
  });
}

/** `npm test | tee log` gets the exit code of `npm test`. `pipefail` would also fail `program --bad 2>&1 | grep usage`. */
function countingPipedCommand(placed: Placed, script: string): Wrapping | undefined {
  const { node, parents } = placed;
  if (wordsOf(node)[0] === "head") {
    const counted = countedIn({ node: parents[0]!, parents: parents.slice(1) }, script);
    return counted && counted.command.end < node.pos ? ["{ ", ` && ${READ_ON}; }`] : undefined;
  }
  const counted = countedIn(placed, script);
  if (!counted) return undefined;
  const code = `\${PIPESTATUS[${counted.index}]}`;
  return ["{ ", `; (exit $((${code} % ${BROKEN_PIPE} ? ${code} : $?))); }`];
}

/** The command of a pipe whose failure the commands after it would lose. */
function countedIn(placed: Placed, script: string): { command: SyntaxNode; index: number } | undefined {
  const { node, parents } = placed;
  if (node.type !== "Pipeline" || node.prefixes.length > 0) return undefined;
  if (parents.slice(0, -1).some(({ type }) => type === "Script")) return undefined;
  if (statusReadAfter(placed, script) === "PIPESTATUS") return undefined;
  const names = node.commands.map((each) => wordsOf(each)[0] ?? "");
  if (names.includes("head") && ENDLESS.test(script.slice(node.pos, node.end))) return undefined;
  // Even with `-e`, jq 1.6 exits 0 where it got no input.
  const index = /^(curl|wget|cat) jq$/.test(names.join(" ")) ? 0 : names.findLastIndex((name) => !PASSES_ON.test(name));
  return index === -1 || index === names.length - 1 ? undefined : { command: node.commands[index]!, index };
}

/** The arguments of each `look` that a command needs. Words stay as they were written, for the shell to expand. */
function looksFor(command: Command, needed: number, hiddenScript?: (path: string) => string | undefined): string[] {
  const words = [command.name, ...command.args].filter((word) => word?.type === "Word");
  const text = words.map(({ value }) => value.replaceAll(/\s/g, "_")).join(" ");
  if (/^(test|\[|echo|printf|exit|true|false|:|)$/.test(words[0]?.value ?? "") || /(^| )PATH=/.test(text)) return [];
  if (command.prefix.some((each) => each.type === "Assignment" && each.name === "PATH")) return [];

  const [program, ...args] = words.slice((WRAPPER.exec(text)?.[0].split(" ").length ?? 1) - 1);
  if (!program || !isRepeatable(program) || program.value.includes("{}")) return [];
  const first = args.find(({ value }) => !/^-[uxq]$/.test(value));
  const script = INTERPRETER.test(program.value) && first && isScript(first) ? first : undefined;
  const inner = hiddenScript?.((script ?? program).value);
  const isShell = script ? program.value.endsWith("sh") : /^#!.*\b(ba)?sh\b/.test(inner ?? "");
  return [
    `program ${needed} ${program.text}`,
    ...(script ? [`script ${needed} ${script.text}`] : []),
    ...(inner && isShell ? programsOf(inner).map((name) => `program ${needed} ${name}`) : []),
  ];
}

/** Node finds `check` as check.js, and `pytest a.py::b` names no file. */
function isScript(word: Word): boolean {
  return isRepeatable(word) && /^[^-][^:{]*\.(sh|bash|py|[cm]?[jt]s|rb|pl|php)$/s.test(word.value);
}

/** Expanding it twice runs nothing twice. */
function isRepeatable(word: Word): boolean {
  return !/\$\(|`|<\(/.test(word.text);
}

/** The programs that a script of `hidden` is sure to run. It is not rewritten, so they are looked for before it starts. */
function programsOf(script: string): string[] {
  const nodes = nodesOf(script);
  const mayProvide = nodes.some(({ node }) => /^(\.|source|eval|alias)$/.test(wordsOf(node)[0] ?? ""));
  if (mayProvide || /\bPATH\b|\binstall\b/.test(script)) return [];
  const functions = nodes.flatMap(({ node }) => (node.type === "Function" ? [node.name.value] : []));
  const isSure = (placed: Placed): boolean =>
    !hasFallback(placed) &&
    placed.parents.every((parent, index) => {
      const child = placed.parents[index - 1] ?? placed.node;
      if (parent.type === "AndOr") return parent.commands[0] === child;
      return "clause" in parent
        ? parent.type !== "Elif" && parent.clause === child
        : !/^(Case|Function|For)$/.test(parent.type);
    });
  return nodes
    .filter((placed) => placed.node.type === "Command" && isSure(placed))
    .map(({ node }) => wordsOf(node)[0] ?? "")
    .filter((name) => /^\w[\w.+-]*$/.test(name) && !functions.includes(name) && !isBashBuiltin(name));
}

/** The check may run under `sh` and its script under bash. */
function isBashBuiltin(name: string): boolean {
  return /^(declare|typeset|let|shopt|pushd|popd|mapfile|readarray|builtin|disown|compgen)$/.test(name);
}

/** As in `python x || python3 x`, and not as in `scan || true` or `! scan || other`. */
function hasFallback({ node, parents }: Placed): boolean {
  const doesWork = (other: SyntaxNode): boolean =>
    commandsIn(other).some((each) => !/^(true|:|exit|echo|printf|)$/.test(wordsOf(each)[0] ?? ""));
  return parents.some((parent, index) => {
    if (parent.type !== "AndOr" || parents.slice(0, index).some(isNegated)) return false;
    const at = parent.commands.findIndex((each) => each === (parents[index - 1] ?? node));
    return parent.commands.some(
      (other, place) => place > at && parent.operators[place - 1] === "||" && doesWork(other),
    );
  });
}
