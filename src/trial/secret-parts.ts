// Programs print part of a secret: the password of a URL, one field of a JSON key, or a token that is wrapped, coloured or cut short.
import escapeRegExp from "escape-string-regexp";
import { groupBy, orNothing } from "../lib/collections.ts";

const SHORTEST_PASSWORD = 8;
const PASSWORD = /:\/\/[^:/@\s]*:([^/\s]+)@|(?:password|pwd|secret|token|key)["']?\s*[:=]\s*["']?([^\s"',;&]+)/gi;

/** Any `SHORTEST_RUN` characters of a token cover one of its seeds, which start at each multiple of `SEED`. */
const [SEED, SHORTEST_RUN] = [6, 12];
const TOKEN = /[\w+/=-]{12,}/g;
/** A colour code, or a line break with the indent and the table's border around it. Either may be escaped for JSON. */
const BREAK = String.raw`(?:(?:\x1b|\\u001[bB])\[[\d;]{0,20}[mK]|[ │|]{0,8}(?:\r?\n|(?:\\r)?\\n)[ \t│|]{0,80}){1,4}`;
const [BREAK_AFTER, BREAK_BEFORE] = [new RegExp(BREAK, "y"), new RegExp(`(?<=(${BREAK}))`, "y")];

/** The passwords within a URL, a connection string or JSON. A plain word, such as `postgres`, is in ordinary text too. */
export function passwordsIn(secret: string): string[] {
  return [...secret.matchAll(PASSWORD)]
    .map(([, inUrl, named]) => (inUrl ?? named)!)
    .flatMap((password) => [password, orNothing(() => decodeURIComponent(password)) ?? password])
    .filter((password) => password.length >= SHORTEST_PASSWORD && !/^([a-z_]+|-+BEGIN)$/.test(password));
}

/** Replaces each run of a secret's random characters with `mark`, across colour codes and line breaks. */
export function runsHider(secrets: string[], mark: string): (text: string) => string {
  const tokens = secrets.flatMap((secret) => secret.match(TOKEN) ?? []).filter(looksRandom);
  const places = tokens.flatMap((token) =>
    Array.from({ length: Math.floor(token.length / SEED) }, (_, index) => ({ token, at: index * SEED })),
  );
  const seeds = groupBy(places, ({ token, at }) => token.slice(at, at + SEED));
  if (seeds.size === 0) return (text) => text;
  const anySeed = new RegExp([...seeds.keys()].map(escapeRegExp).join("|"), "g");

  return (text) => {
    let [kept, hiddenTo] = ["", 0];
    for (let found; (found = anySeed.exec(text)); anySeed.lastIndex = Math.max(hiddenTo, found.index + 1)) {
      const { index, 0: seed } = found;
      for (const { token, at } of seeds.get(seed)!) {
        const [start, end] = [agreement(text, index, token, at, -1), agreement(text, index, token, at, 1)];
        if (!looksRandom(token.slice(start.inToken, end.inToken))) continue;
        kept += text.slice(hiddenTo, Math.max(hiddenTo, start.inText)) + mark;
        hiddenTo = end.inText;
        break;
      }
    }
    return kept + text.slice(hiddenTo);
  };
}

/** Where the text and the token stop agreeing, going forwards or backwards from these places. */
function agreement(
  text: string,
  inText: number,
  token: string,
  inToken: number,
  step: 1 | -1,
): { inText: number; inToken: number } {
  const [offset, pattern] = step === 1 ? [0, BREAK_AFTER] : [-1, BREAK_BEFORE];
  for (let next = token[inToken + offset]; next !== undefined; next = token[inToken + offset]) {
    let from = inText;
    if (text[from + offset] !== next) {
      pattern.lastIndex = from;
      from += step * (pattern.exec(text)?.at(-1)?.length ?? 0);
      if (text[from + offset] !== next) break;
    }
    [inText, inToken] = [from + step, inToken + step];
  }
  return { inText, inToken };
}

/** Not words, and not a prefix that all keys of a kind have, such as `sk-ant-api03-`. */
function looksRandom(run: string): boolean {
  for (let at = 0; at + SHORTEST_RUN <= run.length; at++) {
    const part = run.slice(at, at + SHORTEST_RUN);
    const changes = part.match(/\d[a-zA-Z]|[a-zA-Z]\d|[a-z][A-Z]/g)?.length ?? 0;
    if (changes >= 2) return true;
  }
  return false;
}
