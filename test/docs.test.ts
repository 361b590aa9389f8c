import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Tokens } from "marked";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { PAGES, blocksOf, codeOf, commandsIn, example, namesIn, tableOf, tokensOf } from "./docs/pages.ts";
import { ROOT, benchgate } from "./support/cli.ts";

const read = (path: string) => readFileSync(join(ROOT, path), "utf8");

test("every block on every page is run or checked by a test", () => {
  const calls = globSync("test/**/*.test.ts", { cwd: ROOT }).flatMap((file) => [
    ...read(file).matchAll(/\bexample\(\s*"([^"]+)",\s*(["'])(.+?)\2/g),
  ]);
  const uncovered = PAGES.flatMap((page) => {
    const taken = calls.filter(([, from]) => from === page).map(([, , , part]) => example(page, part));
    return blocksOf(page)
      .filter(({ language, text, file }, index, blocks) => {
        if (taken.includes(text)) return false;
        // docs/commands.test.ts and docs/guides.test.ts run these, with the files that come before them.
        if (file) return !blocks.slice(index).some((block) => block.language === "sh");
        if (language === "sh") return false;
        // A workflow goes to action/workflows.test.ts, and other YAML to docs/examples.test.ts.
        if (language === "yaml") return false;
        // docs/scripts.test.ts runs these, or says why not.
        return language !== "console" || !commandsIn(text).every((command) => /^npm (run|ci &&) /.test(command));
      })
      .map(({ text }) => `${page}: ${text}`);
  });
  expect(uncovered, "Make it an `sh` block, or have a test take it with example().").toEqual([]);
});

test("every link leads to a file and a heading that exist, and the README leads to every page", () => {
  const linksOf = (page: string) =>
    [...tokensOf<Tokens.Link>(page, "link"), ...tokensOf<Tokens.Image>(page, "image")]
      .filter(({ href }) => !/^\w+:/.test(href))
      .map(({ href }) => href.split("#"))
      .map(([path, anchor]) => ({ page, file: path ? join(dirname(page), path) : page, anchor }));
  const anchorsOf = (page: string) =>
    tokensOf<Tokens.Heading>(page, "heading").map(({ text }) =>
      text
        .toLowerCase()
        .replaceAll(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = PAGES.flatMap(linksOf).filter(
    ({ file, anchor }) => !existsSync(join(ROOT, file)) || (anchor && !anchorsOf(file).includes(anchor)),
  );
  expect(broken).toEqual([]);
  expect(linksOf("README.md").map(({ file }) => file)).toEqual(expect.arrayContaining(PAGES.slice(1)));
});

test("the README and the docs have at most 30,000 words", () => {
  const manual = PAGES.filter((page) => page === "README.md" || page.startsWith("docs/"));
  expect(manual.flatMap((page) => read(page).match(/\S+/g)!).length).toBeLessThanOrEqual(30_000);
});

test("every file and folder of the project's code that a page names exists", () => {
  const paths = globSync(["{src,test,bench,scripts}/**", "*.ts"], { cwd: ROOT, onlyFiles: false });
  const named = PAGES.flatMap(codeOf)
    .map((code) => code.replace(/^npx tsx /, "").replace(/\/NAME\.ts$/, ""))
    .filter((code) => /^((src|test|bench|scripts)\/\S*|\S+\.tsx?)$/.test(code));
  const exists = (name: string) =>
    paths.some((path) => [name, `${name}/`].some((end) => `/${path}`.endsWith(`/${end}`)));
  expect(named.length).toBeGreaterThan(10);
  expect(named.filter((name) => !exists(name))).toEqual([]);
});

test("every step of the architecture's diagram names a file that exists", () => {
  const files = example("docs/architecture.md", "flowchart TD").match(/[\w/-]+\.ts/g)!;
  expect(files.length).toBeGreaterThan(10);
  expect(files.filter((file) => !existsSync(join(ROOT, "src", file)))).toEqual([]);
});

test("the page on the command line lists every command, and every flag on a page is one of its command's", async () => {
  const help = async (command: string[]) => (await benchgate(ROOT, [...command, "--help"])).stdout;
  const flags = new Map<string, string[]>();
  const visit = async (command: string[]) => {
    const [options, commands] = (await help(command)).split("\nCommands:");
    if (!commands) flags.set(command.join(" "), options.match(/--[\w-]+/g)!);
    for (const [, name] of commands?.matchAll(/^ {2}(?!help)(\w+)/gm) ?? []) await visit([...command, name]);
  };
  await visit([]);

  const listed = namesIn(tableOf("docs/cli.md", "The command line", "Command"));
  expect(listed.map((usage) => usage.replace(/ [A-Z].*/, ""))).toEqual([...flags.keys()].sort());

  // A flag that stands alone is some command's, but for those of other tools and of the benchmarks.
  const others = ["--repeat", "--no-cache", "--epochs", "--n-attempts", "--version", "--rounds"];
  const any = [...others, ...[...flags.values()].flat()];
  const unknown = PAGES.flatMap(codeOf).filter((code) => {
    const words = `${code.replace(/^benchgate /, "")} `;
    const command = [...flags.keys()].find((name) => words.startsWith(`${name} `));
    const known = command ? flags.get(command) : code.startsWith("--") ? any : undefined;
    return known && code.match(/--[\w-]+/g)?.some((flag) => !known.includes(flag));
  });
  expect(unknown).toEqual([]);
});
