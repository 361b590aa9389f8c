import { readFileSync } from "node:fs";
import { join } from "node:path";
import { marked } from "marked";
import { ROOT } from "../../support/cli.ts";

/** The whole workflows on a page of the docs. */
export function workflowsIn(page: string): string[] {
  return marked
    .lexer(readFileSync(join(ROOT, page), "utf8"))
    .flatMap((token) => (token.type === "code" && /^jobs:/m.test(token.text) ? `${token.text}\n` : []));
}
