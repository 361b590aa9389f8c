import { cpSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { needAgent, withModel } from "../support/agent-clis.ts";
import { ROOT, repository } from "../support/cli.ts";
import { type Move, type Play } from "../support/model/script.ts";

/** An example as it ships, but for the edits that point it at the scripted model. */
function example(name: string, edits: Record<string, string>) {
  const repo = repository({});
  const suite = `suites/${name}/suite.yaml`;
  cpSync(join(ROOT, "suites", name), join(repo.dir, "suites", name), { recursive: true });
  repo.commit({
    [suite]: Object.entries(edits).reduce((text, [from, to]) => text.replace(from, to), repo.read(suite)),
  });
  return repo;
}

const CLAUDE = "{ use: claude-code, model: claude-sonnet-5-5 }";

describe("the example suites, with a scripted model", () => {
  test("skill: shows the plain agent and the skill side by side", { timeout: 300_000 }, async (context) => {
    const repo = example("skill", { [CLAUDE]: JSON.stringify(needAgent(context, "claude-code")) });
    const note = (ticket: string, kind: string, content: string): Play => ({
      when: [`icket ${ticket}`, "next release of Ledger"],
      moves: [{ skill: "changelog" }, { write: `changes/${ticket}.${kind}.md`, content }, { say: "Noted." }],
    });
    const plays: Play[] = [
      note("412", "fixed", "CSV exports keep their last row."),
      note("430", "added", "Export takes --since."),
      note("455", "breaking", "--xml is gone.\nUpgrade: use --format xml."),
      { moves: [{ bash: "echo '- A change.' >> CHANGELOG.md" }, { say: "Noted." }] },
    ];
    const { exitCode, stdout, stderr } = await withModel(repo.dir, plays, ["run", "suites/skill", "--trials", "1"]);
    expect(exitCode, stderr).toBe(0);
    expect(repo.result().arms).toMatchObject({ plain: { passRate: 0 }, "with-skill": { passRate: 1 } });
    expect(stdout).toMatch(/with-skill.*\+100 points.*interval/);
  });

  test("mcp: passes an agent that uses the server well", async (context) => {
    const repo = example("mcp", { [CLAUDE]: JSON.stringify(needAgent(context, "claude-code")) });
    const find = (name: string): Move => ({ mcp: "stock.find_items", input: { name } });
    const reserve: Move = { mcp: "stock.reserve", input: { sku: "CH-204", quantity: 2 } };
    const plays: Play[] = [
      { when: ["How many desk lamps"], moves: [find("desk lamps"), { say: "We have 17." }] },
      { when: ["Reserve 2 office"], moves: [find("office chair"), reserve, { say: "It is R-1001." }] },
      { moves: [find("standing desk"), { say: "None left." }] },
    ];
    const { exitCode, stderr, asked } = await withModel(repo.dir, plays, ["run", "suites/mcp", "--trials", "1"]);
    expect(exitCode, stderr).toBe(0);
    expect(repo.trials().map(({ outcome, friction }) => [outcome, friction])).toEqual(Array(3).fill(["pass", 0]));
    expect(asked.some(({ body }) => body.includes("R-1001"))).toBe(true);
  });
});
