import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { describe, expect, test, vi } from "vitest";
import { seededRandom } from "../../src/decide/stats/random.ts";
import { benchgate } from "../support/cli.ts";
import { folder } from "../support/folders.ts";
import { product, suite, task, tasks } from "../support/product.ts";
import { leftoversIn } from "../support/trials.ts";

const WAIT = { timeout: 60_000, interval: 5 };

/** Deterministic, and a little unreliable: each task fails a share of the seeds. */
const AGENT = `sleep 0.05
if grep -qx "$BENCHGATE_TASK" "$BENCHGATE_SOURCE/broken.txt" || [ $((BENCHGATE_SEED % 13)) = 0 ]; then echo no; else echo ok; fi`;

function harmfulChange(count: number) {
  const many = Array.from({ length: count }, (_, index) => task(`t${index}`));
  const repo = product({ "agent.sh": AGENT, "evals/suite.yaml": suite({ tasks: many }) });
  repo.write({ "broken.txt": "t1\nt6\n" });
  const log = join(repo.dir, ".benchgate/out/trials.jsonl");
  return { ...repo, log, logged: () => (existsSync(log) ? readFileSync(log, "utf8").split("\n").length - 1 : 0) };
}

test("a gate killed at 20 random moments repeats no finished trial and reaches the same verdict", async () => {
  const repo = harmfulChange(24);
  await repo.gate();
  const [whole, total] = [repo.result(), repo.logged()];
  rmSync(join(repo.dir, ".benchgate"), { recursive: true });

  const random = seededRandom(5);
  const moments = Array.from({ length: 20 }, () => Math.floor((total - 12) * random() ** 0.5)).sort((a, b) => a - b);
  const env = { TMPDIR: folder() };
  const start = () => benchgate(repo.dir, ["gate", "evals", "--base", "HEAD", "--resume"], env);
  for (const moment of moments) {
    const gate = start();
    await vi.waitUntil(() => gate.exitCode !== null || repo.logged() >= moment, WAIT);
    await setTimeout(random() * 40);
    gate.kill("SIGKILL");
    await gate;
  }
  expect((await start()).exitCode).toBe(1);
  expect(repo.result().tasks).toEqual(whole.tasks);

  const keys = repo.trials().map((trial) => `${trial.task} ${trial.arm} ${trial.index}`);
  const repeated = repo.trials().filter((_, index) => keys.indexOf(keys[index]!) !== index);
  expect(repeated.filter(({ phase }) => phase !== "confirm")).toEqual([]);
  expect(leftoversIn(env.TMPDIR)).toEqual([]);
});

/** A run that has finished three trials, and whose fourth hangs the first time. */
async function stuckRun() {
  const [marks, TMPDIR] = [folder(), folder()];
  const agent = `if [ $BENCHGATE_TASK = d ] && mkdir ${marks}/up; then exec sleep 600; fi; echo ok`;
  const repo = product({ "agent.sh": agent });
  const args = ["run", "evals", "--trials", "1", "--concurrency", "1"];
  const running = benchgate(repo.dir, args, { TMPDIR });
  await vi.waitUntil(() => existsSync(`${marks}/up`), WAIT);
  return { repo, args, running, leftovers: () => leftoversIn(TMPDIR) };
}

test("Ctrl-C ends the agents, keeps finished trials, leaves nothing behind and can be resumed", async () => {
  const { repo, args, running, leftovers } = await stuckRun();
  expect(leftovers().length).toBeGreaterThan(1);
  running.kill("SIGINT");
  expect(await running).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("--resume") });
  expect(leftovers()).toEqual([]);
  const finished = repo.trials();
  expect(finished).toHaveLength(3);
  expect((await repo.run(...args, "--resume")).exitCode).toBe(0);
  expect(repo.trials()).toEqual([...finished, expect.objectContaining({ task: "d", outcome: "pass" })]);
});

test("a second run on one output folder is refused, and leaves the first its log", async () => {
  const { repo, args, running, leftovers } = await stuckRun();
  const finished = repo.trials();
  const second = await repo.run(...args);
  running.kill("SIGTERM");
  expect(second).toMatchObject({
    exitCode: 3,
    stderr: expect.stringContaining(`another run (process ${running.pid})`),
  });
  expect([(await running).exitCode, repo.trials(), leftovers()]).toEqual([2, finished, []]);
});

test("a torn last line is run again and no other, but damage further up is refused with its line", async () => {
  const repo = harmfulChange(2);
  await repo.run("run", "evals", "--trials", "2");
  const whole = repo.trials().slice(0, 3);
  writeFileSync(repo.log, readFileSync(repo.log, "utf8").slice(0, -30));
  expect((await repo.run("run", "evals", "--trials", "2", "--resume")).exitCode).toBe(0);
  expect(repo.trials()).toEqual([...whole, expect.anything()]);
  const damaged = readFileSync(repo.log, "utf8").replace("\n", '\n{"task":\n');
  writeFileSync(repo.log, damaged);
  expect(await repo.run("run", "evals", "--resume")).toMatchObject({
    exitCode: 3,
    stderr: expect.stringContaining("trials.jsonl:2"),
  });
  expect(readFileSync(repo.log, "utf8")).toBe(damaged);
});

test("--resume refuses the log of another change, and leaves it whole", async () => {
  const repo = harmfulChange(2);
  await repo.gate();
  const before = repo.trials();
  repo.write({ "broken.txt": "t0\n" });
  expect(await repo.gate("--resume")).toMatchObject({ exitCode: 3, stderr: expect.stringContaining("another run") });
  expect(repo.trials()).toEqual(before);
});

test("a resumed gate keeps the stored counts that it began with", async () => {
  const repo = harmfulChange(2);
  await repo.gate();
  const before = repo.result();
  await repo.run("record", "evals", "--ref", "HEAD", "--out", ".benchgate/recorded");
  await repo.gate("--resume");
  expect(repo.result()).toMatchObject({ tasks: before.tasks, spent: { trials: before.spent.trials } });
});

test("a new task that is edited again runs again on a resume, and nothing else does", async () => {
  const repo = product();
  const withNew = (run: string) => suite({ tasks: [...tasks("a", "b", "c", "d"), task("e", { rubric: [{ run }] })] });
  repo.write({ "README.md": "Hello", "evals/suite.yaml": withNew("false") });
  await repo.gate();
  const deciding = repo.trials().slice(0, -1);
  repo.write({ "evals/suite.yaml": withNew("true") });
  await repo.gate("--resume");
  expect(repo.trials()).toMatchObject([...deciding, { task: "e", outcome: "pass" }]);
});

describe("shards", () => {
  const outs = [1, 2, 3, 4].map((index) => `.benchgate/shard-${index}`);

  test("four shards reach the verdict and statuses of one job, and a missing one is never a pass", async () => {
    const repo = harmfulChange(10);
    await repo.run("record", "evals", "--ref", "HEAD");
    await repo.gate();
    const whole = repo.result();
    const shards = await Promise.all(outs.map((out, index) => repo.gate("--shard", `${index + 1}/4`, "--out", out)));
    expect(shards.map(({ exitCode }) => exitCode)).toEqual([0, 0, 0, 0]);
    expect(JSON.parse(repo.read(`${outs[0]}/result.json`)).verdict).not.toBe("pass");

    const merged = await repo.gate("--merge", ...outs);
    expect(merged.exitCode).toBe(1);
    expect(repo.result()).toMatchObject({
      verdict: whole.verdict,
      tasks: whole.tasks,
      spent: { trials: whole.spent.trials },
    });

    expect((await repo.gate("--merge", ...outs.slice(1))).exitCode).toBe(2);
    expect(repo.summary()).toContain("shard 1/4");
    repo.write({ "broken.txt": "none\n" });
    expect((await repo.gate("--merge", ...outs)).exitCode).toBe(2);
  });
});
