import { join } from "node:path";
import { type TestContext, expect, test } from "vitest";
import { folder } from "../support/folders.ts";
import { inNamespace, needNamespace } from "../support/namespace.ts";
import { needProgram } from "../support/needs.ts";

const SLOW = { timeout: 600_000 };
const firstLine = ({ comments }) => comments[0].body.split("\n")[0];

async function play(context: TestContext, script: string, ...args: string[]) {
  needProgram(context, "act");
  needNamespace(context);
  const command = [process.execPath, join(import.meta.dirname, "scenarios", script), ...args];
  const { exitCode, stdout, stderr } = await inNamespace(command, { cwd: folder() });
  expect(exitCode, stderr).toBe(0);
  context.onTestFailed(() => console.error(stderr));
  return JSON.parse(stdout);
}

test(
  "under act, the one-step workflow records a push, fails a harmful change and turns its comment green",
  SLOW,
  async (context) => {
    const { pushed, harmful, fixed, stored, problems } = await play(context, "stand-in.ts", "harm-and-fix");

    expect(pushed).toMatchObject({ passed: true, stored: 1 });
    expect(harmful).toMatchObject({ passed: false, verdict: "regression" });
    expect(firstLine(harmful)).toMatch(/❌.*count/);
    expect(fixed).toMatchObject({ passed: true, verdict: "pass", comments: [{ id: harmful.comments[0].id }] });
    expect(firstLine(fixed)).toMatch(/✅/);
    expect([stored, problems]).toEqual([1, []]);
  },
);

test(
  "under act, a 1,000-task suite's comment posts after 250 others, and a second run updates it",
  SLOW,
  async (context) => {
    const { first, second, total, problems } = await play(context, "stand-in.ts", "large-suite");

    expect(first.comments).toHaveLength(1);
    expect(first.comments[0].body).toContain("1,000 tasks");
    expect(second.comments).toMatchObject([{ id: first.comments[0].id }]);
    expect(second.comments[0].body).not.toBe(first.comments[0].body);
    expect(second.log).toContain("Resuming from");
    expect([total, problems]).toEqual([251, []]);
  },
);

test(
  "with act and Gitea, a harmful change is blocked, labelled and merged, and becomes the baseline",
  SLOW,
  async (context) => {
    needProgram(context, "gitea");
    const { pushed, harmful, labelled, merged, later } = await play(context, "gitea.ts");

    expect(pushed).toMatchObject({ passed: true, stored: 1 });
    expect(harmful).toMatchObject({ passed: false, verdict: "regression", stored: 1 });
    expect(labelled).toMatchObject({ passed: true, comments: [{ id: harmful.comments[0].id }] });
    expect(firstLine(labelled)).toMatch(/accepted by `dev`/);
    expect(labelled.log).toContain("Resuming from");
    expect(merged).toMatchObject({ passed: true, stored: 2 });
    expect(later).toMatchObject({ passed: true, verdict: "pass" });
    expect(later.comments[0].body).toMatch(/count.*unguarded|unguarded.*count/);
  },
);

test("under act, the docs' recipe for an approved fork gates the fork's change", SLOW, async (context) => {
  const approved = await play(context, "stand-in.ts", "approved-fork");

  expect(approved).toMatchObject({ passed: false, verdict: "regression", problems: [] });
  expect(firstLine(approved)).toMatch(/❌.*count/);
});
