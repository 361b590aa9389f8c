import { readFileSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { calcPrice } from "@pydantic/genai-prices";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { DEFAULT_AGENTS, SUGGESTED_JUDGE } from "../../src/agents/defaults.ts";
import { cliAlone, needAgent, programOf } from "../support/agent-clis.ts";
import { ROOT } from "../support/cli.ts";

const bare = (model: string) => model.replace(/.*\//, "");
const MODELS = [...Object.values(DEFAULT_AGENTS).map(({ model }) => model), SUGGESTED_JUDGE].map(bare);

test.for(MODELS)("the price table has %s, and does not call it deprecated", (model) => {
  const price = calcPrice({ input_tokens: 1000 }, model);
  expect(price?.model.id).toBe(model);
  expect(price?.model.deprecated).toBeFalsy();
});

test("the README, the docs and the examples name no other model", () => {
  for (const file of globSync(["README.md", "docs/**/*.md", "suites/*/suite.yaml"], { cwd: ROOT })) {
    const text = readFileSync(join(ROOT, file), "utf8");
    const named = text.match(/(?<=model"?:? "?(\w+\/)?)(claude|gpt|gemini)-[\w.-]*\w/gi) ?? [];
    expect(
      named.filter((model) => !MODELS.includes(model)),
      file,
    ).toEqual([]);
  }
});

test.for([
  [DEFAULT_AGENTS["claude-code"].model, false],
  [bare(SUGGESTED_JUDGE), false],
  ["claude-sonnet-4-5", true],
] as const)("whether the real Claude Code calls %s retired is %s", async ([model, retired], context) => {
  // It warns only where its output is text.
  const { stderr, asked } = await cliAlone(context, "claude-code", { onlyArgs: ["--print", `--model=${model}`] });
  expect(/retire|deprecat/i.test(stderr)).toBe(retired);
  expect(JSON.parse(asked[0]!.body).model).toBe(model);
});

test("the real Codex lists its default model, and names no successor", async (context) => {
  const { stdout } = await cliAlone(context, "codex", { onlyArgs: ["debug", "models", "--bundled"] });
  const listed = JSON.parse(stdout).models.find(({ slug }) => slug === DEFAULT_AGENTS.codex.model);
  expect(listed).toMatchObject({ visibility: "list", upgrade: null });
});

test("the real Gemini CLI has its default model as its latest Flash", (context) => {
  needAgent(context, "gemini");
  const chunks = globSync("*.js", { cwd: dirname(realpathSync(programOf("gemini"))), absolute: true });
  const line = `LATEST_GEMINI_FLASH_MODEL = "${DEFAULT_AGENTS.gemini.model}"`;
  expect(chunks.some((file) => readFileSync(file).includes(line))).toBe(true);
});

test("the real OpenCode has a price for its default model", async (context) => {
  const { stdout } = await cliAlone(context, "opencode", {});
  expect(Number(/"cost":([\d.]+)/.exec(stdout)?.[1])).toBeGreaterThan(0);
});
