import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { CANNOT_RUN } from "../../src/grading/cannot-run.ts";
import { runCheck } from "../../src/grading/checks/run.ts";
import type { Evidence } from "../../src/grading/evidence.ts";
import { runProgram } from "../../src/lib/process/run.ts";
import { shellOf } from "../../src/lib/process/shell.ts";
import { excerpt } from "../../src/lib/text/cut.ts";
import { folder } from "../support/folders.ts";

const HIDDEN = {
  "quiet.sh": "! scan-x . 2>/dev/null\n",
  "careful.sh": "if command -v scan-x; then scan-x; fi\n",
  "branches.sh": "own() { :; }\nown\nif false; then scan-x; fi\n{ scan-x || ls; } 2>/dev/null\n",
  "compare.sh": "true\n",
};

function inFolder() {
  const dir = folder({ ...HIDDEN, file: "a secret\n", "sub/in.sh": "true\n" });
  const env = { PATH: process.env.PATH!, TOOL: "scan-x" };
  return {
    dir,
    exec: ([command, ...args]: readonly string[]) => runProgram({ command: command!, args, env, cwd: dir }),
  };
}

/** `passes`, `fails`, or `cannot run`, which is a failure that is not the agent's. */
async function outcomeOf(run: string, answer = "") {
  const { dir, exec } = inFolder();
  const notes = join(folder(), "the notes");
  const workspace = {
    dir,
    originOf: (path: string) => (path in HIDDEN ? "hidden" : undefined),
    readFile: (path: string) => ({ bytes: readFileSync(join(dir, path)) }),
    glob: async (pattern: string) => globSync(pattern, { cwd: dir }),
    run: async (command: (notes: string) => string[]) => ({
      ...(await exec(command(notes))),
      notes: existsSync(notes) ? readFileSync(notes, "utf8") : "",
    }),
  };
  const evidence = { workspace, trajectory: { prompt: "Write solve.py.", answer } } as unknown as Evidence;
  const { is, output } = await runCheck.test(runCheck.schema.parse({ run }), evidence);
  if (is === "held") return "passes";
  return output.startsWith(CANNOT_RUN) ? "cannot run" : "fails";
}

test.for([
  "! scan-x 2>/dev/null",
  "! scan-x >/dev/null 2>&1",
  "exec 2>/dev/null; ! scan-x",
  "scan-x 2>&1 | grep -v x",
  'test -z "$(scan-x 2>/dev/null)"',
  'test -z "`scan-x 2>/dev/null`"',
  "if scan-x 2>/dev/null; then exit 1; fi",
  "scan-x 2>/dev/null || true",
  '! "$TOOL" 2>/dev/null',
  "! timeout 5 scan-x 2>/dev/null",
  "! env A=1 scan-x 2>/dev/null",
  "! ls | xargs -n 1 scan-x 2>/dev/null",
  "! A=1 scan-x &>/dev/null",
  "f() { scan-x; }; ! f 2>/dev/null",
  "! ./verify.sh 2>/dev/null",
  "! sh compre.sh 2>/dev/null",
  "! node checks/a.js 2>/dev/null",
  "sh quiet.sh",
  "! sh -c scan-x",
  "! grep 'a\\(' file",
  "if true; then",
])("%j cannot run", async (script) => {
  expect(await outcomeOf(script)).toBe("cannot run");
});

test.for([
  "! grep secret file\ntrue",
  "! grep secret file # no secrets\ntrue",
  "! grep secret <<END\nsecret\nEND\ntrue",
  "! cat file |\n  grep secret\ntrue",
  "true && ! grep secret file\ntrue",
  "test -f nothing && grep a nothing\ntrue",
  "cd nowhere && ls\ntrue",
  "grep -q b file && echo found\ntrue",
  "for word in secret b; do\n  ! grep $word file\ndone",
  "if true; then\n  ! grep secret file\nfi\ntrue",
  "f() {\n  ! grep secret file\n  true\n}\nf",
  "test -f nothing; test -f file",
  "! grep secret file; ls",
  "for name in nothing file; do ls $name; done",
  "ls nothing; echo done",
  "ls nothing | tee log",
  "ls nothing 2>&1 | tail -5 | head -1",
  "ls nothing &>/dev/null",
  "! [ a == a ]",
  "! python3 solve.py 2>/dev/null",
  "! grep secret file *.js",
  "if grep -r secret file nowhere; then exit 1; fi",
  "grep secret nothing",
  "! grep secret file\r\ntrue\r\n",
  'true\ntest -z "$(for name in compare.sh file; do grep secret $name; done)"',
  "printf 'nothing\\nfile\\n' | while read name; do ls $name; done",
  "printf 'file\\nquiet.sh\\n' | while read name; do\n  ! grep secret $name\ndone",
  "jq() { cat; }; cat nothing | jq -e .ok",
  "{ seq 100000; exit 3; } | head -1",
  'ls nothing; echo "exit $?"',
  'ls nothing\necho "exit $?"',
  "! grep secret file\nls || code=$?",
  "ls nothing\ntrap 'code=$?' EXIT",
  "all() {\n  ls nothing\n  true\n}\nall\ncode=$?\nexit $code",
  "ls nothing | tee log\ntest ${PIPESTATUS[0]} = 0",
  "test -f nothing && sh compare.sh\ntrue",
  "{\n  cd nowhere && ls\n  ls\n} >log",
])("%j fails", async (script) => {
  expect(await outcomeOf(script)).toBe("fails");
});

test.for([
  "! grep b file\n! grep z file\ntrue",
  "grep -q b file && exit 1\ntrue",
  "grep -q b file && { echo found; exit 1; }\ntrue",
  "stop() { exit 1; }\ngrep -q b file && stop\ntrue",
  "[ -f .env ] && . ./.env\n[ -d old ] && rm -r old\n[ -f x ] && n=1\ntrue",
  "set +e\n! grep secret file\ntrue",
  "! grep secret file\ntest $? = 1",
  "if ! grep secret file\nthen exit 1; fi",
  'found=$(for name in nothing file; do\n  test -f $name && echo $name\ndone)\ntest "$found" = file',
  "ls nothing; test $? != 0",
  "ls nothing; expr $? != 0",
  "ls nothing 2>log; grep -q nothing log",
  "ls nothing 2>&1 | grep -q nothing",
  "yes | head -1",
  "scan-x -V || ls",
  "! command -v scan-x",
  "if command -v scan-x; then scan-x; fi",
  "cd sub && sh in.sh",
  "cp compare.sh sub/made; chmod +x sub/made; PATH=sub:$PATH made",
  "set -u; EMPTY=; $EMPTY ls",
  "sleep 9 & kill $!",
  "cat <<END | grep -q file\n$(ls file)\nEND",
  'test "$(ls $(ls file))" = file',
  "grep -q secret file>/dev/null",
  "sh careful.sh && sh branches.sh",
  "set -- a b; shift; export B=$1; test $B = b",
  "case $(ls file) in file) ls;; esac",
  "sh -c 'exit 2'\ntest $? = 2",
  "grep b file\ncode=$?\n[ $code = 1 ]",
  "sh -c 'exit 2' | tee log\n\n# a usage error\nif [ $? -ne 2 ]; then exit 1; fi",
  "true | sh -c 'exit 2' | tee log\ntest ${PIPESTATUS[1]} = 2",
  "command -v scan-x >/dev/null && scan-x\ntrue",
  "if scan-x --version 2>/dev/null; then scan-x; fi",
  "[ -f debug.log ] && cat debug.log\ntrue",
  'for name in *; do\n  [ -d "$name" ] && echo "$name" >>found\ndone\ngrep sub found',
  "for name in compare.sh file; do grep secret $name; done >found; test -s found",
  '{ ls nothing; echo "exit $?"; } >log; grep exit log',
  "(trap '' PIPE; seq 200000) | head -1 >first; test $(cat first) = 1",
  "seq 200000 | grep 1 | head -1",
  "while echo tick; do sleep 0.05; done | head -2",
  '#!/bin/bash\ngrep secret file\ntest -n "$UID"',
  "alias say=echo\nsay 'a\\nb' | tee log\ntest $(wc -l <log) = 2",
  'word=$(ls nothing; echo a)\ntest "$word" = a',
  'word=$(<file)\n[[ $word == "a secret" ]]',
  "test -f file\r\ngrep -q secret file\r\n",
  "! grep secret nothing",
  'log() {\n  [ -n "$VERBOSE" ] && echo "$1"\n  return 0\n}\nlog hello',
])("%j passes", async (script) => {
  expect(await outcomeOf(script)).toBe("passes");
});

test("a command that reads the answer cannot pass where its middle was cut", async () => {
  const [script, long] = ['test -z "$BENCHGATE_ANSWER"', "word ".repeat(100)];
  expect(await outcomeOf(script, long)).toBe("passes");
  expect(await outcomeOf(script, excerpt(long, 100))).toBe("fails");
  expect(await outcomeOf("true", excerpt(long, 100))).toBe("passes");
});

test.for<[string, number]>([
  ["cd nowhere && ls\ntrue", 2],
  ["! grep secret file\ntrue", 1],
  ["grep -q b file\nif [ $? = 1 ]; then exit 7; fi", 7],
  ['word=$(ls nothing; echo a)\r\ntest "$word" = a\r\n', 0],
  ["ls old >/dev/null 2>&1 && rm -r old\ntrue", 0],
  ["[ -f package.json ] && npm ci\ntrue", 0],
  [String.raw`test $(echo {\"a\":1,\"b\":2} | wc -w) = 1`, 0],
  ["test $(echo {1..3} | wc -w) = 3", 0],
])("the set-up %j exits %i", async ([script, exitCode]) => {
  expect((await inFolder().exec(shellOf(script))).exitCode).toBe(exitCode);
});
