import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { hub } from "./rig/hub.ts";

const CACHED = { with: { cache: "true" } };
const failing = (...tasks: string[]) => `case "$BENCHGATE_TASK" in ${tasks.join("|")}) echo wrong; exit;; esac`;

test("drift opens one issue, which is kept current, outlasts an outage or a collapse and closes on recovery", async () => {
  const github = await hub({ tasks: ["a", "b", "c", "d", "e", "f"], suite: { run: { sandbox: "off", retries: 0 } } });
  const night = () => github.run(github.branchEvent("schedule"), CACHED);
  const { issues } = github.api;
  await night();
  expect(issues).toEqual([]);

  github.setWorld(failing("b"));
  await night();
  expect(issues).toMatchObject([
    { state: "open", title: "Agent drift: sdk on main", body: expect.stringContaining("`b`") },
  ]);
  const first = issues[0].body;
  github.setWorld(failing("b", "e"));
  await night();
  expect(issues).toHaveLength(1);
  expect(issues[0].body).not.toBe(first);
  expect(issues[0].body).toMatch(/\be\b.*(broke|fell|fallen)|(broke|fell|fallen).*\be\b/);

  github.setWorld("exit 75");
  await night();
  expect(issues[0].state).toBe("open");
  github.setWorld();
  github.remote.commit("main", { broken: "a\nb\nc\nd\ne\nf\n" });
  expect((await night()).summary).toContain("the baseline was not updated");
  expect(issues[0].state).toBe("open");
  github.remote.commit("main", { broken: "" });
  expect((await night()).exitCode).toBe(0);
  expect(issues).toMatchObject([{ state: "closed", state_reason: "completed" }]);
});

test("a break that a merge caused fails the record but is not drift, and can be accepted by hand", async () => {
  const github = await hub();
  await github.run(github.branchEvent());
  github.remote.commit("main", { broken: "count\n" });
  const broken = await github.run(github.branchEvent("schedule"));
  const accepted = await github.run(github.branchEvent("workflow_dispatch"), { with: { accept: "count" } });

  expect([broken.exitCode, accepted.exitCode]).toEqual([1, 0]);
  expect(github.api.issues).toEqual([]);
});

test("a protected store branch gives the cure, and the re-run stores the same trials without paying again", async () => {
  const github = await hub();
  const hook = join(github.remote.dir, ".git/hooks/pre-receive");
  writeFileSync(hook, '#!/bin/sh\necho "error: GH006: Protected branch update failed"; exit 1\n', { mode: 0o755 });
  const job = github.branchEvent();
  const refused = await github.run(job, CACHED);
  expect(refused.exitCode).toBe(3);
  expect(refused.errors).toMatch(/benchgate-data.*contents: write/);

  const paid = github.trials();
  writeFileSync(hook, "#!/bin/sh\n");
  const stored = await github.run(job, { ...CACHED, attempt: 2 });
  await github.run(job, { ...CACHED, attempt: 3 });
  expect([stored.exitCode, stored.outputs["pass-rate"], github.trials()]).toEqual([0, "1", paid]);
  expect(github.remote.storedRuns()).toHaveLength(1);
});

test("mode: history draws the site from the store", async () => {
  const github = await hub();
  await github.run(github.branchEvent());
  const run = await github.run(github.branchEvent(), { with: { mode: "history" } });

  expect(run.exitCode).toBe(0);
  expect(run.out("index.html")).toContain("count");
});
