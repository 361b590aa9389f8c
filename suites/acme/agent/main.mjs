// A SCRIPTED agent: no model is involved, and its tokens and cost are made up.
// It does read the skill, run the product and edit files, so a broken skill or product really breaks its work.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { planOf } from "./plans.mjs";
import { GaveUp, Worker } from "./worker.mjs";

const { BENCHGATE_SKILLS, BENCHGATE_SEED = "0", BENCHGATE_REPORT } = process.env;
const prompt = readFileSync(0, "utf8");
const worker = new Worker(Number(BENCHGATE_SEED));

let answer = "Done.";
try {
  if (BENCHGATE_SKILLS) worker.learn(join(BENCHGATE_SKILLS, "SKILL.md"));
  const plan = planOf(prompt);
  if (plan.length === 0) throw new GaveUp("My script has nothing for this task.");
  // Like a model, it now and then stops one step short, and more often on a long task.
  const careless = worker.chance(0.03 * plan.length);
  for (const step of careless ? plan.slice(0, -1) : plan) step(worker);
} catch (error) {
  if (!(error instanceof GaveUp)) throw error;
  answer = error.message;
}
console.log(`[scripted agent] ${answer}`);

if (BENCHGATE_REPORT) {
  const inputTokens = Math.round(worker.steps.length * (4000 + 1000 * worker.random()));
  const outputTokens = Math.round(worker.steps.length * (120 + 60 * worker.random()));
  const costUsd = (3 * inputTokens + 15 * outputTokens) / 1e6;
  const report = { model: "scripted (made-up usage)", inputTokens, outputTokens, costUsd, steps: worker.steps };
  writeFileSync(BENCHGATE_REPORT, JSON.stringify(report));
}
