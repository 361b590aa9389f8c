import { existsSync, readFileSync, readdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { type Tokens, marked } from "marked";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import * as z from "zod";
import { makeExample } from "../src/jobs/example.ts";
import { parsePart } from "../src/suite/parse.ts";
import { suiteSchema, treatmentSchema } from "../src/suite/schema.ts";
import { includeSchema, taskSchema } from "../src/suite/task-schema.ts";
import { readYaml } from "../src/suite/yaml.ts";
import { CLI, ROOT, benchgate } from "./support/cli.ts";
import { folder, writeFiles } from "./support/folders.ts";
import { needProgram } from "./support/needs.ts";

// A fence may say more than its language: `sh exit=1` must exit so, and `yaml file=PATH` is written before what follows.

const PAGES = [
  "README.md",
  ...readdirSync(join(ROOT, "docs"))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];

const AUTHOR = { GIT_AUTHOR_NAME: "test", GIT_COMMITTER_NAME: "test", EMAIL: "test@example.com" };

function tokensOf<Token>(page: string, type: string) {
  const found: Token[] = [];
  void marked.walkTokens(marked.lexer(readFileSync(join(ROOT, page), "utf8")), (token) => {
    if (token.type === type) found.push(token as Token);
  });
  return found;
}

function blocksOf(page: string) {
  return tokensOf<Tokens.Code>(page, "code").map(({ lang = "", text }) => {
    const [language, ...words] = lang.split(" ");
    const { file, exit = 0 } = Object.fromEntries(words.map((word) => word.split("=")));
    return { language, text, file: file as string | undefined, exit: Number(exit) };
  });
}

const hasExamples = (page: string) => blocksOf(page).some(({ language }) => language === "sh" || language === "yaml");

describe.for(PAGES.filter(hasExamples))("%s", (page) => {
  const blocks = blocksOf(page);
  const yaml = blocks.filter(({ language }) => language === "yaml");
  const workflows = yaml.filter(({ text }) => /^jobs:/m.test(text));
  const fragments = yaml.filter((block) => !workflows.includes(block) && !/^- /m.test(block.text));

  if (blocks.some(({ language }) => language === "sh")) {
    test("its commands run as written", async () => {
      const [dir, bin] = [folder(), folder()];
      await makeExample(dir, []);
      symlinkSync(CLI, join(bin, "benchgate"));
      const env = { PATH: `${bin}:${process.env.PATH}`, XDG_CACHE_HOME: folder(), ...AUTHOR };
      for (const { language, text, file, exit } of blocks) {
        if (file) writeFiles(dir, { [file]: `${text}\n` });
        else if (language === "sh") {
          const { exitCode, all } = await execa("sh", ["-ec", text], {
            cwd: dir,
            env,
            reject: false,
            all: true,
            stdin: "ignore",
          });
          expect(exitCode, `${text}\n${all}`).toBe(exit);
        }
      }
    });
  }

  if (fragments.length > 0) {
    test("its YAML fits the suite's schema", () => {
      const schema = suiteSchema.partial().extend({
        treatments: z.record(z.string(), treatmentSchema.partial({ agent: true })).optional(),
        tasks: z.array(z.union([taskSchema, includeSchema])).optional(),
      });
      for (const { text } of fragments) {
        const file = readYaml(join(folder({ "block.yaml": text }), "block.yaml"), text.slice(0, 60));
        expect(() => parsePart(schema, file.data, { file, path: [], label: "the example" })).not.toThrow();
      }
    });
  }

  if (workflows.length > 0) {
    test("its workflows pass actionlint, and use only the Action's own inputs", async (context) => {
      const actionlint = needProgram(context, "actionlint");
      const { inputs } = parse(readFileSync(join(ROOT, "action.yml"), "utf8"));
      for (const { text } of workflows) {
        const { stdout, exitCode } = await execa(actionlint, ["-"], { input: text, reject: false });
        expect([exitCode, stdout]).toEqual([0, ""]);
        const steps = Object.values<{ steps: { uses?: string; with?: object }[] }>(parse(text).jobs).flatMap(
          (job) => job.steps,
        );
        const used = steps
          .filter(({ uses }) => uses?.includes("benchgate"))
          .flatMap((step) => Object.keys(step.with ?? {}));
        expect(Object.keys(inputs)).toEqual(expect.arrayContaining(used));
      }
    });
  }
});

test("every link between pages leads somewhere, and the README leads to every page", () => {
  const targetsOf = (page: string) =>
    [...tokensOf<Tokens.Link>(page, "link"), ...tokensOf<Tokens.Image>(page, "image")]
      .filter(({ href }) => !/^(\w+:|#)/.test(href))
      .map(({ href }) => join(dirname(page), href.split("#")[0]!));
  expect(PAGES.flatMap(targetsOf).filter((target) => !existsSync(join(ROOT, target)))).toEqual([]);
  expect(targetsOf("README.md")).toEqual(expect.arrayContaining(PAGES.slice(1)));
});

test("the page on the command line names every command", async () => {
  const { stdout } = await benchgate(ROOT, ["--help"]);
  const commands = [...stdout.split("Commands:")[1]!.matchAll(/^ {2}(\w+)/gm)].map(([, name]) => name!);
  const page = readFileSync(join(ROOT, "docs/cli.md"), "utf8");
  expect(commands).toContain("gate");
  expect(commands.filter((name) => name !== "help" && !page.includes(`| \`${name}`))).toEqual([]);
});
