import { readFileSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { groupBy } from "../src/lib/collections.ts";

/** The licence of every library that these bundled files are part of, as those licences ask. */
export function noticesOf(files: string[]): string {
  const folders = new Set(
    files.flatMap((file) => /^[^:\0]*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []).map((dir) => resolve(dir)),
  );
  const byText = groupBy([...folders].sort().map(noticeOf), ({ text }) => text);
  const notices = [...byText].map(([text, libraries]) => {
    const titles = new Set(libraries.map(({ title }) => title));
    return `===== ${[...titles].join(", ")} =====\n\n${text}`;
  });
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
