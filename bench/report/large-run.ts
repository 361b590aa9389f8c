import { frictionOf } from "../../src/agents/trajectory/friction.ts";
import type { Trajectory } from "../../src/agents/trajectory/model.ts";
import { blankHeader } from "../../src/results/header.ts";
import { blankArm } from "../../src/results/importers/assemble.ts";
import type { Ending, TrialRecord } from "../../src/results/model.ts";
import { writeDetail } from "../../src/results/transcript.ts";
import { saveRun } from "../../src/results/write.ts";
import { UNKNOWN_USAGE } from "../../test/agents/trajectory/build.ts";
import { decided, firstAttempt, regressed, saveEnded } from "./synthetic-run.ts";

const ARM = blankArm({ treatment: "current", agent: "made-up" });
const OUTPUT = "    at <anonymous> (src/orders.ts:14:5) 订单\n".repeat(30);

/** Writes a synthetic gate into a folder. Each trial has 20 steps and 40 kB of text, and the last task regressed. */
export function largeRun(dir: string, size: { tasks: number; trials: number }): void {
  const ids = Array.from({ length: size.tasks }, (_, index) => `task-${index}`);
  const broken = ids.at(-1) ?? "";
  const header = {
    ...blankHeader("gate", "large"),
    arms: { baseline: ARM, candidate: ARM },
    tasks: ids.map((id) => ({ id, fingerprint: id, prompt: OUTPUT, tags: [`tag-${id.at(-1)}`] })),
  };
  const ending = endingOf(ids, broken);
  saveRun({ header, trials: [], ending }, dir);

  // Trials of one outcome share a transcript on disk, which a reader cannot tell.
  const [pass, fail] = [false, true].map((fails) => {
    const trajectory = trajectoryOf(fails);
    const detail = writeDetail(dir, { task: "any", arm: "any", index: Number(fails) }, { trajectory, diff: OUTPUT });
    const check = { name: "npm test", kind: "run", critical: false };
    return {
      outcome: fails ? ("fail" as const) : ("pass" as const),
      checks: [
        {
          ...check,
          ...(fails ? { status: "failed" as const, output: OUTPUT } : { status: "held" as const, output: "" }),
        },
      ],
      frictions: frictionOf(trajectory),
      detail,
    };
  });
  const trials = Array.from({ length: size.trials }, (_, n): TrialRecord => {
    const [task, round] = [ids[n % ids.length] ?? "", Math.floor(n / ids.length)];
    const [arm, index] = [round % 2 === 0 ? "candidate" : "baseline", Math.floor(round / 2)];
    const fails = task === broken ? arm === "candidate" : n % 7 === 0;
    const figures = { tokens: 30_000 + (n % 997), costUsd: 0.1 + (n % 89) / 1000, seconds: 40 + (n % 23), steps: 20 };
    return { ...firstAttempt(task, arm, index), ...figures, ...(fails ? fail : pass)! };
  });
  saveEnded({ header, trials, ending, dir }, dir);
}

function trajectoryOf(fails: boolean): Trajectory {
  return {
    agent: { name: "made-up", version: null },
    model: null,
    prompt: OUTPUT,
    events: Array.from({ length: 20 }, (_, step) => ({
      kind: "call",
      tool: "bash",
      input: `acme step ${step}`,
      ...(fails && step === 12 ? { error: "unknown flag" } : { output: OUTPUT }),
    })),
    answer: OUTPUT,
    usage: UNKNOWN_USAGE,
    fallback: null,
  };
}

function endingOf(ids: string[], broken: string): Ending {
  const tasks = ids.map((id) => decided(id, id === broken ? "regressed" : "ok"));
  const reasons = [regressed(broken)];
  return { decision: { verdict: "regression", reasons, tasks, rounds: 1 }, seconds: null, undone: 0 };
}
