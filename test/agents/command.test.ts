import { describe, expect, test } from "vitest";
import { RUN, detailOf, oneTask } from "../support/agent-suites.ts";
import { benchgate } from "../support/cli.ts";
import { report } from "../support/trials.ts";

async function trialOf(command: string, more: object = {}) {
  const repo = oneTask({ treatment: { agent: { command } }, run: { sandbox: "off" }, ...more });
  const { stderr } = await repo.run(...RUN);
  const [trial] = repo.trials();
  return { trial, stderr, ...detailOf(repo, trial) };
}

describe("the command agent", () => {
  test("gets the prompt, answers on standard output and reports its figures", async () => {
    const steps = [
      { tool: "bash", input: "npm test", error: "exit 1" },
      { tool: "skill", input: "acme" },
    ];
    const figures = { model: "m", inputTokens: 1200, cachedTokens: 800, outputTokens: 90, costUsd: 0.004 };
    const { trial, trajectory } = await trialOf(`cat; ${report({ ...figures, fallback: false, steps })}`);
    expect(trajectory.answer).toBe("Do the job.");
    expect(trial).toMatchObject({
      ...figures,
      outcome: "pass",
      tokens: 1290,
      steps: 2,
      fallback: false,
      skills: ["acme"],
    });
    expect(trial.frictions).toEqual([{ kind: "failed", event: 0, tool: "npm test", message: "exit 1" }]);
  });

  test("has unknown figures, not zeros, where it reports nothing", async () => {
    const { trial } = await trialOf("true");
    expect(trial).toMatchObject({ outcome: "pass", tokens: null, costUsd: null, steps: null, friction: null });
    expect(trial.warning).toBeUndefined();
  });

  test.for([
    ["exit 1 is a failure", "echo boom >&2; exit 1", { outcome: "fail", cause: "the agent exited with code 1: boom" }],
    ["exit 75 is an error", "echo 'status 429' >&2; exit 75", { outcome: "error", throttled: true }],
  ] as const)("%s, and what it spent is kept", async ([, command, expected]) => {
    const { trial } = await trialOf(`${report({ costUsd: 0.5 })}; ${command}`);
    expect(trial).toMatchObject({ ...expected, costUsd: 0.5 });
  });

  test.for([
    ["broken", `echo '{"costUsd": 1' > "$BENCHGATE_REPORT"`, "not valid JSON"],
    ["huge", `head -c 11000000 /dev/zero > "$BENCHGATE_REPORT"`, "over the limit of 10 MB"],
    ["a link", `echo '{"costUsd": 1}' > other.json; ln -s "$PWD/other.json" "$BENCHGATE_REPORT"`, "leads outside"],
    ["a pipe", `mkfifo "$BENCHGATE_REPORT"`, "not a regular file"],
  ] as const)("is graded by its rubric, with a warning, where its report is %s", async ([, command, problem]) => {
    const { trial, stderr } = await trialOf(command);
    expect(trial).toMatchObject({ outcome: "pass", costUsd: null, warning: expect.stringContaining(problem) });
    expect(stderr).toContain(problem);
  });

  test("does not pass a check on its steps by a report that cannot be read", async () => {
    const unreadable = report({ steps: [{ tool: "drop_table" }, { name: "other" }] });
    const { trial } = await trialOf(unreadable, { rubric: [{ tool: { never: "drop_table" } }] });
    expect(trial.outcome).not.toBe("pass");
  });

  test("is told where the treatment's instructions and skills are", async () => {
    const command = 'cat "$BENCHGATE_INSTRUCTIONS" "$BENCHGATE_SKILLS/SKILL.md"';
    const repo = oneTask({
      treatment: { agent: { command }, instructions: "AGENTS.md", skills: ["skills/acme"] },
      rubric: [{ answer: { equals: "one two" } }],
      files: { "AGENTS.md": "one ", "skills/acme/SKILL.md": "two" },
    });
    await benchgate(repo.dir, RUN);
    expect(repo.trials()).toMatchObject([{ outcome: "pass" }]);
  });
});
