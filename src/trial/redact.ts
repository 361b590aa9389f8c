import escapeRegExp from "escape-string-regexp";
import type { Trajectory } from "../agents/trajectory/model.ts";
import { isObject } from "../lib/input/json.ts";
import { GAP } from "../lib/text/cut.ts";
import { passwordsIn, runsHider } from "./secret-parts.ts";

export type Redact = (text: string) => string;

const MARK = "[redacted]";
/** Anything shorter turns up in ordinary text, and hiding it there would give it away. */
const SHORTEST_SECRET = 4;
const SHORTEST_PART = 8;
/** A long secret is looked for in pieces, because a regular expression has a largest size. */
const LONGEST_PIECE = 256;

const LINE_BREAK = /\r?\n|\\n/g;

/** Where `excerpt` or `clip` cut a text before it came here, also after it has been quoted as JSON or put on one line. */
const CUT = new RegExp(String.raw`((?:\s|\\{1,4}n)?${escapeRegExp(GAP.trim())}(?:\s|\\{1,4}n)?|…)`);
const HALF_ESCAPE = String.raw`(?:\\(?:u[\da-fA-F]{0,3})?|(?:%[\dA-Fa-f]{0,2}){1,4})`;
/** The most characters that one piece takes in any spelling. */
const LONGEST_SPELLING = 12 * LONGEST_PIECE;

/** One form of a secret. Every spelling of it has `core` in it, which is far quicker to look for. */
interface Needle {
  core: string;
  /** A pattern for each of its characters. */
  parts: () => string[];
}

/** No agent is given these, but without the sandbox one could find them. */
const JOB_TOKEN = /^(GITHUB_|GH_|ACTIONS_.*|INPUT_.*)TOKEN$/;

/** The values to keep out of every output: the named secrets, the job's tokens and the proxy's password. */
export function secretValues(env: NodeJS.ProcessEnv, names: string[]): string[] {
  const all = [...names, ...Object.keys(env).filter((name) => JOB_TOKEN.test(name))];
  return [...all.flatMap((name) => env[name] ?? []), ...proxyPasswords(env)];
}

export function proxyPasswords(env: NodeJS.ProcessEnv): string[] {
  return Object.keys(env)
    .filter((name) => /_proxy$/i.test(name))
    .flatMap((name) => /^(?:\w+:\/\/)?[^:/@]*:([^@]+)@/.exec(env[name] ?? "")?.[1] ?? []);
}

/** Hides each secret as it is, URL-encoded, escaped for JSON, in hex, and in base64 at any place in a longer text. */
export function redactorOf(secrets: string[]): Redact {
  const values = [...new Set(secrets.flatMap((secret) => [secret, secret.trim(), ...passwordsIn(secret)]))].filter(
    (value) => value.trim().length >= SHORTEST_SECRET,
  );
  const needles = [
    ...needlesOf(values.flatMap(plainForms), spellPlain),
    ...needlesOf(values.flatMap(base64Forms), spellBase64, `(?:${LINE_BREAK.source})?`),
    ...needlesOf(values.flatMap(hexForms), escapeRegExp),
  ];
  if (needles.length === 0) return (text) => text;
  const hideHalves = halvesHider(needles);
  const hideRuns = runsHider(values, MARK);
  return (text) => {
    const unwrapped = text.replaceAll(LINE_BREAK, "");
    const hidden = needles
      .filter(({ core }) => text.includes(core) || unwrapped.includes(core))
      .reduce((rest, { parts }) => rest.replace(new RegExp(parts().join(""), "g"), MARK), text);
    return hideRuns(hidden.includes("…") ? hideHalves(hidden) : hidden);
  };
}

/** Hides the start of a secret where a cut follows it, and the end of one where a cut comes before. */
function halvesHider(needles: Needle[]): Redact {
  let halves: { start: RegExp; end: RegExp }[] | undefined;
  const longest = (text: string, side: "start" | "end"): number => {
    halves ??= needles.map(({ parts }) => ({
      start: new RegExp(
        `${parts()
          .map((part) => `(?:${part}|${HALF_ESCAPE}$|$)`)
          .join("")}$`,
      ),
      end: new RegExp(
        `^${parts()
          .map((part) => `(?:${part}|^)`)
          .join("")}`,
      ),
    }));
    const length = Math.max(...halves.map((half) => half[side].exec(text)?.[0].length ?? 0));
    return length < SHORTEST_SECRET ? 0 : length;
  };
  return (text) =>
    text
      .split(CUT)
      .map((part, index, all) => {
        if (index % 2 === 1) return part;
        const from = index > 0 ? longest(part.slice(0, LONGEST_SPELLING), "end") : 0;
        const last = index < all.length - 1 ? longest(part.slice(-LONGEST_SPELLING), "start") : 0;
        return `${from > 0 ? MARK : ""}${part.slice(from, part.length - last)}${last > 0 ? MARK : ""}`;
      })
      .join("");
}

/** The commonest spellings of these secrets, as one-line texts to search files for. */
export function spellingsOf(secrets: string[]): string[] {
  const values = secrets.map((secret) => secret.trim()).filter((value) => value.length >= SHORTEST_SECRET);
  const escaped = (form: string): string[] => [form, encodeURIComponent(form), JSON.stringify(form).slice(1, -1)];
  const forms = values.flatMap((value) => [...plainForms(value).flatMap(escaped), ...base64Forms(value)]);
  return [...new Set(forms)].filter((form) => !form.includes("\n"));
}

export function redactTrajectory(trajectory: Trajectory, redact: Redact): Trajectory {
  const maybe = (text: string | undefined): string | undefined => text && redact(text);
  const data = (value: unknown): unknown => {
    if (typeof value === "string") return redact(value);
    if (typeof value === "number") return redact(String(value)) === String(value) ? value : MARK;
    if (Array.isArray(value)) return value.map(data);
    if (!isObject(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [redact(key), data(item)]));
  };
  const { model, prompt, answer, events, turns } = trajectory;
  return {
    ...trajectory,
    model: model && redact(model),
    prompt: redact(prompt),
    answer: redact(answer),
    turns: turns?.map((turn) => ({
      ...turn,
      previousAnswer: redact(turn.previousAnswer),
      prompt: redact(turn.prompt),
    })),
    events:
      events?.map((event) => {
        if (event.kind === "message") return { ...event, text: redact(event.text) };
        const { tool, input, output, error, skills } = event;
        const texts = { output: maybe(output), error: maybe(error), skills: skills?.map(redact) };
        return { ...event, tool: redact(tool), input: data(input), ...texts };
      }) ?? null,
  };
}

/** The longest go first, so that a secret within another does not leave the rest of that one showing. */
function needlesOf(forms: string[], spell: (character: string) => string, between = ""): Needle[] {
  return [...new Set(forms.flatMap(piecesOf))]
    .sort((a, b) => b.length - a.length)
    .map((piece) => ({
      core: piece.split(/[^a-z\d]/i).reduce((longest, run) => (run.length > longest.length ? run : longest)),
      parts: () => Array.from(piece, (character, index) => (index > 0 ? between : "") + spell(character)),
    }));
}

/** Programs indent a text of several lines or print part of it, so its lines count too. */
function plainForms(value: string): string[] {
  const lines = value.split("\n").map((line) => line.trim());
  const whole = lines.length === 1 || value.length <= LONGEST_PIECE ? [value.trim()] : [];
  return [...whole, ...lines.filter((line) => line.length >= SHORTEST_PART)];
}

function hexForms(value: string): string[] {
  const digits = Buffer.from(value.trim()).toString("hex");
  return [digits, digits.replaceAll(/../g, "%$&")].flatMap((form) => [form, form.toUpperCase()]);
}

/** Base64 works in threes, so a secret has three spellings. Their ends depend on its neighbours and are left out. */
function base64Forms(value: string): string[] {
  const bytes = Buffer.from(value);
  const cores = [0, 1, 2].map((before) =>
    Buffer.concat([Buffer.alloc(before), bytes])
      .toString("base64")
      .slice(Math.ceil((before * 4) / 3), Math.floor(((before + bytes.length) * 4) / 3)),
  );
  return [bytes.toString("base64"), ...cores].filter((form) => form.length >= SHORTEST_PART);
}

function piecesOf(text: string): string[] {
  const characters = Array.from(text);
  const count = Math.ceil(characters.length / LONGEST_PIECE);
  const edge = (index: number): number => Math.round((index * characters.length) / count);
  return Array.from({ length: count }, (_, index) => characters.slice(edge(index), edge(index + 1)).join(""));
}

function spellPlain(character: string): string {
  if (/[a-z\d]/i.test(character)) return character;
  const percent = [...Buffer.from(character)].map((byte) => `%${hex(byte, 2)}`).join("");
  const units = character.split("").map((unit) => String.raw`\\u${hex(unit.charCodeAt(0), 4)}`);
  const others = { " ": ["+"], "/": ["\\/"] }[character] ?? [];
  const literals = new Set([JSON.stringify(character).slice(1, -1), ...others, character]);
  return `(?:${[percent, units.join(""), ...[...literals].map(escapeRegExp)].join("|")})`;
}

function spellBase64(character: string): string {
  const urlSafe = { "+": "-", "/": "_" }[character];
  return urlSafe ? `(?:${spellPlain(character)}|${urlSafe})` : spellPlain(character);
}

function hex(value: number, digits: number): string {
  const lower = value.toString(16).padStart(digits, "0");
  return lower.replaceAll(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);
}
