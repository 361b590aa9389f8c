import { withinPatternTime } from "../../agents/trajectory/pattern.ts";
import { once } from "../../lib/collections.ts";
import { fingerprintOf } from "../../lib/input/hash.ts";
import type { Clock } from "./clock.ts";
import { LS_ROW, LS_TOTAL, NOISE, OPTIONAL_LINE, VALUES, type ValueMask, areUnrelated } from "./masks.ts";
import { type Line, linesOf } from "./shown.ts";

export interface MatchRules {
  clocks: () => { recorded: Clock; now: Clock };
  /** The suite's own masks. */
  masks: RegExp[];
  /** Places that were seen to differ between two runs of the same code. */
  varying: Set<string>;
  /** This replay runs the same code as its recording, so it adds to `varying`. */
  learning: boolean;
}

/** What a comparison found. It is applied only once the whole request has matched. */
interface Findings {
  renamed: Map<string, string>;
  varying: string[];
}

/** A shorter value, such as a process id, also occurs by chance. It is replaced only where it is used as an id. */
const SHORTEST_UNIQUE = 6;
const SHORT_HASH_LENGTHS = [7, 8, 9, 10, 11, 12];
const USE_OF_ID = String.raw`(?<=(?:\bkill(?: -\w{1,8})?(?: --)? -?|\b(?:ps|wait|lsof)(?: -\w{1,4})? |/proc/|(?:pid|session_id|shellId|port|<command_sessions>\w+)\W{1,6}|(?:localhost|127\.0\.0\.1):))`;

/** Decides whether a model could tell a recorded request from a new one. It lasts for one replay. */
export class Matcher {
  /** Maps recorded ids to their values in this replay. */
  readonly #renamed = new Map<string, string>();
  #renaming: RegExp | undefined;
  /** A conversation repeats its messages in every request. */
  readonly #matched = new Map<string, Set<string>>();

  constructor(readonly rules: MatchRules) {}

  matches(recorded: string[], now: string[]): boolean {
    if (recorded.length !== now.length) return false;
    const findings: Findings = { renamed: new Map(), varying: [] };
    const open = [...recorded.keys()].filter(
      (at) => recorded[at] !== now[at] && !this.#matched.get(recorded[at]!)?.has(now[at]!),
    );
    for (const at of open) {
      let [before, after] = [this.linesOf(recorded[at]!), this.linesOf(now[at]!)];
      if (before.length !== after.length) [before, after] = [before.filter(isRequired), after.filter(isRequired)];
      if (before.length !== after.length) return false;
      if (!before.every((line, index) => this.sameLine(line, after[index]!, findings))) return false;
    }
    for (const at of open) once(this.#matched, recorded[at]!, () => new Set()).add(now[at]!);
    for (const place of findings.varying) this.rules.varying.add(place);
    this.#rename([...findings.renamed]);
    return true;
  }

  /** Pairs the commits that the two trials' set-ups made, in order. */
  pairCommits(recorded: string[], now: string[]): void {
    if (recorded.length === now.length) this.#rename(recorded.map((hash, at) => [hash, now[at]!]));
  }

  linesOf(part: string): Line[] {
    const lines = linesOf(part);
    for (const [at, line] of lines.entries()) {
      if (LS_TOTAL.test(line.text) && LS_ROW.test(lines[at + 1]?.text ?? "")) line.text = "total";
    }
    return lines;
  }

  sameLine(recorded: Line, now: Line, findings: Findings = { renamed: new Map(), varying: [] }): boolean {
    if (recorded.after !== now.after) return false;
    if (recorded.text === now.text) return true;
    if (recorded.after === undefined) return false;
    const renamed = this.translate(recorded.text);
    return (
      renamed === now.text ||
      this.#sameText(recorded.text, now.text, findings) ||
      (renamed !== recorded.text && this.#sameText(renamed, now.text, findings))
    );
  }

  /** Puts this replay's ids into recorded text, so that the model's `kill 1234` reaches the process that it meant. */
  translate(text: string): string {
    return this.#renaming ? text.replaceAll(this.#renaming, (found) => this.#renamed.get(found)!) : text;
  }

  #rename(pairs: [from: string, to: string][]): void {
    if (pairs.length === 0) return;
    for (const [from, to] of pairs) {
      this.#renamed.set(from, to);
      for (const length of from.length === 40 ? SHORT_HASH_LENGTHS : []) {
        this.#renamed.set(from.slice(0, length), to.slice(0, length));
      }
    }
    const values = [...this.#renamed.keys()];
    const long = values.filter((value) => value.length >= SHORTEST_UNIQUE).join("|") || "(?!)";
    const short = values.filter((value) => value.length < SHORTEST_UNIQUE).join("|") || "(?!)";
    const start = String.raw`(?<=^|[^A-Za-z\d]|\\[nt])`;
    this.#renaming = new RegExp(`(?:${start}(?:${long})|${USE_OF_ID}(?:${short}))(?![A-Za-z\\d])`, "g");
  }

  #sameText(recorded: string, now: string, findings: Findings): boolean {
    const [before, after] = [this.#shapeOf(recorded), this.#shapeOf(now)];
    if (before.words.length !== after.words.length || before.values.length !== after.values.length) return false;
    const found: Findings = { renamed: new Map(), varying: [] };
    const { learning, varying, clocks } = this.rules;
    const isVarying = (...place: unknown[]): boolean => {
      const key = fingerprintOf(place);
      if (learning) found.varying.push(key);
      return learning || varying.has(key);
    };
    const pairs = (from: string, to: string): boolean => {
      const earlier = found.renamed.get(from) ?? findings.renamed.get(from) ?? this.#renamed.get(from);
      if (/^[\w-]+$/.test(from)) found.renamed.set(from, to);
      return earlier === undefined || earlier === to || from.length < SHORTEST_UNIQUE;
    };

    const same =
      before.words.every((word, at) => {
        const other = after.words[at]!;
        return word === other || (areUnrelated(word, other) && isVarying(word) && pairs(word, other));
      }) &&
      before.values.every(({ mask, text }, at) => {
        const other = after.values[at]!;
        if (mask !== other.mask) return false;
        if (text === other.text) return true;
        const isKnown =
          mask.same?.(text, other.text, clocks()) ||
          (mask.learned && (mask.learned === "value" ? isVarying(text) : isVarying(before.words, at)));
        return isKnown && (!mask.reused || pairs(text, other.text));
      });
    if (!same) return false;
    for (const [from, to] of found.renamed) findings.renamed.set(from, to);
    findings.varying.push(...found.varying);
    return true;
  }

  /** A line without its noise, split into words and separators, and the values that were taken out of it. */
  #shapeOf(line: string): { words: string[]; values: { mask: ValueMask; text: string }[] } {
    const { masks } = this.rules;
    const own = (): string => masks.reduce((rest, mask) => rest.replaceAll(mask, "\0"), line);
    let rest = masks.length > 0 ? withinPatternTime("a pattern in `run.masks`", own) : line;
    for (const noise of NOISE) {
      rest = rest.replaceAll(noise, (_, ...groups: unknown[]) => groups.slice(0, -2).filter(Boolean).join("\0"));
    }
    const values: { mask: ValueMask; text: string }[] = [];
    for (const [index, mask] of VALUES.entries()) {
      rest = rest.replaceAll(mask.pattern, (text) => {
        values.push({ mask, text });
        return String.fromCodePoint(0xe000 + index);
      });
    }
    return { words: rest.split(/([A-Za-z\d]+)/), values };
  }
}

function isRequired({ text }: Line): boolean {
  return !OPTIONAL_LINE.test(text);
}
