import { describe, expect, test } from "vitest";
import { RUN, detailOf, oneTask } from "../support/agent-suites.ts";
import { END, program, registry, say } from "../support/npm-registry.ts";

const suite = (version?: string) => oneTask({ treatment: { agent: { use: "codex", model: "m", version } } });
const VERSIONS = { "1.9.0": program(`${say("old")}; ${END}`), "1.10.0": program(`${say("new")}; ${END}`) };

describe("an agent CLI", () => {
  test("is installed once for two runs at once, and then needs no registry", async () => {
    const npm = await registry(VERSIONS);
    const repos = [suite(), suite()];
    const runs = await Promise.all(repos.map((repo) => npm.run(repo)));
    expect(
      runs.map(({ exitCode }) => exitCode),
      runs[0]?.stderr,
    ).toEqual([0, 0]);
    expect(npm.state.downloads).toBe(1);

    npm.state.down = true;
    const repo = suite();
    expect((await npm.run(repo)).exitCode).toBe(0);
    expect(JSON.parse(repo.read(".benchgate/out/run.json")).arms.current.agentVersion).toBe("1.10.0");
  });

  test("can be a different version in each arm", async () => {
    const npm = await registry(VERSIONS);
    const repo = suite("1.9.0");
    repo.commit({ "suite.yaml": repo.read("suite.yaml").replace("1.9.0", "1.10.0") });
    await npm.run(repo, [...RUN, "--ref", "HEAD~1", "--ref", "HEAD"]);
    const answers = repo.trials().map((trial) => [trial.arm, detailOf(repo, trial).trajectory.answer]);
    expect(Object.fromEntries(answers)).toEqual({ "current@HEAD~1": "old", "current@HEAD": "new" });
  });

  test("is refused in a version that does not exist", async () => {
    const { exitCode, stderr } = await (await registry(VERSIONS)).run(suite("7.7.7"));
    expect(exitCode).toBe(3);
    expect(stderr).toContain("cannot install @openai/codex 7.7.7");
  });

  test("is refused before any trial where it cannot start", async () => {
    const npm = await registry({ "1.0.0": "#!/bin/sh\necho needs Node 99 >&2; exit 1" });
    const { exitCode, stderr } = await npm.run(suite("1.0.0"));
    expect(exitCode).toBe(3);
    expect(stderr).toContain("does not start: needs Node 99");
  });

  test("has failed where it is at work when time runs out", async () => {
    const npm = await registry({ "1.0.0": program(`${say("Let me see.")}; sleep 600`) });
    const repo = oneTask({ treatment: { agent: { use: "codex", model: "m" } }, run: { timeout: "4s" } });
    await npm.run(repo);
    expect(repo.trials()).toMatchObject([{ outcome: "fail", cause: "the agent timed out after 4s" }]);
  });

  test("is never passed on output that benchgate cannot read, nor left to flood it", async () => {
    const flood = `yes '${JSON.stringify({ type: "item.completed", item: { type: "agent_message", text: "more" } })}'`;
    const npm = await registry({ "1.0.0": program("echo Done."), "2.0.0": program(flood) });
    const [silent, flooding] = [suite("1.0.0"), suite("2.0.0")];
    await Promise.all([npm.run(silent), npm.run(flooding)]);
    expect(silent.trials()).toMatchObject([{ outcome: "error" }]);
    expect(flooding.trials()).toMatchObject([{ outcome: "fail", cause: expect.stringContaining("limit of 20000") }]);
  });
});
