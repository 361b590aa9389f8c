import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { execa } from "execa";
import { quantile } from "../../src/decide/stats/sums.ts";
import { writeFiles } from "../../test/support/folders.ts";
import { commitIn } from "../../test/support/git.ts";
import { manySkills } from "../../test/support/many-skills.ts";
import { serveModel } from "../../test/support/model/server.ts";
import { checked, printHead, printRow } from "../figures.ts";
import { projectIn, treatmentOf } from "./project.ts";

const CLI = resolve(import.meta.dirname, "../../dist/cli.js");
const LOADS = 7;

type Size = Parameters<typeof manySkills>[0];

// It passes every case: it reports each skill as loaded, and gives the expected word.
const SHELL_AGENT = {
  command: `IFS=:; for s in $BENCHGATE_SKILLS; do steps="$steps,{\\"tool\\":\\"skill\\",\\"skill\\":\\"\${s##*/}\\"}"; done
echo "{\\"steps\\":[\${steps#,}]}" > "$BENCHGATE_REPORT"; echo cursor`,
};

/**
 * A harmful edit to one of many skills, gated with the real Claude Code and the default policy.
 *
 * `record` would start Claude Code ten times per task. So a shell agent fills the stored baseline, which only chooses
 * where to look, and the recordings come from an earlier, harmless push that gives each task one trial of Claude Code.
 */
export async function measureSkills(dir: string, size: Size): Promise<void> {
  const skills = manySkills(size);
  const model = await serveModel(skills.plays);
  const { treatment } = await treatmentOf("claude-code", model.url);
  const suite = skills.suite(treatment);
  const project = await projectIn(dir, { ...skills.files, "suite.yaml": skills.suite({ agent: SHELL_AGENT }) });
  await project.run(["record", ".", "--ref", "HEAD"]);
  commitIn(project.dir, { "suite.yaml": suite });

  writeFiles(project.dir, { "skills/topic-02/NOTES.md": "Notes.\n", "suite.yaml": `${suite}gate: { drop: 0.95 }\n` });
  const harmless = await project.run(["gate", ".", "--base", "HEAD", "--suite-from", "head"]);

  writeFiles(project.dir, { ...skills.harmfulEdit, "suite.yaml": suite });
  model.asked.length = 0;
  const { verdict, headline, tasks, spent } = await project.run(["gate", ".", "--base", "HEAD"]);
  model.close();
  const live = skills.tasksAsked(model.asked);
  const blocked = tasks.filter(({ status }) => status === "regressed").map(({ id }) => id);
  const summary = readFileSync(join(project.dir, ".benchgate/out/summary.md"), "utf8");
  const isNamed =
    blocked.length > 0 && blocked.every((id) => skills.loadingEdited.includes(id)) && summary.includes(skills.edited);

  const counts = [
    "skills",
    "cases",
    "trials of the earlier push",
    "load it",
    "ran live",
    "regressed",
    "live trials",
    "replays",
  ];
  printHead("A harmful edit to one skill", [...counts, "verdict"]);
  printRow([
    size.skills,
    size.cases,
    harmless.spent.trials,
    skills.loadingEdited.length,
    checked(String(live.length), String(live) === String(skills.loadingEdited)),
    blocked.length,
    spent.trials,
    spent.replays,
    checked(headline, verdict === "regression" && isNamed),
  ]);
  console.log(`\n${summary.split("<details>", 1)[0]}`);
}

/** The whole of `validate`: Node's start, a copy of the working tree, the suite and its eval files, and each skill. */
export async function measureLoad(dir: string, size: Size): Promise<void> {
  const skills = manySkills(size);
  const { treatment } = await treatmentOf("claude-code", "http://127.0.0.1:1");
  const project = await projectIn(dir, { ...skills.files, "suite.yaml": skills.suite(treatment) });
  const median = async (...args: string[]): Promise<number> => {
    const times: number[] = [];
    while (times.length < LOADS) times.push((await execa(process.execPath, args, { cwd: project.dir })).durationMs);
    return Math.round(quantile(times, 0.5)!);
  };
  const [start, load] = [await median("-e", ""), await median(CLI, "validate", ".", "--cache", project.cache)];
  printHead(`Loading a suite, median of ${LOADS}`, ["skills", "cases", "node alone", "validate", "ratio"]);
  printRow([size.skills, size.cases, `${start} ms`, checked(`${load} ms`, load < 1000), (load / start).toFixed(1)]);
}
