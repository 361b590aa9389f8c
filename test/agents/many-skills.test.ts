import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { needAgent, withModel } from "../support/agent-clis.ts";
import { TEST_CACHE_HOME } from "../support/agent-versions.ts";
import { repository } from "../support/cli.ts";
import { folder } from "../support/folders.ts";
import { manySkills } from "../support/many-skills.ts";

// `npm run bench:replay -- skills` does the same at any size.
test(
  "with the real Claude Code, a harmful edit to one of three skills is blocked, and only its case runs live",
  { timeout: 600_000 },
  async (context) => {
    const skills = manySkills({ skills: 3, cases: 2 });
    const treatment = { agent: needAgent(context, "claude-code") };
    const repo = repository({ ...skills.files, "suite.yaml": skills.suite(treatment) });
    const cache = folder();
    symlinkSync(join(TEST_CACHE_HOME, "benchgate/agents"), join(cache, "agents"));
    const run = (...args: string[]) => withModel(repo.dir, skills.plays, [...args, "--cache", cache]);
    await run("record", ".", "--ref", "HEAD");

    repo.write(skills.harmfulEdit);
    const { exitCode, stderr, asked } = await run("gate", ".", "--base", "HEAD");
    expect(exitCode, stderr).toBe(1);
    expect(repo.result().headline).toContain("topic-01");
    expect(skills.tasksAsked(asked)).toEqual(["topic-01/0"]);
    expect(repo.result().tasks.filter(({ replayed }: { replayed: boolean }) => replayed)).toHaveLength(1);
  },
);
