// A command that never ran has tested nothing, whatever its exit code. But what is missing may be the agent's to make.
import { posix } from "node:path";
import { distance } from "fastest-levenshtein";
import { leaves } from "../lib/input/paths.ts";
import type { Missing } from "./check-script.ts";
import type { Evidence } from "./evidence.ts";

/** Starts the output of a check that could not run through no fault of the agent. The rest of the line is the cause. */
export const CANNOT_RUN = "The check could not run: ";

/** How shells, env and Python say it, for what a check starts indirectly. `by` is the shell, or the script that it was running. */
const MISSING_PROGRAM = [
  /^(?<by>\S+): (?:(?:line )?\d+: )?(?:exec: )?(?<name>[\w.+-]+): (?:command )?not found$/gm,
  /^\S*(?:env|xargs): ['‘]?(?<name>[\w.+-]+)['’]?: No such file or directory$/gm,
  /^timeout: failed to run command ['‘](?<name>[\w.+-]+)['’]: No such file or directory$/gm,
  /^\S*python[\d.]*: No module named (?<name>pytest|mypy|ruff|flake8|pylint|black|tox|coverage)$/gm,
];
const MISSING_SCRIPT = [
  /^\S*sh: (?:line )?\d+: (?:\.: cannot open )?(?<name>\S+\.(?:ba)?sh): No such file/gm,
  /^Error: Cannot find module '(?<name>[^']+)'/gm,
  /^ERROR: file or directory not found: (?<name>[^\s:]+)/gm,
];
const BAD_SYNTAX =
  /^(?<by>\S+): (?:-c: )?(?:line )?\d+: (?<name>(?:syntax error|bad substitution|set: illegal option).*)$/gim;
/** grep exits 2 for these, which `!` turns into a pass. */
const BAD_GREP =
  /^(?<name>(?:e?grep|rg): (?:Unmatched|Invalid|invalid option|unrecognized|Trailing back|regex parse).*)$/gm;

const SHELL = /^(\/\S*\/)?(ba|da)?sh$/;
/** With these, the shell's complaint may be about text that the agent wrote. */
const RUNS_OTHER_TEXT = /\beval\b|\b(ba)?sh +(-\w*c\b|<)|\| *(ba)?sh\b|(^|[\s;&])(\.|source) /;
const NAMED_AS_CHECK = /(^|[^a-z])(tests?|checks?|verify|validate|grade|hidden)([^a-z]|$)/i;
const MOST_TYPOS = 2;

export interface Unrun {
  /** Set where it is the suite's or the machine's fault, and not the agent's. */
  cause: string | undefined;
  /** The check fails for it even where it exited 0. */
  isNeeded: boolean;
}

export interface CheckRun {
  command: string;
  said: string;
  missing: Missing[];
}

/** What a check could not run: what its own script found missing, and what its output says of the programs that it started. */
export async function unrunIn(run: CheckRun, { trajectory, workspace }: Evidence): Promise<Unrun[]> {
  const { command, said, missing } = run;
  const originOf = (path: string): string | undefined => workspace?.originOf?.(path);
  const found = (patterns: RegExp[]): { name: string; by?: string }[] =>
    patterns.flatMap((pattern) => [...said.matchAll(pattern)].map(({ groups }) => ({ name: "", ...groups })));
  const isAskedFor = (path: string): boolean =>
    originOf(path) === "solution" || wordPattern(posix.basename(path)).test(trajectory.prompt);
  const isHidden = (script: string | undefined): boolean => script !== undefined && originOf(script) === "hidden";
  const isNew = ({ name }: { name: string }): boolean => !missing.some((each) => each.name === name);
  const isNamed = ({ name }: { name: string }): boolean => wordPattern(name).test(command);

  const program = (name: string, isNeeded: boolean, by = "sh"): Unrun => {
    const isAgents =
      originOf(name) === "solution" ||
      wordPattern(name, ASKS_TO_MAKE).test(trajectory.prompt) ||
      (!SHELL.test(by) && !isHidden(by) && isAskedFor(by));
    const cause = `\`${name}\` is not installed. Install it in the job or in the library's \`setup\`.`;
    return { cause: isAgents ? undefined : cause, isNeeded };
  };
  const script = async (name: string, isNeeded: boolean): Promise<Unrun> => {
    if (isAskedFor(name)) return { cause: undefined, isNeeded };
    const beside =
      leaves(posix.normalize(name)) || posix.isAbsolute(name) ? [] : await workspace!.glob(`${posix.dirname(name)}/*`);
    const meant = beside.find((path) => isHidden(path) && distance(path, posix.normalize(name)) <= MOST_TYPOS);
    const advice = meant ? `Did you mean \`${meant}\`?` : "Put it in the task's `hidden` folder.";
    const isSuites = meant !== undefined || originOf(name) === "repository" || NAMED_AS_CHECK.test(name);
    return { cause: isSuites ? `\`${name}\` is not in the workspace. ${advice}` : undefined, isNeeded };
  };
  const mistake = (cause: string): Unrun => ({ cause: `${cause}. Correct the command.`, isNeeded: true });

  return Promise.all([
    ...found([BAD_SYNTAX])
      .filter(({ by = "" }) => isHidden(by) || (SHELL.test(by) && !RUNS_OTHER_TEXT.test(command)))
      .map(async ({ name }) => mistake(`the shell cannot read it (${name})`)),
    ...found([BAD_GREP])
      .filter(() => /\b(e?grep|rg) /.test(command))
      .map(async ({ name }) => mistake(`its search did not start (${name})`)),
    ...missing.map(async ({ kind, name, isNeeded }) =>
      kind === "script" || name.includes("/") ? script(name, isNeeded) : program(name, isNeeded),
    ),
    ...found(MISSING_PROGRAM)
      .filter(isNew)
      .map(async (each) =>
        program(each.name, isHidden(each.by) || (isNamed(each) && !command.includes("||")), each.by),
      ),
    ...found(MISSING_SCRIPT)
      .filter((each) => isNew(each) && isNamed(each))
      .map(({ name }) => script(name, !command.includes("||"))),
  ]);
}

const ASKS_TO_MAKE = String.raw`\b(?:called|named|install|create|build|(?:write|add|make) an? (?:\w+ )?(?:program|command|tool|script))(?: an?| the)? [\x60"']?`;

function wordPattern(word: string, before = String.raw`(?<![\w-])`): RegExp {
  return new RegExp(String.raw`${before}${word.replaceAll(/[^\w/-]/g, String.raw`\$&`)}(?![\w-])`, "i");
}
