import { expect, test } from "vitest";
import { needSandbox, scripted } from "../support/trials.ts";

test.for(["off", "on"])(
  "with the sandbox %s, both trials of a pair meet the same faults, and checks none",
  async (sandbox, context) => {
    needSandbox(context, sandbox);
    const agent = { command: 'for n in $(seq 40); do expr 0 + 1 2>&1 || echo "exit $?"; done' };
    const faults = [{ command: "expr", fail: "30%", exitCode: 7, message: "it's down" }];
    const repo = scripted({
      tasks: { a: ["-", [{ run: "for n in $(seq 20); do expr 1 || exit 1; done" }], { faults }] },
      suite: { treatments: { one: { agent }, two: { agent, env: { OTHER: "1" } } } },
      run: { sandbox },
    });
    await repo.run("run", "evals", "--trials", "2");
    const answer = (arm: string, index: number) =>
      JSON.parse(repo.read(`.benchgate/out/trials/a/${arm}-${index + 1}/trajectory.json`)).steps.at(-1).message;
    expect(repo.trials().map(({ outcome }) => outcome)).toEqual(["pass", "pass", "pass", "pass"]);
    expect([answer("one", 0), answer("one", 1)]).toEqual([answer("two", 0), answer("two", 1)]);
    expect(answer("one", 0)).not.toBe(answer("one", 1));
    expect(answer("one", 0)).toMatch(/^(1\n|it's down\nexit 7\n){40}$/);
    // A run's seed is its own. These bounds are missed about once in ten million runs.
    const failed = (answer("one", 0) + answer("one", 1)).match(/down/g).length;
    expect([failed > 4, failed < 48]).toEqual([true, true]);
  },
);

test("a command that lags still gets its input and arguments, in a login shell too", async () => {
  const faults = [{ command: "tr", lag: "500ms" }];
  const repo = scripted({
    tasks: { a: [`echo 'a b' | sh -lc "tr 'a ' 'x-'"`, [{ answer: { matches: "^x-b$" } }], { faults }] },
  });
  await repo.once();
  expect(repo.trialOf("a").outcome).toBe("pass");
  expect(repo.trialOf("a").seconds).toBeGreaterThanOrEqual(0.5);
});
