import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { marked } from "marked";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { workflowText } from "../../src/commands/init/workflow-template.ts";
import { ROOT } from "../support/cli.ts";
import { folder } from "../support/folders.ts";
import { needProgram } from "../support/needs.ts";
import { workflowsIn } from "./rig/docs.ts";
import { METADATA } from "./rig/runner.ts";

const read = (path: string) => readFileSync(join(ROOT, path), "utf8");

test("actionlint accepts this repository's workflow, which runs .ci/run", async (context) => {
  const workflows = globSync(".github/workflows/*.yml", { cwd: ROOT });
  const lint = await execa(needProgram(context, "actionlint"), workflows, { cwd: ROOT, reject: false });

  expect([lint.exitCode, lint.stdout]).toEqual([0, ""]);
  expect(read(".github/workflows/ci.yml")).toContain("run: .ci/run");
});

test("the workflows in the docs use only inputs and outputs that the Action has", async (context) => {
  const workflows = globSync(["README.md", "docs/**/*.md"], { cwd: ROOT }).flatMap(workflowsIn);
  // actionlint knows a local action's inputs, and nothing of a remote one's.
  const files = workflows.map((text, index) => [
    `.github/workflows/${index}.yml`,
    text.replace("OWNER/benchgate@v1", "./"),
  ]);
  const dir = folder({
    ...Object.fromEntries(files),
    ".git/HEAD": "",
    "action.yml": read("action.yml"),
    "dist/action.js": "",
  });
  const lint = await execa(needProgram(context, "actionlint"), [], { cwd: dir, reject: false, all: true });

  expect(workflows.length).toBeGreaterThan(5);
  expect([lint.exitCode, lint.all]).toEqual([0, ""]);
});

test("a workflow that labels start cancels a run only for a new push", () => {
  const written = workflowText({ name: "sdk", suite: "suites/sdk", branch: "main", action: "./", secrets: [] });
  const all = [written, ...globSync("docs/**/*.md", { cwd: ROOT }).flatMap(workflowsIn)];
  const cancels = all
    .filter((text) => text.includes("labeled"))
    .map((text) => parse(text).concurrency["cancel-in-progress"]);

  expect(cancels.length).toBeGreaterThan(3);
  expect(new Set(cancels)).toEqual(new Set(["${{ github.event.action == 'synchronize' }}"]));
});

test("the docs' tables of inputs and outputs say what action.yml says", () => {
  const tables = marked.lexer(read("docs/github.md")).filter((token) => token.type === "table");
  const rows = (first: string) =>
    tables.find(({ header }: any) => header[0].text === first)!.rows.map((row) => row.map(({ text }) => text));
  const fallback = (input) => (input.required ? "required" : input.default ? `\`${input.default}\`` : "");

  expect(rows("Input")).toEqual(
    Object.entries<any>(METADATA.inputs).map(([name, input]) => [`\`${name}\``, fallback(input), input.description]),
  );
  expect(rows("Output")).toEqual(
    Object.entries<any>(METADATA.outputs).map(([name, output]) => [`\`${name}\``, output.description]),
  );
});
