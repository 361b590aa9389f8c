import { expect, test } from "vitest";
import { scriptedJudge, verdict } from "../support/judge.ts";
import { DEALT } from "../support/model/script.ts";
import { promised, scripted } from "../support/trials.ts";

test("the judge goes last, is spared after a fail unless critical, and sees no secret", async () => {
  const mute = { when: ["MUTE"], moves: [{ say: "hm" }] };
  const { asked, judge } = await scriptedJudge(mute, verdict(true, "GOOD"), verdict(false));
  const tasks = {
    pass: ["echo $KEY | tee note.txt", [{ judge: "GOOD" }, { judge: "GOOD too" }]],
    fail: ["true", [{ judge: "BAD" }]],
    "fail-in-part": ["true", [{ judge: "GOOD still" }, { run: "false" }]],
    "fail-critical": ["true", [{ judge: "BAD rule", critical: true }, { run: "false" }]],
    error: ["true", [{ judge: "MUTE" }]],
  };
  const suite = { judge, prices: { scripted: { input: 1, output: 1 } } };
  const repo = scripted({ tasks, suite, run: { retries: 2 }, treatment: { secrets: ["KEY"] } });
  await repo.once({ KEY: "made-up-key-123" });
  expect(repo.outcomes()).toEqual(promised(tasks));
  // This judge cannot answer about two statements at once, so it is then asked about each.
  expect(repo.trialOf("pass").judgeCostUsd).toBeCloseTo((3 * (DEALT.input + DEALT.output)) / 1e6, 8);
  expect(repo.trials().filter(({ task }) => task === "error")).toHaveLength(1);
  expect(repo.trialOf("fail-in-part").score).toBe(0.5);
  expect(repo.trialOf("fail-critical").breached).toEqual(["BAD rule"]);
  const sent = asked.map(({ body }) => body).join();
  expect(sent).toContain("note.txt");
  expect(sent).not.toMatch(/made-up-key/);
});
