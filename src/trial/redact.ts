import escapeRegExp from "escape-string-regexp";
import type { Trajectory } from "../agents/trajectory/model.ts";
import { isObject } from "../lib/input/json.ts";

export type Redact = (text: string) => string;

const MARK = "[redacted]";
/** Anything shorter turns up in ordinary text, and hiding it there would give it away. */
const SHORTEST_SECRET = 4;
const SHORTEST_PART = 8;
/** A long secret is looked for in pieces, because a regular expression has a largest size. */
const LONGEST_PIECE = 256;

const LINE_BREAK = /\r?\n|\\n/g;

/** One form of a secret. Every spelling of it has `core` in it, which is far quicker to look for. */
interface Needle {
  core: string;
  pattern: () => RegExp;
}

/** No agent is given these, but without the sandbox one could find them. */
const JOB_TOKEN = /^(GITHUB_|GH_|ACTIONS_.*|INPUT_.*)TOKEN$/;

/** The values to keep out of every output: the named secrets, the job's tokens and the proxy's password. */
export function secretValues(env: NodeJS.ProcessEnv, names: string[]): string[] {
  const proxies = Object.keys(env).filter((name) => /_proxy$/i.test(name));
  return [
    ...[...names, ...Object.keys(env).filter((name) => JOB_TOKEN.test(name))].map((name) => env[name]),
    ...proxies.map((name) => /^(?:\w+:\/\/)?[^:/@]*:([^@]+)@/.exec(env[name] ?? "")?.[1]),
  ].filter((value) => value !== undefined);
}

/** Hides each secret as it is, URL-encoded, escaped for JSON, in hex, and in base64 at any place in a longer text. */
export function redactorOf(secrets: string[]): Redact {
  const values = [...new Set(secrets.flatMap((secret) => [secret, secret.trim()]))].filter(
    (value) => value.trim().length >= SHORTEST_SECRET,
  );
  const needles = [
    ...needlesOf(values.flatMap(plainForms), spellPlain),
    ...needlesOf(values.flatMap(base64Forms), spellBase64, `(?:${LINE_BREAK.source})?`),
    ...needlesOf(values.flatMap(hexForms), escapeRegExp),
  ];
  if (needles.length === 0) return (text) => text;
  return (text) => {
    const unwrapped = text.replaceAll(LINE_BREAK, "");
    return needles
      .filter(({ core }) => text.includes(core) || unwrapped.includes(core))
      .reduce((rest, { pattern }) => rest.replace(pattern(), MARK), text);
  };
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
        const { tool, input, output, error, skill } = event;
        const texts = { output: maybe(output), error: maybe(error), skill: maybe(skill) };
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
      pattern: () => new RegExp(Array.from(piece, spell).join(between), "g"),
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
