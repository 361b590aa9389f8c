import { cpSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { seededRandom, shuffled } from "../../src/decide/stats/random.ts";
import { sum } from "../../src/decide/stats/sums.ts";
import type { Result } from "../../src/report/scorecard/result.ts";
import { writeFiles } from "../../test/support/folders.ts";
import { DEALT, type Play } from "../../test/support/model/script.ts";
import { serveModel } from "../../test/support/model/server.ts";
import { checked, printHead, printRow } from "../figures.ts";
import { type AgentName, projectIn, treatmentOf } from "./project.ts";
import { startSubagents, subagentPlays } from "./subagents.ts";
import { APP, APP_FILES, COMMANDS, DEV_SERVER, RUBRIC, shell } from "./trajectory.ts";

/** Time zones 26 hours apart put the replay on another day for every program, with no change to the machine's clock. */
const [WEST, EAST] = ["Etc/GMT+12", "Etc/GMT-14"];

/** How often a long trial with real, noisy tools matches its recording. Each task has its own order of commands. */
export async function measureNoise(dir: string, agents: AgentName[], trials: number): Promise<void> {
  printHead("Replays that matched, on another day and in another folder", [
    "agent",
    "matched",
    "requests per trial, all counted",
    "recording",
  ]);
  for (const use of agents) {
    const tasks = Array.from({ length: trials }, (_, n) => ({
      id: `job-${n}`,
      prompt: `Do job ${n}.`,
      rubric: RUBRIC,
    }));
    const plays = tasks.map(({ prompt }, n): Play => {
      const commands = shuffled([...COMMANDS, DEV_SERVER], seededRandom(n)).map((command) => shell(use, command));
      return {
        when: [prompt],
        moves: [...commands.slice(0, 5), ...startSubagents(use), ...commands.slice(5), { say: "Done." }],
      };
    });
    const model = await serveModel([...plays, ...subagentPlays(use)]);
    const { treatment, files } = await treatmentOf(use, model.url);
    const suite = {
      name: "noise",
      library: APP,
      treatments: { current: treatment },
      tasks,
      gate: { budget: { trials } },
      // The time zone differs here only to change the day. Codex, Copilot CLI and `date` show it to the model.
      run: {
        masks: ["(?<=<timezone>).*", "(-12|\\+14):00(?=</current_datetime>)", "(?<=:\\d\\d )(-12|\\+14)(?= \\d{4})"],
      },
    };
    const project = await projectIn(dir, { ...APP_FILES, ...files, "suite.yaml": stringify(suite) });
    await project.run(["record", ".", "--ref", "HEAD"], { env: { TZ: WEST } });
    const requests = model.asked.length / trials;
    const live = project.trials().filter(({ outcome }) => outcome === "pass");
    const subagents = subagentPlays(use).filter(({ when }) =>
      model.asked.some(({ body }) => body.includes(when![0]!) && !body.includes("Do job")),
    );
    const counted = sum(live.map(({ inputTokens }) => inputTokens ?? Number.NaN)) / DEALT.input;
    if (live.length < trials || subagents.length < startSubagents(use).slice(0, 2).length) {
      console.error(`${use}: ${live.length} trials passed and ${subagents.length} subagents ran`, project.trials()[0]);
      process.exitCode = 1;
    }

    // The library is set up afresh too, so its commit has another hash and date.
    const elsewhere = join(project.home, "elsewhere");
    cpSync(project.dir, elsewhere, { recursive: true });
    rmSync(join(project.cache, "set-up"), { recursive: true, force: true });
    writeFiles(elsewhere, { "README.md": "A change that no task sees" });
    const result = await project.run(["gate", ".", "--base", "HEAD"], {
      cwd: elsewhere,
      env: { TZ: EAST },
      keys: false,
    });
    // A task has one recording here, which is too few to clear it even where it holds.
    const held = ({ replay }: Result["tasks"][number]): boolean => replay?.result === "too-few" && replay.replays > 0;
    for (const task of result.tasks) if (!held(task)) console.error(use, task.id, JSON.stringify(task.replay));
    const matched = result.tasks.filter(held).length;
    const kept = join(project.cache, "recordings");
    const sizes = readdirSync(kept, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".br"));
    const kilobytes = sum(sizes.map((name) => statSync(join(kept, name)).size)) / sizes.length / 1000;
    printRow([
      use,
      checked(`${matched} of ${trials}`, matched >= 0.9 * trials),
      checked(requests.toFixed(0), counted === model.asked.length),
      checked(`${kilobytes.toFixed(0)} KB`, kilobytes < 100),
    ]);
    model.close();
  }
}
