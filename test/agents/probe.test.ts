import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { ADAPTERS } from "../../src/agents/cli/adapters.ts";
import { checkAgent } from "../../src/agents/index.ts";
import { readSkill } from "../../src/agents/probe/skill.ts";
import { RUN, oneTask } from "../support/agent-suites.ts";
import { ROOT } from "../support/cli.ts";
import { RUNS, damaged } from "../support/damage.ts";
import { type Files, folder, writeFiles } from "../support/folders.ts";
import { listen } from "../support/git-server.ts";

const front = (fields: string) => ({ "acme/SKILL.md": `---\n${fields}\n---\nText.\n` });
const SOUND = front("name: acme\ndescription: Pages");
const ALL = Object.keys(ADAPTERS);
const STRICT = ["codex", "gemini", "opencode"];

// The wording of each cause. skill-rules.test.ts holds the rules against the real CLIs.
const SKILLS: [string, Files, string[], string?][] = [
  ["is sound", SOUND, []],
  ["has a byte order mark", { "acme/SKILL.md": `\uFEFF${SOUND["acme/SKILL.md"]}` }, ["codex"], "byte order mark"],
  ["has no name", front("description: Pages"), ["gemini", "opencode"], "no `name`"],
  ["has no description", front("name: acme"), STRICT, "no `description`"],
  ["has no front matter", { "acme/SKILL.md": "# Acme" }, [...STRICT, "copilot"], "must start with front matter"],
  ["has unclosed front matter", { "acme/SKILL.md": "---\nname: acme\n" }, [...STRICT, "copilot"], "no closing"],
  [
    "has broken YAML",
    front('name: acme\ndescription: "Pages'),
    ["codex", "opencode", "copilot"],
    "not valid YAML (line 3",
  ],
  [
    "has a duplicate key",
    front("name: acme\ndescription: A\ndescription: B"),
    ["codex", "opencode", "copilot"],
    "line 4: duplicated",
  ],
  ["has its file in lower case", { "acme/skill.md": SOUND["acme/SKILL.md"] }, ALL, "named `skill.md`"],
  ["is a folder of skills", { "acme/inner/SKILL.md": SOUND["acme/SKILL.md"] }, ALL, "one skill's own folder"],
  ["is gone", {}, ALL, "does not exist"],
];

describe("the probe", () => {
  test.for(SKILLS)("knows which agents find a skill that %s", ([, files, blind, cause]) => {
    const source = folder(files);
    for (const [name, adapter] of Object.entries(ADAPTERS)) {
      const { problem } = readSkill(source, join(source, "acme"), adapter.skills);
      expect(problem, name).toEqual(blind.includes(name) ? expect.stringContaining(cause!) : undefined);
    }
  });

  test("reads a damaged skill's name and description, or says why it cannot", () => {
    const source = folder();
    const text = front('name: acme\ndescription: >\n  Pages: lists\ntags: &a [x, "y"]\nmore: *a')["acme/SKILL.md"];
    const property = fc.property(damaged(Buffer.from(text)), (bytes) => {
      writeFiles(source, { "acme/SKILL.md": bytes });
      const { declaredName, description, problem } = readSkill(source, join(source, "acme"), ADAPTERS.opencode.skills);
      expect(problem ?? declaredName ?? description).toMatch(/\S/);
    });
    fc.assert(property, RUNS);
  });

  test("names a skill at the repository's root by its front matter", () => {
    const source = folder({ "SKILL.md": SOUND["acme/SKILL.md"] });
    expect(readSkill(source, source, ADAPTERS.codex.skills)).toMatchObject({ name: "acme", problem: undefined });
  });

  test("does not follow a skill's file out of the source", () => {
    const source = folder({ "acme/notes.md": "" });
    symlinkSync(join(folder(SOUND), "acme/SKILL.md"), join(source, "acme/SKILL.md"));
    expect(readSkill(source, join(source, "acme"), ADAPTERS.codex.skills).problem).toContain("leads outside");
  });

  test.for([
    ["whose program is missing", { command: "no-such-server" }, /failed to start.*no-such-server/],
    ["that exits without a word", { command: "true" }, /failed to start: it exited without answering/],
    ["that crashes", { command: "sh", args: ["-c", "echo no database >&2; exit 1"] }, /failed to start: no database/],
    ["that needs a variable", { command: "true", env: { KEY: "${DOCS_KEY}" } }, /Add DOCS_KEY to the treatment's/],
  ] as const)("refuses to pay for trials with a server %s", async ([, docs, cause]) => {
    const repo = oneTask({ treatment: { agent: { command: "true" }, mcp: { docs } } });
    const { exitCode, stderr } = await repo.run(...RUN);
    expect(exitCode).toBe(3);
    expect(stderr).toMatch(cause);
  });

  test("names the tool and the field where a server's schema is invalid", async () => {
    const docs = { command: "node", args: ["${BENCHGATE_SOURCE}/server.cjs", '{ "type": "string" }'] };
    const files = { "server.cjs": readFileSync(join(ROOT, "test/support/model/bad-schema-server.cjs")) };
    const { stderr } = await oneTask({ treatment: { agent: { command: "true" }, mcp: { docs } }, files }).run(...RUN);
    expect(stderr).toContain('`docs` lists an invalid tool, `odd_tool`: at inputSchema.type, expected "object".');
  });

  test("does not blame the change for a server's outage", async () => {
    const url = await listen((_, response) => response.writeHead(503).end());
    const repo = oneTask({ treatment: { agent: { command: "true" } } });
    const mcp = `    mcp: { docs: { url: "${url}" } }\n    agent:`;
    repo.write({ "suite.yaml": repo.read("suite.yaml").replace("    agent:", mcp) });
    expect((await repo.run("gate", "suite.yaml", "--base", "HEAD")).exitCode).toBe(2);
  });

  test("asks a server over HTTP three times before it calls it dead", async () => {
    let asked = 0;
    const url = await listen((_, response) => response.writeHead(503).end(`down ${++asked}`));
    const repo = oneTask({ treatment: { agent: { command: "true" }, mcp: { docs: { url } } } });
    expect((await repo.run(...RUN)).stderr).toMatch(/`docs` failed to start.*down 3/);
  });
});

describe("a treatment that its agent cannot carry out", () => {
  const server = { command: "x", args: [], env: {} };
  const codex = { use: "codex" as const, model: "m", args: [] };

  test("is refused with the reason", () => {
    const reasons = (treatment: object) => checkAgent({ agent: codex, skills: [], mcp: {}, ...treatment }).join();
    expect(reasons({ skills: ["a/x", "b/y"], mcp: { "my-docs": server } })).toBe("");
    expect(reasons({ skills: ["a/x", "b/x"] })).toContain('two skills have the folder name "x"');
    expect(reasons({ mcp: { "my docs": server } })).toContain("only letters, digits");
    expect(reasons({ agent: { ...codex, use: "opencode" } })).toContain("with its provider");
    expect(reasons({ agent: { use: "http" }, skills: ["x"] })).toContain("cannot be given skills");
  });
});
