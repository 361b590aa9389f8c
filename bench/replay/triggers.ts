import { writeFiles } from "../../test/support/folders.ts";
import { DEALT } from "../../test/support/model/script.ts";
import { serveModel } from "../../test/support/model/server.ts";
import { SHOP_CHANGES, SHOP_FILES, SHOP_PLAYS, TRIGGER_TASK, shopSuite } from "../../test/support/replay-shop.ts";
import { checked, printHead, printRow } from "../figures.ts";
import { type AgentName, projectIn, treatmentOf } from "./project.ts";

/** Trials that stop once a skill has loaded, under a budget in dollars. The model never sees that skill's body. */
export async function measureTriggers(dir: string, agents: AgentName[]): Promise<void> {
  printHead("Trigger trials", ["agent", "trials", "requests", "requests counted", "after an edit to the skill's body"]);
  for (const use of agents.filter((name) => name !== "anthropic-sdk")) {
    const model = await serveModel(SHOP_PLAYS);
    const { treatment } = await treatmentOf(use, model.url);
    const suite = shopSuite(treatment, { tasks: [TRIGGER_TASK], gate: { budget: { costUsd: 5 } } });
    const project = await projectIn(dir, { ...SHOP_FILES, "suite.yaml": suite });
    await project.run(["record", ".", "--ref", "HEAD"]);
    const trials = project.trials().filter(({ outcome, costUsd }) => outcome === "pass" && costUsd);
    const counted = trials.reduce((sum, { outputTokens }) => sum + (outputTokens ?? Number.NaN) / DEALT.output, 0);
    const requests = model.asked.length;

    writeFiles(project.dir, SHOP_CHANGES["a used skill's body"].files);
    const { verdict, tasks } = await project.run(["gate", ".", "--base", "HEAD"], { keys: false });
    model.close();
    printRow([
      use,
      checked(String(trials.length), trials.length === 5),
      checked(String(requests), requests === trials.length),
      checked(String(counted), counted === requests),
      checked(String(tasks[0]?.replay?.result), verdict === "pass"),
    ]);
  }
}
