import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test, vi } from "vitest";
import { folder } from "../support/folders.ts";
import { hub } from "./rig/hub.ts";

const CACHED = { with: { cache: "true", concurrency: "1" } };

/** A gate that has finished five trials, and whose sixth hangs. */
async function stuckGate() {
  const github = await hub();
  const dir = folder();
  github.setWorld(
    `echo >> ${dir}/count; [ $(wc -l < ${dir}/count) != 6 ] || { echo $$ > ${dir}/pid; exec sleep 600; }`,
  );
  const pull = github.openPull({ note: "" });
  const job = pull.event();
  const running = github.run(job, CACHED);
  await vi.waitFor(() => expect(readFileSync(join(dir, "pid"), "utf8")).toMatch(/\n/), { timeout: 100_000 });
  return { github, pull, job, running, agent: Number(readFileSync(join(dir, "pid"), "utf8")) };
}

test("a re-run, a label and a push that leaves the fingerprints alone run no trial again", async () => {
  const setups = join(folder(), "setups");
  const github = await hub({
    suite: { library: { path: "app", setup: `echo >> ${setups}` } },
    files: { "suites/sdk/app/index.js": "" },
  });
  const pull = github.openPull({ broken: "count\n" });
  const job = pull.event();
  await github.run(job, CACHED);
  const [paid, entries] = [github.trials(), github.api.results.caches.length];
  // Fresh trials would all pass now, so only the log can keep the check red.
  github.setWorld("echo right; exit");

  expect((await github.run(job, { ...CACHED, attempt: 2 })).exitCode).toBe(1);
  expect(github.api.results.caches).toHaveLength(entries);
  pull.push({ "notes.md": "ignored" });
  pull.label();
  expect((await github.run(pull.event(), CACHED)).exitCode).toBe(0);
  expect(github.trials()).toBe(paid);

  pull.push({ broken: "" });
  pull.push({ note: "matters" });
  await github.run(pull.event(), CACHED);
  expect(github.trials()).toBeGreaterThan(paid);
  expect(readFileSync(setups, "utf8")).toBe("\n");
});

test("a cancelled job saves its log and says how far it got, and the re-run goes on from there", async () => {
  const { github, pull, job, running, agent } = await stuckGate();
  running.kill("SIGINT");
  const cancelled = await running;

  expect([cancelled.exitCode, cancelled.outputs.verdict]).toEqual([2, "inconclusive"]);
  expect(cancelled.summary).toContain("5 trials had finished, for $0.05");
  expect(pull.comments()[0].body).toContain("Re-run the job");
  expect(existsSync(`/proc/${agent}`)).toBe(false);
  await cancelled.postStep();
  expect(github.api.results.caches).toHaveLength(1);

  const again = await github.run(job, { ...CACHED, attempt: 2 });
  expect(again.outputs.verdict).toBe("pass");
  expect(github.trials()).toBe(again.result().spent.trials + 1);
});

test("where the runner kills the step, the post step saves the log", async () => {
  const { github, job, running, agent } = await stuckGate();
  running.kill("SIGKILL");
  // The runner ends the whole tree. benchgate's own guard may get there first.
  await execa("kill", ["-9", String(agent)], { reject: false });
  expect((await (await running).postStep()).exitCode).toBe(0);

  const again = await github.run(job, { ...CACHED, attempt: 2 });
  expect(again.log).toContain("Resuming from 5 finished trials");
  expect(again.outputs.verdict).toBe("pass");
});
