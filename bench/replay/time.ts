import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { stringify } from "yaml";
import { mean } from "../../src/decide/stats/sums.ts";
import { serveModel } from "../../test/support/model/server.ts";
import { checked, printHead, printRow } from "../figures.ts";
import { type AgentName, projectIn, treatmentOf } from "./project.ts";
import { APP, APP_FILES, COMMANDS, RUBRIC, shell } from "./trajectory.ts";

const TRIALS = 3;

/**
 * A whole replay, with its sandbox, matching, diff and checks, against the time that the agent's process takes in a live
 * trial whose model answers at once. `record` runs the live trials and then their replays, one at a time. One command
 * of each calls a local server, and the time between two such calls is that of one whole replay.
 */
export async function measureTime(dir: string, agents: AgentName[]): Promise<void> {
  printHead("The time of a replay", ["agent", "the agent and its tools", "a whole replay", "ratio"]);
  for (const use of agents) {
    const calls: number[] = [];
    const clock = createServer((_, response) => {
      calls.push(performance.now() / 1000);
      response.end("ok");
    });
    await once(clock.listen(0, "127.0.0.1"), "listening");
    const commands = [`curl -s 127.0.0.1:${(clock.address() as AddressInfo).port}`, ...COMMANDS];
    const model = await serveModel([{ moves: [...commands.map((command) => shell(use, command)), { say: "Done." }] }]);
    const { treatment, files } = await treatmentOf(use, model.url);
    const suite = {
      name: "time",
      library: APP,
      treatments: { current: treatment },
      tasks: [{ id: "job", prompt: "Do the job.", rubric: RUBRIC }],
      gate: { budget: { trials: TRIALS } },
    };
    const project = await projectIn(dir, { ...APP_FILES, ...files, "suite.yaml": stringify(suite) });
    const { tasks } = await project.run(["record", ".", "--ref", "HEAD"], { concurrency: 1 });
    model.close();
    clock.close();
    if (calls.length !== 2 * TRIALS || tasks[0]?.replay?.result === "varies") {
      throw new Error(`${use} did not replay: ${JSON.stringify(tasks)}`);
    }
    // The first trial is left out, since it reads the programs from disk.
    const own = mean(
      project
        .trials()
        .slice(1)
        .map(({ seconds }) => seconds ?? Number.NaN),
    )!;
    const replay = (calls.at(-1)! - calls[TRIALS]!) / (TRIALS - 1);
    const ratio = replay / own;
    printRow([use, `${own.toFixed(2)} s`, `${replay.toFixed(2)} s`, checked(ratio.toFixed(2), ratio <= 1.2)]);
  }
}
