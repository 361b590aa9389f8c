import { cpSync, readFileSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { seededRandom, shuffled } from "../../src/decide/stats/random.ts";
import { mean, sum } from "../../src/decide/stats/sums.ts";
import type { Result } from "../../src/report/scorecard/result.ts";
import type { Run, TrialRecord } from "../../src/results/model.ts";
import { writeFiles } from "../../test/support/folders.ts";
import type { Move, Play } from "../../test/support/model/script.ts";
import { serveModel } from "../../test/support/model/server.ts";
import { checked, printHead, printRow } from "../figures.ts";
import { type AgentName, projectIn, treatmentOf } from "./project.ts";
import { startSubagents, subagentPlays } from "./subagents.ts";

const LIBRARY = {
  "app/package.json": '{ "name": "app", "version": "1.0.0", "type": "module", "scripts": { "test": "node --test" } }',
  "app/sum.test.js":
    'import assert from "node:assert";\nimport test from "node:test";\ntest("adds", () => {});\ntest("fails", () => assert.equal(1 + 1, 3));\n',
  "app/test_sum.py": "def test_adds():\n    assert 1 + 1 == 2\n\ndef test_fails():\n    assert object() is None\n",
  "app/main.c": 'int main(void) { int unused; puts("hello"); return 0; }\n',
  "app/server.js": `import { createServer } from "node:http";
const server = createServer((request, response) => {
  const started = performance.now();
  response.end("hello");
  console.log(\`\${new Date().toISOString()} GET \${request.url} 200 \${(performance.now() - started).toFixed(3)} ms\`);
});
server.listen(3000, () => console.log(\`Listening on http://localhost:3000 (pid \${process.pid})\`));
`,
  "app/.gitignore": "__pycache__\n.pytest_cache\n",
};

const GIT = "git -c user.name=Dev -c user.email=dev@example.com";
const COMMANDS = [
  "npm test",
  "pytest",
  "git status",
  "ls -l",
  "ls -la && date",
  "cc -Wall main.c -o main && ./main",
  `echo note >> notes.txt && git add -A && ${GIT} commit -m "Add a note" && git log -2`,
  "git log --oneline",
  "node server.js > /tmp/server.log 2>&1 & curl -si --retry 30 --retry-connrefused --retry-delay 1 localhost:3000; sleep 0.5; kill $!; cat /tmp/server.log",
  "cd $(mktemp -d) && pwd && cd - > /dev/null",
];

/** After ten seconds Codex shows a command as still running, unless the model asks it to wait. A busy machine takes that long. */
function shell(use: AgentName, cmd: string): Move {
  if (use !== "codex") return { bash: cmd };
  const wait = { yield_time_ms: 120_000 };
  const input = `// @exec: ${JSON.stringify(wait)}\ntext(await tools.exec_command(${JSON.stringify({ cmd, ...wait })}))`;
  return { tool: "exec", input: { input } };
}

/** Time zones 26 hours apart put the replay on another day for every program, with no change to the machine's clock. */
const [WEST, EAST] = ["Etc/GMT+12", "Etc/GMT-14"];

/** How often a long trial with real, noisy tools matches its recording. Each task has its own order of commands. */
export async function measureNoise(dir: string, agents: AgentName[], trials: number): Promise<void> {
  printHead("Replays that matched, on another day and in another folder", [
    "agent",
    "matched",
    "requests per trial",
    "recording",
    "replay's time over live",
  ]);
  for (const use of agents) {
    const tasks = Array.from({ length: trials }, (_, n) => ({
      id: `job-${n}`,
      prompt: `Do job ${n}.`,
      rubric: [{ file: "notes.txt", contains: "note" }],
    }));
    const plays = tasks.map(({ prompt }, n): Play => {
      const commands = shuffled(COMMANDS, seededRandom(n)).map((command) => shell(use, command));
      return {
        when: [prompt],
        moves: [...commands.slice(0, 5), ...startSubagents(use), ...commands.slice(5), { say: "Done." }],
      };
    });
    const model = await serveModel([...plays, ...subagentPlays(use)]);
    const { treatment, files } = await treatmentOf(use, model.url);
    const suite = {
      name: "noise",
      library: { path: "app", setup: `git init -q -b main && git add -A && ${GIT} commit -qm Start` },
      treatments: { current: treatment },
      tasks,
      gate: { budget: { trials } },
      // Codex tells the model the time zone, which differs here only to change the day.
      run: { masks: ["(?<=<timezone>).*", "(?<=:\\d\\d )(-12|\\+14)(?= \\d{4})"] },
    };
    const project = await projectIn(dir, { ...LIBRARY, ...files, "suite.yaml": stringify(suite) });
    await project.run(["record", ".", "--ref", "HEAD"], { env: { TZ: WEST } });
    const requests = model.asked.length / trials;
    const log = readFileSync(join(project.dir, ".benchgate/out/trials.jsonl"), "utf8").split("\n").filter(Boolean);
    const live = log.map((line) => JSON.parse(line) as TrialRecord).filter(({ outcome }) => outcome === "pass");
    const subagents = subagentPlays(use).filter(({ when }) =>
      model.asked.some(({ body }) => body.includes(when![0]!) && !body.includes("Do job")),
    );
    if (live.length < trials || subagents.length < startSubagents(use).slice(0, 2).length) {
      console.error(
        `${use}: ${live.length} trials passed and ${subagents.length} subagents ran`,
        log[0]?.slice(0, 1500),
      );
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
    const header = JSON.parse(readFileSync(join(elsewhere, ".benchgate/out/run.json"), "utf8")) as Run["header"];
    const replaySeconds = mean(
      header.tasks.flatMap(({ replay }) => replay?.outcomes?.map(({ seconds }) => seconds ?? 0) ?? []),
    );
    const ratio = (replaySeconds ?? Number.NaN) / mean(live.map(({ seconds }) => seconds ?? 0))!;
    const kept = join(project.cache, "recordings");
    const sizes = readdirSync(kept, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".br"));
    const kilobytes = sum(sizes.map((name) => statSync(join(kept, name)).size)) / sizes.length / 1000;
    printRow([
      use,
      checked(`${matched} of ${trials}`, matched >= 0.9 * trials),
      requests.toFixed(0),
      checked(`${kilobytes.toFixed(0)} KB`, kilobytes < 100),
      checked(ratio.toFixed(2), ratio <= 1.2),
    ]);
    model.close();
  }
}
