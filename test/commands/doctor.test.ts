import { expect, test } from "vitest";
import type { SimulatedTask } from "../../bench/store/branch.ts";
import { ROOT, benchgate, repository } from "../support/cli.ts";
import { type Files, folder } from "../support/folders.ts";
import { recorded, storeOf } from "../support/store.ts";

const IDS = ["easy", "hopeless", "flaky", "costly", "old", "leaky", "fine", "held-1", "held-2"];
const skill = (name: string, body = "") => `---\nname: ${name}\ndescription: About ${name}.\n---\n${body}\n`;
const OFFERED = { skills: ["orders", "refunds"], mcpServers: ["acme"], tools: ["acme.search", "acme.export"] };

async function suiteWith(files: Files) {
  const agent = { command: "true" };
  const suite = {
    name: "sdk",
    library: { path: "library" },
    treatments: {
      plain: { agent },
      current: { agent, skills: ["skills/orders", "skills/refunds"], mcp: { acme: { command: "true" } } },
    },
    gate: { treatment: "current", control: "plain" },
    run: { sandbox: "off" },
    tasks: IDS.map((id) => ({
      id,
      prompt: `Find the code of ${id}.`,
      holdout: id.startsWith("held"),
      rubric: [{ answer: { equals: `code-${id}-77` } }],
    })),
  };
  const repo = repository({
    "suite.yaml": JSON.stringify(suite),
    "library/README.md": "An xcode-fine-778 is something else.",
    "skills/orders/SKILL.md": skill("orders"),
    "skills/refunds/SKILL.md": skill("refunds"),
    ...files,
  });
  await repo.run("run", ".", "--treatment", "plain", "--trials", "1");
  const { tasks } = JSON.parse(repo.read(".benchgate/out/run.json"));
  return { repo, fingerprints: new Map<string, string>(tasks.map(({ id, fingerprint }) => [id, fingerprint])) };
}

/** Sixty runs over four months, by a made-up agent. All tasks but the stale one were rewritten half-way. */
async function diagnosis(ill: boolean, files: Files = {}) {
  const { repo, fingerprints } = await suiteWith(files);
  const used = ill
    ? { skills: ["orders"], tools: { "acme.search": 1 } }
    : { skills: OFFERED.skills, tools: { "acme.search": 1, "acme.export": 1 } };
  const report = { ...used, steps: 2, costUsd: 0.1 };
  const ills = (run: number): Record<string, Partial<SimulatedTask>> => ({
    easy: { rate: 1, controlRate: 1 },
    hopeless: { rate: 0 },
    flaky: { rate: 0.5 },
    costly: { report: { ...report, costUsd: 2 } },
    old: { fingerprint: fingerprints.get("old")! },
    ...Object.fromEntries(["held-1", "held-2"].map((id) => [id, { rate: run < 45 ? 1 : 0 }])),
  });
  const branch = recorded([], 0, { hoursApart: 48 });
  for (let run = 0; run < 60; run++) {
    const tasks = IDS.map((id) => ({
      id,
      rate: 0.98,
      controlRate: 0.3,
      fingerprint: run < 30 ? "earlier" : fingerprints.get(id)!,
      report,
      ...(ill && ills(run)[id]),
    }));
    branch.record(tasks, { arm: OFFERED });
  }
  const store = storeOf(branch.runs);
  const [json, text] = await Promise.all(
    [["--json"], []].map((flags) => repo.run("doctor", ".", "--store", store, ...flags)),
  );
  return { ...JSON.parse(json!.stdout), text: text!.stdout, exitCode: text!.exitCode };
}

const listed = (findings: { kind: string; task?: string; subject?: string }[]) =>
  findings.map(({ kind, task, subject }) => [kind, task, subject].filter(Boolean).join(" "));

test("a suite seeded with one of each finding gets exactly those", async () => {
  const { findings, text } = await diagnosis(true, { "skills/orders/SKILL.md": skill("orders", "Say CODE-leaky-77.") });
  expect(listed(findings)).toEqual([
    "leaked-answer leaky skills/orders/SKILL.md",
    "overfitting",
    "never-passes hopeless",
    "flaky flaky",
    "too-easy easy",
    "costly costly",
    "stale old",
    "unused-skill refunds",
    "unused-tool acme.export",
  ]);
  expect(text).toContain("sdk: 9 findings in 9 tasks and 60 runs on main");
  expect(text).not.toMatch(/code-leaky/i);
});

test("a healthy suite gets none", async () => {
  expect(await diagnosis(false)).toMatchObject({ findings: [], notes: [], exitCode: 0 });
});

test("without history it still finds a solution in the library, and says what it could not check", async () => {
  const solved = "export const total = (orders) => orders.reduce(add, 0);\n";
  const task = { id: "sum", prompt: "Sum.", solution: "solution", rubric: [{ run: "true" }] };
  const suite = {
    name: "sdk",
    library: { path: "library" },
    treatments: { current: { agent: { command: "true" } } },
    tasks: [task],
  };
  const dir = folder({
    "suite.yaml": JSON.stringify(suite),
    "solution/total.js": solved,
    "library/backup/total.js.orig": solved.replaceAll(" ", "\t").replace("\n", "\r\n"),
  });
  const { findings, notes } = JSON.parse((await benchgate(dir, ["doctor", ".", "--json"])).stdout);
  expect(listed(findings)).toEqual(["leaked-answer sum backup/total.js.orig"]);
  expect(notes).toEqual([expect.stringContaining("No run is stored")]);
});

test("the bundled example leaks no answer", async () => {
  const { stdout } = await benchgate(folder(), ["doctor", `${ROOT}/suites/acme`, "--json"]);
  expect(JSON.parse(stdout).findings).toEqual([]);
});
