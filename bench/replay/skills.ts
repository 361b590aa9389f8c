import { readFileSync } from "node:fs";
import { join } from "node:path";
import { writeFiles } from "../../test/support/folders.ts";
import { manySkills } from "../../test/support/many-skills.ts";
import { serveModel } from "../../test/support/model/server.ts";
import { checked, printHead, printRow } from "../figures.ts";
import { projectIn, treatmentOf } from "./project.ts";

/** A harmful edit to one of many skills, with the real Claude Code. */
export async function measureSkills(dir: string, size: { skills: number; cases: number }): Promise<void> {
  const skills = manySkills(size);
  const model = await serveModel(skills.plays);
  const { treatment } = await treatmentOf("claude-code", model.url);
  const project = await projectIn(dir, { ...skills.files, "suite.yaml": skills.suite(treatment) });
  await project.run(["record", ".", "--ref", "HEAD"]);

  writeFiles(project.dir, skills.harmfulEdit);
  model.asked.length = 0;
  const { verdict, headline, tasks, spent } = await project.run(["gate", ".", "--base", "HEAD"]);
  model.close();
  const live = skills.tasksAsked(model.asked);
  const blocked = tasks.filter(({ status }) => status === "regressed").map(({ id }) => id);
  const summary = readFileSync(join(project.dir, ".benchgate/out/summary.md"), "utf8");
  const isNamed =
    blocked.length > 0 && blocked.every((id) => skills.loadingEdited.includes(id)) && summary.includes(skills.edited);

  printHead("A harmful edit to one skill", ["skills", "cases", "load it", "ran live", "live trials", "verdict"]);
  printRow([
    size.skills,
    size.cases,
    skills.loadingEdited.length,
    checked(String(live.length), String(live) === String(skills.loadingEdited)),
    spent.trials,
    checked(headline, verdict === "regression" && isNamed),
  ]);
}
