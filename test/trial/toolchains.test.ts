import { chmodSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folder } from "../support/folders.ts";
import { needProgram } from "../support/needs.ts";
import { OK, needSandbox, scripted } from "../support/trials.ts";

interface Toolchain {
  files?: Record<string, string>;
  setup?: string;
  /** The agent's script. It prints `word` last. */
  use: string;
  word?: string;
}

// No package is fetched. Where there is a `setup`, the agent edits the code and then runs what was set up.
const edit = (file: string) => `sed -i s/old/new/ ${file}`;
const TOOLCHAINS: Record<string, Toolchain> = {
  cargo: {
    files: { "Cargo.toml": '[package]\nname = "a"\nedition = "2021"', "src/main.rs": 'fn main() { println!("old") }' },
    setup: "cargo build --offline",
    use: `${edit("src/main.rs")} && cargo run --offline -q`,
  },
  go: {
    files: {
      "go.mod": "module a\ngo 1.18",
      "main.go": 'package main\nimport "os"\nfunc main() { os.Stdout.WriteString("old") }',
    },
    use: `${edit("main.go")} && go vet -n . 2>/dev/null && gofmt main.go | grep -o new && go env GOMODCACHE`,
    word: "/sandbox/home/go/pkg/mod",
  },
  uv: {
    files: {
      "pyproject.toml":
        '[project]\nname = "a"\nversion = "1"\nscripts.a = "a:main"\n[build-system]\nrequires = ["uv_build"]\nbuild-backend = "uv_build"',
      "src/a/__init__.py": 'def main(): print("old", end="")',
    },
    setup: "uv sync --offline",
    use: `${edit("src/a/__init__.py")} && .venv/bin/a`,
  },
  java: {
    files: {
      "A.java":
        'class A { public static void main(String[] a) { System.out.println(System.getProperty("user.home")); } }',
    },
    use: "java A.java",
    word: "/sandbox/home",
  },
  mvn: { use: "mvn -o -X validate | grep -o 'local repository at .*'", word: "/sandbox/home/.m2/repository" },
};

test.for(Object.keys(TOOLCHAINS))("%s works in the sandbox", async (program, context) => {
  needSandbox(context);
  needProgram(context, program);
  const { files = { x: "" }, setup, use, word = "new" } = TOOLCHAINS[program];
  const repo = scripted({
    tasks: { a: [use, OK] },
    suite: { library: { path: "app", setup } },
    run: { sandbox: "on" },
    files: Object.fromEntries(Object.entries(files).map(([name, text]) => [`evals/app/${name}`, text])),
  });
  const { exitCode, stderr } = await repo.once();
  expect(exitCode, stderr).toBe(0);
  expect(repo.answerOf("a").trim().slice(-word.length), repo.trialOf("a").cause).toBe(word);
});

test("a version manager finds its toolchains in the user's home, and a setup action's variables arrive", async (context) => {
  needSandbox(context);
  const home = folder({
    ".cargo/bin/proxy":
      '#!/bin/sh\ncat "$RUSTUP_HOME/toolchains/$RUSTUP_TOOLCHAIN" "$JAVA_HOME/release" "$LD_LIBRARY_PATH/x"',
    ".cargo/credentials.toml": "MARK",
    ".rustup/toolchains/stable": "1",
    "jdk/release": "2",
    "python/lib/x": "3",
  });
  chmodSync(join(home, ".cargo/bin/proxy"), 0o755);
  const repo = scripted({
    tasks: { a: [`proxy; cat ${home}/.cargo/credentials.toml; true`, OK] },
    run: { sandbox: "on" },
  });
  const variables = {
    RUSTUP_TOOLCHAIN: "stable",
    JAVA_HOME: `${home}/jdk`,
    LD_LIBRARY_PATH: `${home}/python/lib`,
    RUSTUP_HOME: undefined!,
  };
  await repo.once({ HOME: home, PATH: `${home}/.cargo/bin:${process.env.PATH}`, ...variables });
  expect(repo.answerOf("a")).toBe("123");
});

test("without the sandbox, Maven does not use the user's own repository", async (context) => {
  needProgram(context, "mvn");
  const repo = scripted({ tasks: { a: [`${TOOLCHAINS["mvn"].use}; echo "$HOME"`, OK] } });
  await repo.once();
  const [said, home] = repo.answerOf("a").trim().split("\n").slice(-2);
  expect([said, readdirSync(repo.tmp)]).toEqual([`local repository at ${home}/.m2/repository`, []]);
});
