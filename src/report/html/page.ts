import { readFileSync } from "node:fs";
import escapeHtml from "escape-html";
import { jsonText, oneLine, printable } from "../../lib/text/escape.ts";
import { VERSION, packagePath } from "../../version.ts";

export interface Page {
  title: string;
  /** The prebuilt script and styles in `dist/browser`. */
  bundle: "report" | "history";
  /** Each value is embedded apart, so that the page parses it only when it calls `embedded(key)`. */
  data: Record<string, unknown>;
  /** Plain text for readers that run no scripts. */
  fallback: string;
}

const NO_NETWORK = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src 'self' data:";

/** One HTML file that needs nothing else. */
export function renderPage({ title, bundle, data, fallback }: Page): string {
  const asset = (extension: string): string =>
    readFileSync(packagePath("dist", "browser", `${bundle}.${extension}`), "utf8");
  const embedded = Object.entries(data).map(
    ([key, value]) => `<script type="application/json" id="data-${key}">${jsonText(value)}</script>\n`,
  );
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
<style>${asset("css")}</style>
</head>
<body>
<noscript><pre>${escapeHtml(printable(fallback))}</pre></noscript>
<div id="app"></div>
${embedded.join("")}<script>${asset("js")}</script>
</body>
</html>
`;
}
