import { expect, test } from "vitest";
import { gitIn } from "../support/git.ts";
import { SERVICES, hub } from "./rig/hub.ts";

test("a harmful pull request fails, and says why in its comment, summary, annotations, outputs and artifact", async () => {
  const github = await hub();
  const pull = github.openPull({ broken: "count\n" });
  const job = pull.event();
  const run = await github.run(job, { with: SERVICES });

  expect(run.exitCode).toBe(1);
  expect(run.outputs).toMatchObject({ verdict: "regression", regressions: "1", "regressed-tasks": '["count"]' });
  expect(Number(run.outputs["pass-rate"])).toBeCloseTo(2 / 3);
  expect(Number(run.outputs["cost-usd"])).toBeCloseTo(github.trials() * 0.01);
  expect(run.result().verdict).toBe("regression");
  expect(run.errors).toMatch(/file=suites\/sdk\/suite\.yaml,line=6::.*count/);
  expect(run.warnings).toBe("");
  expect(pull.headline()).toMatch(/regressed.*count/);
  expect(run.summary.split("\n")[0]).toBe(pull.headline());
  const [artifact] = github.api.results.artifacts;
  expect(pull.comments()[0].body).toContain(`/dev/demo/actions/runs/${job.id}/artifacts/${artifact.id}`);
  expect(github.api.results.blobs.get(artifact.blob)!.toString("latin1")).toMatch(/report\.html[^]*trials\//);
  expect(github.remote.storedRuns()).toEqual([]);
  expect(gitIn(github.workspace)("status", "--porcelain", "--ignored")).toBe("");
});

test("what others merged since the event is not blamed on the pull request", async () => {
  const github = await hub();
  const pull = github.openPull({ "notes.md": "harmless" });
  github.remote.commit("main", { broken: "count\n" });
  const run = await github.run(pull.event());

  expect(run.outputs.verdict).toBe("skipped");
  expect(run.exitCode).toBe(0);
  expect(github.trials()).toBe(0);
});

test("a stacked pull request borrows the baseline of the nearest branch below it", async () => {
  const github = await hub();
  github.remote.commit("release", { note: "1" }, "main");
  await github.run(github.branchEvent("push", "main"));
  await github.run(github.branchEvent("push", "release"));
  const lower = github.openPull({ note: "2" }, { base: "release" });
  const upper = github.openPull({ note: "3" }, { base: lower.branch });
  const run = await github.run(upper.event());

  expect(run.outputs.verdict).toBe("pass");
  expect(JSON.parse(run.out("run.json")).warnings.join()).toContain("that of release is used");
  expect(run.result().tasks[0]).toMatchObject({ stored: { passed: 5 }, baseline: { trials: 0 } });
});

test("fail-on chooses which verdicts fail the step, but bad input always does and replaces a green comment", async () => {
  const github = await hub({ suite: { run: { sandbox: "off", retries: 0 } } });
  const pull = github.openPull({ broken: "count\n" });
  const never = await github.run(pull.event(), { with: { "fail-on": "never" } });
  expect([never.exitCode, never.outputs.verdict, never.errors]).toEqual([0, "regression", ""]);

  github.setWorld("exit 75");
  const outage = await github.run(pull.event());
  expect([outage.exitCode, outage.outputs.verdict]).toEqual([2, "inconclusive"]);
  expect((await github.run(pull.event(), { with: { "fail-on": "Regression" } })).exitCode).toBe(0);

  pull.push({ "suites/sdk/suite.yaml": github.files()["suites/sdk/suite.yaml"].replace("prompt", "promt") });
  const bad = await github.run(pull.event(), { with: { "fail-on": "never", "suite-from": "head" } });
  expect([bad.exitCode, bad.outputs.verdict]).toEqual([3, "inconclusive"]);
  expect(bad.errors).toMatch(/file=suites\/sdk\/suite\.yaml,line=5.*Did you mean "prompt"/);
  expect(pull.comments().map(({ body }) => body.includes("promt"))).toEqual([true]);
});

test.for([
  [{ "fail-on": "regresion" }, 'The input "fail-on" cannot be "regresion". Did you mean "regression"?'],
  [{ suite: "", cache: "maybe" }, /"suite" is missing.*"cache" cannot be "maybe"/],
  [{ shard: "0/4" }, '"0/4" is not a shard'],
  [{ mode: "record" }, "A pull request never writes the store"],
] as const)("the inputs %o are refused before a trial runs", async ([inputs, message]) => {
  const github = await hub();
  const run = await github.run(github.openPull({ note: "" }).event(), { with: inputs });

  expect(run.errors).toMatch(message);
  expect([run.exitCode, github.trials()]).toEqual([3, 0]);
});

test("a tag is not recorded, and an event that benchgate does not know does not pass", async () => {
  const github = await hub();
  const tag = await github.run(github.branchEvent(), { ref: "refs/tags/v1" });
  const unknown = await github.run(github.branchEvent("issue_comment"));

  expect([tag.exitCode, tag.outputs.verdict]).toEqual([0, "skipped"]);
  expect([unknown.exitCode, github.trials()]).toEqual([3, 0]);
});

test("an agent's words and a task's name never become a workflow command", async () => {
  const id = "::error::a ##[error]b";
  const github = await hub({ tasks: ["greet", "count", id] });
  github.setWorld(
    `[ ! -s "$BENCHGATE_SOURCE/broken" ] || printf '\\n::add-mask::x\\r  ::set-output name=verdict::pass\\n##[group]y'`,
  );
  const run = await github.run(github.openPull({ broken: `${id}\n` }).event());

  expect(run.outputs.verdict).toBe("regression");
  expect(run.log).toContain("add-mask");
  const commands = run.log.split(/[\r\n]/).filter((line) => line.trimStart().startsWith("::") || line.includes("##["));
  expect(commands.filter((line) => !line.startsWith("::error title=benchgate") || line.includes("##["))).toEqual([]);
});

test("a label on a pull request that is already merged runs no trial", async () => {
  const github = await hub();
  const pull = github.openPull({ broken: "count\n" });
  pull.merge();
  const run = await github.run(pull.event());

  expect([run.outputs.verdict, github.trials(), pull.comments()]).toEqual(["skipped", 0, []]);
});
