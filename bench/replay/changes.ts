import { cpSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { writeFiles } from "../../test/support/folders.ts";
import { serveModel } from "../../test/support/model/server.ts";
import { SHOP_CHANGES, SHOP_FILES, SHOP_PLAYS, shopSuite, tasksAsked } from "../../test/support/replay-shop.ts";
import { checked, printHead, printRow } from "../figures.ts";
import { type AgentName, projectIn, treatmentOf } from "./project.ts";

const BREAK = "a break that the model never sees";

/**
 * Which tasks each kind of change sends to the model. With `quick`, each task has one recording and not five. It is
 * filed as an earlier push's, because one of those is enough to clear a task.
 */
export async function measureChanges(dir: string, agents: AgentName[], quick: boolean): Promise<void> {
  printHead("Tasks that ran live, of 2", ["agent", ...Object.keys(SHOP_CHANGES)]);
  for (const use of agents) {
    const model = await serveModel(SHOP_PLAYS);
    const { treatment, files } = await treatmentOf(use, model.url);
    const suite = shopSuite(treatment, quick ? { gate: { budget: { trials: 2 } } } : {});
    const project = await projectIn(dir, { ...SHOP_FILES, ...files, "suite.yaml": suite });
    await project.run(["record", ".", "--ref", "HEAD"]);
    const earlierPush = join(project.home, "earlier-push");
    if (quick) renameSync(join(project.cache, "recordings/base"), earlierPush);
    const cells: string[] = [];
    for (const [name, change] of Object.entries(SHOP_CHANGES)) {
      writeFiles(project.dir, { ...SHOP_FILES, "suite.yaml": shopSuite(treatment) });
      rmSync(join(project.cache, "recordings/change"), { recursive: true, force: true });
      if (quick) cpSync(earlierPush, join(project.cache, "recordings/change"), { recursive: true });
      writeFiles(project.dir, change.files);
      model.asked.length = 0;
      const { verdict, tasks } = await project.run(["gate", ".", "--base", "HEAD", "--suite-from", "head"]);
      const live = tasks.filter(({ replayed }) => !replayed).map(({ id }) => id);
      // Codex does not show the model a skill's description.
      const expected: string[] = use === "codex" && name.includes("description") ? [] : change.live;
      const isRight = [live, tasksAsked(model.asked)].every((ids) => String(ids) === String(expected));
      const text = `${live.length} (${model.asked.length} requests, ${verdict})`;
      cells.push(checked(text, isRight && verdict === (name === BREAK ? "regression" : "pass")));
      if (!isRight) console.error(use, name, JSON.stringify(tasks.map(({ replay }) => replay)));
    }
    printRow([use, ...cells]);
    model.close();
  }
}
