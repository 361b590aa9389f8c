// A command that never ran has tested nothing, whatever its exit code. But what is missing may be the agent's to make.
import { posix } from "node:path";
import type { Evidence } from "./evidence.ts";

/** Starts the output of a check that could not run through no fault of the agent. The rest of the line is the cause. */
export const CANNOT_RUN = "The check could not run: ";

/** How dash, bash, env, Python and Node say it. `by` is the shell, or the script that it was running. */
const MISSING_PROGRAM = [
  /^(?<by>\S+): (?:(?:line )?\d+: )?(?:exec: )?(?<name>[\w.+-]+): (?:command )?not found$/gm,
  /^\S*(?:env|xargs): ['‘]?(?<name>[\w.+-]+)['’]?: No such file or directory$/gm,
  /^timeout: failed to run command ['‘](?<name>[\w.+-]+)['’]: No such file or directory$/gm,
  /^\S*python[\d.]*: No module named (?<name>pytest|mypy|ruff|flake8|pylint|black|tox|coverage)$/gm,
];
const MISSING_SCRIPT = [
  /^\S*sh: (?:(?:line )?\d+: )?(?<name>\S*\/\S+): (?:not found|No such file or directory)$/gm,
  /^\S*sh: \d+: (?:\.: )?(?:cannot open|Can't open) (?<name>\S+\.(?:ba)?sh)\b/gm,
  /^\S*sh: (?:line \d+: )?(?<name>\S+\.(?:ba)?sh): No such file or directory$/gm,
  /^\S*python[\d.]*: can't open file '(?<name>[^']+)'/gm,
  /^Error: Cannot find module '(?<name>[^']+)'/gm,
  /^ERROR: file or directory not found: (?<name>[^\s:]+)/gm,
];
const BAD_SYNTAX =
  /^(?<by>\S+): (?:-c: )?(?:line )?\d+: (?<name>(?:syntax error|bad substitution|set: illegal option).*)$/gim;

const SHELL = /^(\/\S*\/)?(ba|da)?sh$/;
/** With these, the shell's complaint may be about text that the agent wrote. */
const RUNS_OTHER_TEXT = /\beval\b|\b(ba)?sh +(-\w*c\b|<)|\| *(ba)?sh\b|(^|[\s;&])(\.|source) /;
const NAMED_AS_CHECK = /(^|[^a-z])(tests?|checks?|verify|validate|grade|hidden)([^a-z]|$)/i;

export interface Unrun {
  /** Set where it is the suite's or the machine's fault, and not the agent's. */
  cause: string | undefined;
  /** The check's own command, or a script of `hidden`, asked for it and has no other to fall back on. */
  isNeeded: boolean;
}

/** What the output of a check's command says could not be run. */
export function unrunIn(command: string, said: string, { trajectory, workspace }: Evidence): Unrun[] {
  const originOf = (path: string): string | undefined => workspace?.originOf?.(path);
  const found = (patterns: RegExp[]): { name: string; by?: string }[] =>
    patterns.flatMap((pattern) => [...said.matchAll(pattern)].map(({ groups }) => ({ name: "", ...groups })));
  const isAskedFor = (path: string): boolean =>
    originOf(path) === "solution" || wordPattern(posix.basename(path)).test(trajectory.prompt);
  const isHidden = (script: string | undefined): boolean => script !== undefined && originOf(script) === "hidden";
  const needs = (name: string): boolean => wordPattern(name).test(command) && !hasFallback(command, name);

  const programs = found(MISSING_PROGRAM).map(({ name, by = "sh" }) => {
    const isAgents =
      originOf(name) === "solution" ||
      wordPattern(name, ASKS_TO_MAKE).test(trajectory.prompt) ||
      (!SHELL.test(by) && !isHidden(by) && isAskedFor(by));
    const cause = `\`${name}\` is not installed. Install it in the job or in the library's \`setup\`.`;
    return { cause: isAgents ? undefined : cause, isNeeded: needs(name) || isHidden(by) };
  });
  const scripts = found(MISSING_SCRIPT)
    .filter(({ name }) => wordPattern(name).test(command))
    .map(({ name }) => {
      const isSuites = !isAskedFor(name) && (originOf(name) === "repository" || NAMED_AS_CHECK.test(name));
      const cause = `\`${name}\` is not in the workspace. Put it in the task's \`hidden\` folder.`;
      return { cause: isSuites ? cause : undefined, isNeeded: needs(name) };
    });
  const syntax = found([BAD_SYNTAX])
    .filter(({ by = "" }) => isHidden(by) || (SHELL.test(by) && !RUNS_OTHER_TEXT.test(command)))
    .map(({ name }) => ({ cause: `the shell cannot read it (${name}). Correct the command.`, isNeeded: true }));
  return [...syntax, ...programs, ...scripts];
}

const ASKS_TO_MAKE = String.raw`\b(?:called|named|install|create|build|(?:write|add|make) an? (?:\w+ )?(?:program|command|tool|script))(?: an?| the)? [\x60"']?`;

function wordPattern(word: string, before = String.raw`(?<![\w-])`): RegExp {
  return new RegExp(String.raw`${before}${word.replaceAll(/[^\w/-]/g, String.raw`\$&`)}(?![\w-])`, "i");
}

/** As in `python x || python3 x`, and not as in `scan || true`. */
function hasFallback(command: string, name: string): boolean {
  const rest = command.slice(command.search(wordPattern(name)));
  return /^[^\n;]*\|\| *(?! |true\b|:|exit\b|echo\b)/.test(rest) && !command.includes("!");
}
