// Everything that the Action prints goes through here, because the runner obeys commands that it finds in the log.
import { error, info, notice, warning } from "@actions/core";
import type { Place } from "../lib/input/errors.ts";
import { clipMiddle } from "../lib/text/cut.ts";
import { terminalText } from "../lib/text/escape.ts";

const LEVELS = { error, warning, notice };
const LONGEST_ANNOTATION = 4000;

export function print(text: string): void {
  info(terminalText(text));
}

export function annotate(level: keyof typeof LEVELS, text: string, place?: Partial<Place>): void {
  LEVELS[level](terminalText(clipMiddle(text, LONGEST_ANNOTATION)), {
    title: "benchgate",
    file: place?.file,
    startLine: place?.line,
    startColumn: place?.column,
  });
}
