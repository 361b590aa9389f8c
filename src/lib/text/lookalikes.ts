import stripAnsi from "strip-ansi";

// The em dash is left alone: nobody types a hyphen for it, and style rules ban it by name.
const REPLACEMENTS: [RegExp, string][] = [
  [/\p{Default_Ignorable_Code_Point}/gu, ""],
  [/[\u2018-\u201B\u02BC\u2032]/g, "'"],
  [/(?<=\p{L})\u00B4(?=\p{L})/gu, "'"],
  [/[\u2044\u2215]/g, "/"],
  [/[\u201C-\u201F\u2033]/g, '"'],
  [/[\u2010-\u2013\u2212]/g, "-"],
  [/[^\P{Zs} ]/gu, " "],
  [/[\u2028\u2029]/g, "\n"],
];

/** The micro sign, the ellipsis, Latin ligatures, and full-width and bold forms. NFKC of everything would also turn 10² into 102. */
const COMPATIBLE = /[\u00B5\u2026\uFB00-\uFB06\uFF01-\uFF5E\u{1D400}-\u{1D7FF}]/gu;

/** One spelling of line ends and accents, whichever system wrote the text. */
export function normalized(text: string): string {
  return text.replaceAll("\r\n", "\n").normalize();
}

/** As it would be typed: with plain quotes, hyphens and spaces, and without colour codes or invisible characters. */
export function asTyped(text: string): string {
  const narrow = stripAnsi(text).replace(COMPATIBLE, (character) => character.normalize("NFKC"));
  return normalized(REPLACEMENTS.reduce((rest, [from, to]) => rest.replace(from, to), narrow));
}

/** How to read a text that is searched for `wanted`. A typographic character that is asked for alone means itself. */
export function readingFor(wanted: string): (text: string) => string {
  const typed = asTyped(wanted);
  return typed !== normalized(wanted) && !/[\p{L}\p{N}]/u.test(typed) ? normalized : asTyped;
}
