import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { split } from "shlex";
import { expect, onTestFinished, test, vi } from "vitest";
import { projectFiles, serveModel, skillFile } from "../../../bench/lifetime/project.ts";
import { hashFiles } from "../../../src/git/snapshot.ts";
import { benchgate } from "../../support/cli.ts";
import { type Files, folder } from "../../support/folders.ts";
import { product, suite, task } from "../../support/product.ts";

const GUIDE = "docs/gu idé.md";
const guide = (...lines: string[]) => ({ [GUIDE]: `${lines.join("\r\n\r\n")}\r\n` });
/** Scripted: it goes wrong where the guide says to guess. */
const READER = `if grep -q guess "$BENCHGATE_SOURCE/${GUIDE}"; then echo "no idea"; else echo ok; fi\n`;
const HARMFUL = guide("Hello!", "Just guess.", "Bye!");

function project(keys: Parameters<typeof suite>[0] = {}, files: Files = {}) {
  const repo = product({
    "agent.sh": READER,
    ...guide("Hello", "Look it up.", "Bye"),
    "evals/suite.yaml": suite({ tasks: [task("b")], ...keys }),
    ...files,
  });
  const bisect = (...flags: string[]) => repo.run("bisect", "evals", "--base", "main", "--task", "b", ...flags);
  const json = async (...flags: string[]) => {
    const { exitCode, stdout, stderr } = await bisect("--json", ...flags);
    return { exitCode, ...JSON.parse(stdout || JSON.stringify({ stderr })) };
  };
  return { ...repo, bisect, json };
}

test("the gate's command names the bad hunk of uncommitted work, as safe text, and leaves the repository alone", async () => {
  const repo = project();
  const env = { SHOP_TOKEN: "hunter2-hunter2" };
  repo.write({ ...guide("Hello!", "Just guess \u001B[2J\u0007hunter2-hunter2.", "Bye!"), "new.txt": "untracked\n" });
  const gate = await benchgate(repo.dir, ["gate", "evals", "--base", "main", "--task", "*"], env);
  const command = /Find the cause: `(.+)`/.exec(repo.summary())![1];
  expect(command).toBe(`benchgate bisect evals --base ${repo.first.slice(0, 10)} --task b`);
  expect(gate.stdout).toContain(command);

  const state = () => [hashFiles(repo.dir), hashFiles(join(repo.dir, ".git")), repo.summary()];
  const [before, TMPDIR] = [state(), folder()];
  const { exitCode, stdout } = await benchgate(repo.dir, split(command).slice(1), { ...env, TMPDIR });
  expect(stdout).toMatch(/^✘ b regressed because of docs\/gu idé\.md:3 \(>?9\d% sure\)/);
  expect(stdout).toContain("│ - Look it up.\n  │ + Just guess ␇[redacted].");
  expect(stdout).toMatch(/the base with only this hunk +0\/\d+\nthe change without this hunk +(\d+)\/\1/);
  expect([exitCode, state(), readdirSync(TMPDIR)]).toEqual([0, before, []]);

  const report = await repo.run("report", ".benchgate/bisect");
  expect(report.stdout).toMatch(/^● \S+ b regressed because of docs\/gu idé\.md:3 /);
  expect(report.stdout).toMatch(/^only docs\/gu idé\.md:3 +0\/\d/m);
  expect(report.stdout).toMatch(/^all but docs\/gu idé\.md:3 +(\d+)\/\1/m);
  const shared = await repo.run("report", ".benchgate/bisect", "--public");
  expect(shared.stdout).toMatch(/trials of a bisection.*part of the change/s);
  expect(shared.stdout).not.toContain("idé");
});

test("it finds a setting and a hunk that are only bad together, past a part that does not build alone", async () => {
  const keys = (MODE: string) => ({
    tasks: [task("b")],
    treatment: { env: { MODE }, build: `! grep -q 'Bye!' "${GUIDE}" || test -f bye.txt` },
  });
  const repo = project(keys("careful"), { "agent.sh": `[ $MODE = careful ] && echo ok && exit\n${READER}` });
  repo.git("switch", "-qc", "change");
  repo.commit({ ...guide("Hello", "Just guess.", "Bye!"), "bye.txt": "", "evals/suite.yaml": suite(keys("quick")) });
  const found = await repo.json("--head", "change");
  expect(found).toMatchObject({ exitCode: 0, result: "both" });
  expect(found.cause).toMatchObject([
    { file: GUIDE, line: 3 },
    { file: "evals/suite.yaml", diff: "- env.MODE: careful\n+ env.MODE: quick" },
  ]);
  expect(found.versions).toContainEqual(expect.objectContaining({ state: "broken" }));
});

test.for([false, true])("a task that only lost a check is bisected by it (holdout: %s)", async (holdout) => {
  const rubric = [
    { name: "never met", answer: { contains: "perfect" } },
    { name: "private check", answer: { lacks: "no idea" }, critical: true },
  ];
  const repo = project({ tasks: [task("b", { rubric, holdout })] });
  repo.write(guide("Hello", "Just guess.", "Bye!"));
  const found = await repo.json();
  expect(found).toMatchObject({ cause: [{ line: 3 }], check: holdout ? null : "private check" });
  expect(JSON.stringify(found).includes("private check")).toBe(!holdout);
});

test("a change that does no harm has no cause", async () => {
  const repo = project();
  repo.write(guide("Hello!", "Look it up.", "Bye!"));
  expect(await repo.json()).toMatchObject({ exitCode: 0, result: "none", cause: [], suspects: [] });
});

test("it stops at the suite's budget, and --resume pays for no trial twice", async () => {
  const repo = project({ gate: { budget: { trials: 3 } } });
  repo.write(HARMFUL);
  expect(await repo.json()).toMatchObject({ exitCode: 2, result: "open", stop: "trials", spent: { trials: 3 } });
  const first = repo.trials(".benchgate/bisect");
  const found = await repo.json("--resume", "--max-trials", "50");
  expect(found).toMatchObject({ exitCode: 0, cause: [{ line: 3 }] });
  expect(repo.trials(".benchgate/bisect").slice(0, 3)).toEqual(first);
  expect(found.versions.reduce((all: number, { trials }: never) => all + trials, 0)).toBe(found.spent.trials);
});

test("a provider's errors are not evidence", async () => {
  const repo = project({}, { "agent.sh": "echo overloaded >&2; exit 75\n" });
  repo.write(HARMFUL);
  const { exitCode, stdout } = await repo.bisect();
  expect([exitCode, stdout]).toEqual([2, expect.stringMatching(/No cause was proven.*errors.*overloaded/s)]);
});

test("Ctrl-C ends it and leaves no temporary folder", async () => {
  const [TMPDIR, started] = [folder(), join(folder(), "started")];
  const repo = project({}, { "agent.sh": `touch "${started}"; sleep 100\n` });
  repo.write(HARMFUL);
  const running = benchgate(repo.dir, ["bisect", "evals", "--base", "main", "--task", "b"], { TMPDIR });
  await vi.waitUntil(() => existsSync(started), 60_000);
  running.kill("SIGINT");
  expect([(await running).exitCode, readdirSync(TMPDIR)]).toEqual([2, []]);
});

test.for([
  [["--task", "bb"], HARMFUL, 'no task "bb". Did you mean "b"?'],
  [[], {}, "There is nothing to bisect"],
  [["--max-trials", "501"], HARMFUL, "at most 500"],
] as const)("bad input exits 3: %j", async ([flags, files, message]) => {
  const repo = project();
  repo.write(files);
  expect(await repo.bisect(...flags)).toMatchObject({ exitCode: 3, stderr: expect.stringContaining(message) });
});

test("replay spares the live trials of what the model cannot see", async () => {
  const model = await serveModel([1], () => 0.5);
  onTestFinished(() => model.close());
  const files = projectFiles(model.url, true);
  const agent = { command: 'sh "$BENCHGATE_SOURCE/agent.sh"', provider: "openai", baseUrl: model.url };
  const tasks = [task("t0", { rubric: [{ answer: { contains: "Solved" } }] })];
  // The agent drops the reply where the skill is of edition 1, which the model sees too.
  const script = `${files["agent.sh"].trimEnd()} | { grep -q 'edition 1' s0/SKILL.md && cat >/dev/null || cat; }\n`;
  const repo = project(
    { treatment: { agent }, tasks },
    { ...skillFile(0, 0, 0), ...skillFile(1, 0, 0), "agent.sh": script },
  );
  const env = { OPENAI_API_KEY: "dummy-key", XDG_CACHE_HOME: folder() };
  const bisect = async () =>
    JSON.parse(
      (await benchgate(repo.dir, ["bisect", "evals", "--base", "main", "--task", "t0", "--json"], env)).stdout,
    );
  await benchgate(repo.dir, ["record", "evals", "--ref", "main"], env);
  const recorded = model.asked();

  repo.write(skillFile(1, 0, 1));
  expect(await bisect()).toMatchObject({ result: "none", spent: { trials: 0 } });
  repo.write(skillFile(0, 0, 1));
  const found = await bisect();
  expect(found.cause).toMatchObject([{ file: "skills/s0/SKILL.md", line: 5 }]);
  expect(found.versions).toContainEqual(expect.objectContaining({ hunks: [1], state: "unseen", trials: 0 }));
  expect(model.asked() - recorded).toBe(found.spent.trials);
});
