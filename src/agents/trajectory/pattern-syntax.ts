// People bring patterns from Python, grep and Go, and JavaScript reads much of their syntax as other, valid patterns.

const POSIX_CLASSES: Record<string, string> = {
  alnum: String.raw`\p{L}\d`,
  alpha: String.raw`\p{L}`,
  blank: String.raw` \t`,
  cntrl: String.raw`\p{Cc}`,
  digit: String.raw`\d`,
  lower: String.raw`\p{Ll}`,
  punct: String.raw`\p{P}\p{S}`,
  space: String.raw`\s`,
  upper: String.raw`\p{Lu}`,
  word: String.raw`\p{L}\d_`,
  xdigit: String.raw`\da-fA-F`,
};

const ANCHORS: Record<string, string> = { "\\A": "(?<![^])", "\\Z": String.raw`(?=\n?(?![^]))`, "\\z": "(?![^])" };
const WORD = String.raw`[\p{L}\p{M}\d_]`;
const WORD_EDGE = `(?:(?<=${WORD})(?!${WORD})|(?<!${WORD})(?=${WORD}))`;

const ESCAPE = String.raw`\\(?:[pPux]\{[^}]*\}|[pP][A-Z]|u[\da-fA-F]{4}|x[\da-fA-F]{2}|c[A-Za-z]|k<|[^])`;
// `[^]` alone is JavaScript's "any character". Elsewhere a `]` that comes first is a member.
const SET = String.raw`\[(?:\^\](?=\])|\]|\^)?(?:\[:\w+:\]|\\[^]|[^\]\\])*\]`;
const TOKEN = new RegExp(String.raw`${ESCAPE}|${SET}|\{,\d+\}|\(\?P<`, "gu");
const SET_TOKEN = new RegExp(String.raw`${ESCAPE}|\[:\w+:\]|&&\[|\]`, "gu");
/** `/secret/i` and `/^secret$/`, as JavaScript writes them. `/api/` and `/api/users` may be paths. */
const LITERAL = /^\/(?=\^|.*\$\/$|.*\/\w+$)((?:\\.|\[[^\]]*\]|[^/\\[])+)\/(g?i?|gi?m|im|ig|iu)$/;

/** Throws a `SyntaxError` for a pattern that is invalid, or that JavaScript would read as something else. */
export function compilePattern(pattern: string): RegExp {
  const [, body, after = ""] = LITERAL.exec(pattern) ?? [];
  if (body !== undefined) return compilePattern(`(?m${after.replaceAll(/[gu]/g, "")})${body}`);
  const [prefix = "", inline = ""] = /^\(\?([ims]+)\)/.exec(pattern) ?? [];
  const flags = [...new Set(`${inline}m`)].join("");
  const hasAccents = /(?![a-z])[\p{Script=Latin}\p{Script=Greek}\p{Script=Cyrillic}]/iu.test(pattern);
  const source = pattern.slice(prefix.length).replace(TOKEN, (token) => {
    if (token.startsWith("[")) return setOf(token);
    if (token.startsWith("{")) return `{0${token.slice(1)}`;
    if (token.startsWith("(")) return "(?<";
    return token === "\\b" && hasAccents ? WORD_EDGE : (ANCHORS[token] ?? escapeOf(token));
  });
  try {
    return new RegExp(source, `${flags}u`);
  } catch (error) {
    // Only the older syntax allows a bare `{`, or `[\w-.]`, and only the newer one knows Unicode.
    if (/\\[pPu]\{/.test(source)) throw error;
    return new RegExp(source, flags);
  }
}

function setOf(token: string): string {
  if (/^\[:\w+:\]$/.test(token) && Object.hasOwn(POSIX_CLASSES, token.slice(2, -2))) {
    throw new SyntaxError(`write [${token}] for ${token}`);
  }
  const members = token.slice(1, -1).replace(SET_TOKEN, (member) => {
    if (member === "]") return "\\]";
    if (member.startsWith("\\")) return escapeOf(member);
    const name = member.slice(2, -2);
    if (!Object.hasOwn(POSIX_CLASSES, name)) throw new SyntaxError(`${member} is not supported`);
    return POSIX_CLASSES[name]!;
  });
  return `[${members}]`;
}

function escapeOf(token: string): string {
  if (/^\\[pP][A-Z]$/.test(token)) return `${token.slice(0, 2)}{${token[2]}}`;
  if (token.startsWith("\\x{")) return `\\u${token.slice(2)}`;
  if (/^\\[^\da-z]$/i.test(token)) return `\\u${token.charCodeAt(1).toString(16).padStart(4, "0")}`;
  if (/^\\[a-zA-Z]$/.test(token) && !/[bBdDsSwWfnrtv]/.test(token)) throw new SyntaxError(`${token} is not supported`);
  return token;
}
