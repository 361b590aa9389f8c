import { expect, test } from "vitest";
import { benchgate } from "../support/cli.ts";
import { folder } from "../support/folders.ts";
import { AGENT_COMMAND, product, suite } from "../support/product.ts";

test("treatments stand side by side, and a low score still exits 0", async () => {
  const treatments = { plain: { agent: { command: "echo no" } }, "with-skill": { agent: AGENT_COMMAND } };
  const repo = product({ "evals/suite.yaml": suite({ treatments }), "broken.txt": "d\n" });
  const { exitCode, stdout, stderr } = await repo.run("run", "evals", "--trials", "2");
  expect(exitCode).toBe(0);
  expect(repo.result()).toMatchObject({
    arms: { plain: { passRate: 0 }, "with-skill": { passRate: 0.75 } },
    spent: { trials: 16 },
  });
  expect(stdout).toContain("+75");
  expect(stderr).toContain("16 of 16 trials done, cost unknown");
});

test("versions are keyed by treatment and ref", async () => {
  const repo = product();
  repo.git("tag", "v1");
  repo.commit({ "broken.txt": "a\nb\n" });
  await repo.run("run", "evals", "--ref", "v1", "--ref", "main", "--trials", "1");
  expect(repo.result().arms).toMatchObject({ "current@v1": { passRate: 1 }, "current@main": { passRate: 0.5 } });
});

test("errors that leave trials undone exit 2", async () => {
  expect((await product({ "agent.sh": "exit 75" }).run("run", "evals", "--trials", "1")).exitCode).toBe(2);
});

test("--certify passes only once a floor's lower bound clears it, and --resume adds the trials", async () => {
  const repo = product({ "evals/suite.yaml": suite({ gate: { floors: [{ passRate: 0.8 }] } }) });
  const few = await repo.run("run", "evals", "--certify", "--trials", "1");
  expect([few.exitCode, few.stdout]).toEqual([2, expect.stringMatching(/more trials?/)]);
  expect((await repo.run("run", "evals", "--certify", "--trials", "6", "--resume")).exitCode).toBe(0);
  expect(repo.trials()).toHaveLength(24);
  repo.write({ "broken.txt": "a\nb\n" });
  expect((await repo.run("run", "evals", "--certify")).exitCode).toBe(1);
});

test("a suite outside git runs from its own folder", async () => {
  const dir = folder({ "hello.yaml": suite(), "agent.sh": "echo ok" });
  const { stdout } = await benchgate(dir, ["run", ".", "--trials", "1", "--json"]);
  expect(JSON.parse(stdout).arms.current.passRate).toBe(1);
});

test("validate counts what a suite holds, and finds a skill that is not there", async () => {
  const repo = product();
  expect(await repo.run("validate", "evals")).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining("4 tasks"),
  });
  repo.write({ "evals/suite.yaml": suite({ treatment: { skills: ["skils/shop"] } }) });
  expect(await repo.run("validate", "evals")).toMatchObject({
    exitCode: 3,
    stderr: expect.stringContaining("skils/shop"),
  });
});
