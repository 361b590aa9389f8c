import { describe, expect, test } from "vitest";
import { CURRENT_MCP_SERVER, cliAlone, needAgent, withModel } from "../support/agent-clis.ts";
import { RUN, oneTask } from "../support/agent-suites.ts";
import { folder } from "../support/folders.ts";

const SKILL = "---\nname: tidy\ndescription: Tidies\n---\nSort the rows.\n";
const mcp = { docs: { command: "node", args: ["${BENCHGATE_SOURCE}/server.mjs"] } };
const files = { "server.mjs": CURRENT_MCP_SERVER, "skills/tidy/SKILL.md": SKILL };
const plays = [{ moves: [{ mcp: "docs.search_docs", input: { query: "rows" } }, { say: "Done." }] }];

describe("with a scripted model, the real", () => {
  test.for([
    ["claude-code", "/tidy the table"],
    ["codex", "Use $tidy on the table."],
  ] as const)(
    "%s uses the skill in %j, and a server with only the current protocol",
    async ([use, prompt], context) => {
      const tasks = [
        { id: "named", prompt, rubric: [{ skill: "tidy" }, { tool: { called: "docs.search_docs" } }] },
        { id: "unnamed", prompt: "Look at src/tidy.", rubric: [{ skill: { never: "tidy" } }] },
      ];
      const repo = oneTask({
        treatment: { agent: needAgent(context, use), skills: ["skills/tidy"], mcp },
        files,
        tasks,
      });
      const { stderr, asked } = await withModel(repo.dir, plays, RUN);
      expect(repo.trials(), stderr).toMatchObject(Array(2).fill({ outcome: "pass", friction: 0 }));
      expect(asked.filter(({ body }) => body.includes("Sort the rows."))).toHaveLength(2);
      expect(asked.at(-1)?.body).toContain("Page on rows");
    },
  );

  test.for(["gemini", "opencode"] as const)(
    "%s cannot use a server with only the current protocol, and the probe says so",
    async (use, context) => {
      const docs = { command: "node", args: [`${folder(files)}/server.mjs`], env: {} };
      expect((await cliAlone(context, use, { mcp: { docs }, plays })).stdout).toContain("I have no docs.search_docs");

      const repo = oneTask({ treatment: { agent: needAgent(context, use), mcp }, files });
      const { exitCode, stderr } = await withModel(repo.dir, plays, RUN);
      expect(exitCode).toBe(3);
      expect(stderr).toContain("`docs` speaks only a newer protocol than this agent");
    },
  );
});
