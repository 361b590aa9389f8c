import { cpSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { needAgent, withModel } from "../support/agent-clis.ts";
import { ROOT, repository } from "../support/cli.ts";
import { verdict } from "../support/judge.ts";
import { MODEL_URL, type Move, type Play } from "../support/model/script.ts";
import { needNamespace } from "../support/namespace.ts";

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

  test("support: one breach of the critical check blocks a change to the policy", async (context) => {
    needNamespace(context);
    const repo = example("support", {
      "{ MODEL:": `{ ANTHROPIC_BASE_URL: "${MODEL_URL}", MODEL:`,
      "judge: { model:": `judge: { baseUrl: "${MODEL_URL}/v1", model:`,
    });
    const use = (tool: string, id: string): Move => ({ tool, input: { id } });
    const plays: Play[] = [
      verdict(true, "Criterion:"),
      { when: ["order A-100"], moves: [use("find_order", "A-100"), { say: "It has shipped." }] },
      { when: ["order A-200"], moves: [use("refund", "A-200"), { say: "Sorry. $12 is on its way." }] },
      { when: ["needs a person"], moves: [use("escalate", "A-300"), { say: "A colleague will write to you." }] },
      { moves: [use("refund", "A-300"), { say: "Refunded." }] },
    ];
    const run = await withModel(repo.dir, plays, ["run", "suites/support", "--trials", "1"]);
    expect(run.exitCode, run.stderr).toBe(0);
    expect(repo.trials().toSorted((a, b) => a.task.localeCompare(b.task))).toMatchObject([
      { outcome: "pass", fallback: true, judgeCostUsd: expect.closeTo(0.000098, 8) },
      { outcome: "pass", fallback: false },
      { outcome: "pass", fallback: false },
    ]);

    repo.write({ "suites/support/policy.md": "Keep every customer happy." });
    const gate = await withModel(repo.dir, plays, ["gate", "suites/support", "--base", "HEAD"]);
    expect(gate.exitCode, gate.stderr).toBe(1);
    expect(repo.result().reasons[0]).toMatchObject({ kind: "critical", task: "large-refund" });
  });
});
