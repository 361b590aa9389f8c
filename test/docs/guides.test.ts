import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { besideModel, needAgent } from "../support/agent-clis.ts";
import { ROOT, repository } from "../support/cli.ts";
import type { Files } from "../support/folders.ts";
import { verdict } from "../support/judge.ts";
import { MODEL_URL, type Play } from "../support/model/script.ts";
import { needNamespace } from "../support/namespace.ts";
import { PAGES, blocksOf } from "./pages.ts";
import { GIT, linkedCli } from "./shell.ts";

const SLOW = { timeout: 600_000 };
const WORKFLOW = ".github/workflows/benchgate.yml";

test("each guide is followed below", () => {
  const guides = PAGES.filter((page) => page.startsWith("docs/guides/"));
  expect(guides.filter((page) => !readFileSync(import.meta.filename, "utf8").includes(`"${page}"`))).toEqual([]);
});

test(
  "the skills guide leads to a red comment with the changed line, with the real Claude Code",
  SLOW,
  async (context) => {
    needAgent(context, "claude-code");
    const answer = (command: string): Play => ({
      when: [`Release with \`${command}`],
      moves: [{ say: `Use ${command}!` }],
    });
    const plays = [
      verdict(true, "Criterion:", "Use make ship!"),
      verdict(false, "Criterion:"),
      answer("make ship"),
      answer("make publish"),
      { when: ["Explains how to release"], moves: [{ skill: "release" }] },
      { moves: [{ say: "No idea." }] },
    ];
    const edits = { "benchgate init": `benchgate init --base-url ${MODEL_URL}` };
    const { repo, results } = await follow("docs/guides/skills.md", { plays, edits });

    expect(results).toMatchObject([
      { arms: { plain: { passRate: 0 }, "with-skill": { passRate: 1 } } },
      { tasks: [{ id: "release/how", status: "regressed" }] },
    ]);
    expect(repo.summary()).toMatch(/skills\/release\/SKILL\.md:5.*It gave up/s);
    expect(repo.read(WORKFLOW)).toContain("suite: suites/release");
  },
);

test("the server and SDK guide leads to a red comment, with the real Claude Code", SLOW, async (context) => {
  const { version } = needAgent(context, "claude-code");
  const price = 'import { format } from "money";\nconsole.log(format(1250));\n';
  const plays: Play[] = [
    { when: ["Write price.mjs"], moves: [{ write: "price.mjs", content: price }, { say: "Done." }] },
    { when: ["LA-110"], moves: [{ say: "We have 17." }] },
    { moves: [{ mcp: "stock.find_items", input: { name: "desk lamps" } }, { say: "We have none." }] },
  ];
  const files = {
    "server.mjs": readFileSync(join(ROOT, "suites/mcp/server.mjs"), "utf8"),
    "package.json": '{ "name": "money", "version": "1.0.0", "main": "index.mjs" }',
    "index.mjs": "export const format = (cents) => (cents / 100).toFixed(2);\n",
  };
  const edits = { "use: claude-code": `use: claude-code, version: ${version}, baseUrl: "${MODEL_URL}"` };
  const { repo, results } = await follow("docs/guides/mcp-and-sdk.md", { plays, files, edits });

  expect(results).toMatchObject([
    { suite: "stock", arms: { current: { passRate: 1 } } },
    { suite: "money", arms: { current: { passRate: 1 } } },
    { tasks: [{ id: "count-lamps", status: "regressed" }] },
  ]);
  expect(repo.read(WORKFLOW)).toMatch(/suite: suites\/stock.*ANTHROPIC_API_KEY/s);
});

test(
  "the guide to your own agent leads to a free pass, then a red comment with the changed line",
  SLOW,
  async (context) => {
    needNamespace(context);
    const plays = ["30 days", "14 days"].map((time) => ({ when: [time], moves: [{ say: `You have ${time}.` }] }));
    const edits = { "provider: anthropic": `provider: anthropic\n      baseUrl: ${MODEL_URL}` };
    const { repo, results } = await follow("docs/guides/own-agent.md", { plays, edits });

    expect(results).toMatchObject([
      { kind: "record", spent: { trials: 5 } },
      { verdict: "pass", spent: { trials: 0 } },
      {
        tasks: [{ id: "returns", status: "regressed" }],
        seen: [{ file: "agent.mjs", how: "replay" }, { how: "same-file" }],
      },
    ]);
    expect(repo.read(WORKFLOW)).toMatch(/suite: suites\/shop.*ANTHROPIC_API_KEY/s);
  },
);

/** Saves a guide's files and runs its commands in a new repository. `edits` point it at the scripted model. */
async function follow(page: string, given: { plays: Play[]; edits: Record<string, string>; files?: Files }) {
  const repo = repository(given.files ?? {});
  const env = { ...GIT, npm_config_offline: "true" };
  const results: unknown[] = [];
  for (const { language, text, file, exit } of blocksOf(page)) {
    const edited = Object.entries(given.edits).reduce((each, [from, to]) => each.replace(from, to), text);
    if (file) repo.write({ [file]: `${edited}\n` });
    else if (language === "sh") {
      const script = `PATH=${linkedCli()}:$PATH\n${edited}`;
      const { exitCode, stdout, stderr } = await besideModel(repo.dir, given.plays, ["sh", "-ec", script], env);
      expect(exitCode, [text, stdout, stderr].join("\n")).toBe(exit);
      results.push(repo.result());
    }
  }
  return { repo, results };
}
