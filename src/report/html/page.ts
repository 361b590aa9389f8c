import { readFileSync } from "node:fs";
import escapeHtml from "escape-html";
import { jsonText, oneLine, printable } from "../../lib/text/escape.ts";
import { VERSION, packagePath } from "../../version.ts";

export interface Page {
  title: string;
  /** The prebuilt script and styles in `dist/browser`. */
  bundle: "report" | "history";
  /** Each value is embedded separately, so that the page parses it only when it calls `embedded(key)`. */
  data: Record<string, unknown>;
  /** Plain text for readers that run no scripts. */
  fallback: string;
}

const NO_NETWORK = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src 'self' data:";

/** One HTML file that needs nothing else. Built as one string, a large report would take about 60 MB more memory. */
export function renderPage(page: Page): Buffer {
  return Buffer.concat(Array.from(piecesOf(page), (piece) => (typeof piece === "string" ? Buffer.from(piece) : piece)));
}

function* piecesOf({ title, bundle, data, fallback }: Page): Generator<string | Buffer> {
  const asset = (extension: string): Buffer => readFileSync(packagePath("dist", "browser", `${bundle}.${extension}`));
  yield* [headOf(title), "<style>", asset("css"), "</style>\n</head>\n<body>\n"];
  yield `<noscript><pre>${escapeHtml(printable(fallback))}</pre></noscript>\n<div id="app"></div>\n`;
  for (const [key, value] of Object.entries(data)) {
    yield `<script type="application/json" id="data-${key}">`;
    yield* Array.isArray(value) ? listPieces(value) : [jsonText(value)];
    yield "</script>\n";
  }
  yield* ["<script>", asset("js"), "</script>\n</body>\n</html>\n"];
}

function* listPieces(items: unknown[]): Generator<string> {
  yield "[";
  for (const [index, item] of items.entries()) yield `${index > 0 ? "," : ""}${jsonText(item)}`;
  yield "]";
}

function headOf(title: string): string {
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta name="generator" content="benchgate ${VERSION}">
<meta http-equiv="Content-Security-Policy" content="${NO_NETWORK}">
<link rel="icon" href="data:,">
<title>${escapeHtml(oneLine(title))}</title>
`;
}
