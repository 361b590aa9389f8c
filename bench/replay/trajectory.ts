// A project with real tools whose output varies from run to run, and the commands that the scripted model runs in it.
import type { Move } from "../../test/support/model/script.ts";
import type { AgentName } from "./project.ts";

export const APP_FILES = {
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
export const APP = { path: "app", setup: `git init -q -b main && git add -A && ${GIT} commit -qm Start` };
export const RUBRIC = [{ file: "notes.txt", contains: "note" }];

export const COMMANDS = [
  "npm test",
  "pytest",
  "git status",
  "ls -l",
  "ls -la && date",
  "cc -Wall main.c -o main && ./main",
  `echo note >> notes.txt && git add -A && ${GIT} commit -m "Add a note" && git log -2`,
  "git log --oneline && git branch -v && git show --stat",
  "cd $(mktemp -d) && pwd && cd - > /dev/null",
];
export const DEV_SERVER =
  "node server.js > /tmp/server.log 2>&1 & until grep -qs Listening /tmp/server.log; do sleep 0.1; done; " +
  "curl -si localhost:3000; until grep -q GET /tmp/server.log; do sleep 0.1; done; kill $!; cat /tmp/server.log";

/** After ten seconds Codex shows a command as still running, unless the model asks it to wait. A busy machine takes that long. */
export function shell(use: AgentName, cmd: string): Move {
  if (use !== "codex") return { bash: cmd };
  const wait = { yield_time_ms: 120_000 };
  const input = `// @exec: ${JSON.stringify(wait)}\ntext(await tools.exec_command(${JSON.stringify({ cmd, ...wait })}))`;
  return { tool: "exec", input: { input } };
}
