import escapeRegExp from "escape-string-regexp";
import { type Random, shuffled } from "../../decide/stats/random.ts";
import type { RowTask } from "../dataset/task.ts";
import type { Perturb } from "./schema.ts";

/** What one kind of change works from. */
export interface PerturbInput {
  task: RowTask;
  settings: Perturb;
  /** The words that the rubric looks for, in lower case. Changing one would make the task impossible. */
  needed: Set<string>;
  random: Random;
}

export const FENCE = /```[^]*?(?:```|$)/.source;
const QUOTED = /`[^`\n]{0,500}`|"[^"\n]{0,500}"|“[^”\n]{0,500}”|(?<!\w)'[^'\n]{0,500}'(?!\w)/.source;
/** A separate word, which is not part of a path, an address, a flag or an identifier. */
const WORD = /(?<![^\s(¿¡])\p{Lu}?\p{Ll}+(?=[,.;:!?)]{0,3}(?:\s|$))/gu;
const KEYBOARD = ["qwertyuiop", "asdfghjkl", "zxcvbnm"];

export function withTypos(subject: PerturbInput): string {
  const { random, settings } = subject;
  const isLong = (word: string): boolean => word.length >= 4;
  let count = 0;
  changeWords(subject, (word) => String(isLong(word) && count++));
  const places = shuffled([...Array(count).keys()], random);
  const chosen = new Set(places.slice(0, Math.ceil(count * (settings.rate ?? 0.1))));
  let place = 0;
  return changeWords(subject, (word) => (isLong(word) && chosen.has(place++) ? mistype(word, random) : word));
}

export function withCaseChanged(subject: PerturbInput): string {
  const styles = [
    (word: string): string => word.toUpperCase(),
    (word: string): string => word.toLowerCase(),
    (word: string): string => word.replace(/^./u, (first) => first.toUpperCase()),
  ];
  return changeWords(subject, pick(styles, subject.random));
}

export function withLayoutChanged({ task, settings, random }: PerturbInput): string {
  const width = 30 + Math.floor(random() * 30);
  const styles = [
    // Pasted into a field of one line; wrapped by a mail program; typed with stray spaces; a line for each sentence.
    (text: string): string => text.replaceAll(/\s+/g, " "),
    (text: string): string => text.replaceAll(new RegExp(`(.{${width}}\\S{0,40}) `, "g"), "$1\r\n"),
    (text: string): string => text.replaceAll(" ", () => (random() < 0.3 ? pick(["  ", "\t", "\u00a0"], random) : " ")),
    (text: string): string => text.replaceAll(/([.!?,;]) |([。！？，\n])/g, "$1$2\n\n"),
  ];
  const changed = outsideLiterals(task.prompt, settings.keep, pick(styles, random));
  // A fence only counts at the start of a line.
  const fenced = changed.replaceAll(/\s?(```[^]*?```)\s?/g, "\n$1\n");
  return fenced.trim() === task.prompt.trim() ? task.prompt : fenced;
}

/** Changes a text but for its code, its quotations and the phrases to keep. */
export function outsideLiterals(text: string, keep: string[] | undefined, change: (part: string) => string): string {
  return outside([...(keep ?? []).map((phrase) => escapeRegExp(phrase)), FENCE, QUOTED].join("|"), text, change);
}

export function outside(pattern: string, text: string, change: (part: string) => string): string {
  return text
    .split(new RegExp(`(${pattern})`))
    .map((part, index) => (index % 2 === 0 ? change(part) : part))
    .join("");
}

export function wordsOf(text: string): string[] {
  return text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
}

export function pick<T>(choices: readonly T[], random: Random): T {
  return choices[Math.floor(random() * choices.length)]!;
}

function changeWords({ task, settings, needed }: PerturbInput, change: (word: string) => string): string {
  return outsideLiterals(task.prompt, settings.keep, (part) =>
    part.replaceAll(WORD, (word) => (needed.has(word.toLowerCase()) ? word : change(word))),
  );
}

/** A letter swapped with the next, dropped, doubled or struck beside its key. The first letter is rarely wrong. */
function mistype(word: string, random: Random): string {
  const letters = Array.from(word);
  const at = 1 + Math.floor(random() * (letters.length - 2));
  const [letter = "", next = ""] = letters.slice(at);
  const row = KEYBOARD.find((keys) => keys.includes(letter));
  const beside = row?.[row.indexOf(letter) + 1] ?? row?.at(-2) ?? "";
  const slips = [next + letter, next, letter + letter + next, beside + next].filter((slip) => slip !== letter + next);
  return letters.toSpliced(at, 2, pick(slips, random)).join("");
}
