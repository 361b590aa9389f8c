import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { Metafile } from "esbuild";

/** The licence of every library that the bundles hold a part of, as those licences ask. */
export function noticesOf(bundles: Metafile[]): string {
  const files = bundles.flatMap(({ outputs }) => Object.values(outputs).flatMap(({ inputs }) => Object.keys(inputs)));
  const folders = new Set(files.flatMap((file) => /^[^:]*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []));
  const byText = new Map<string, Set<string>>();
  for (const { title, text } of [...folders].sort().map(noticeOf))
    byText.set(text, (byText.get(text) ?? new Set<string>()).add(title));
  const notices = [...byText].map(([text, titles]) => `===== ${[...titles].join(", ")} =====\n\n${text}`);
  return `benchgate bundles these libraries.\n\n${notices.join("\n\n")}\n`;
}

function noticeOf(folder: string): { title: string; text: string } {
  const { name, license = "see below" } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8")) as Record<
    string,
    string
  >;
  const texts = readdirSync(folder)
    .filter((file) => /^(licen[cs]e|notice|copying)/i.test(file))
    .sort()
    .map((file) => readFileSync(join(folder, file), "utf8").replaceAll("\r", "").trim());
  return { title: `${name} (${license})`, text: texts.join("\n\n") };
}
