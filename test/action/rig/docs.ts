import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { marked } from "marked";

/** The whole workflows on a page of the docs. */
export function workflowsIn(page: string): string[] {
  return marked
    .lexer(readFileSync(resolve(import.meta.dirname, "../../..", page), "utf8"))
    .flatMap((token) => (token.type === "code" && /^jobs:/m.test(token.text) ? `${token.text}\n` : []));
}
