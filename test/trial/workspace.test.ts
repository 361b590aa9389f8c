import { cpSync, readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { execaSync } from "execa";
import { describe, expect, test } from "vitest";
import { folder } from "../support/folders.ts";
import { OK, needSandbox, promised, scripted } from "../support/trials.ts";

const EDITS = [
  "sed -i s/two/2/ a.txt; rm b.txt; rm -r deep; mkdir deep; echo again > deep/new.txt; chmod +x run.sh",
  "printf 'no end' > 'with space.txt'; echo more >> given.txt; touch same.txt; ln -s a.txt link",
  "mkdir node_modules; echo x > node_modules/x",
].join("; ");
const SMALL = {
  "evals/app/a.txt": "one\ntwo\nthree\n",
  "evals/app/b.txt": "b\n",
  "evals/app/same.txt": "same\n",
  "evals/app/run.sh": "true\n",
  "evals/app/deep/er/c.txt": "c\n",
  "evals/app/test.sh": "exit 0\n",
  "evals/given/given.txt": "given\n",
  "evals/hidden/test.sh": "test -f done\n",
};
const BULK = Object.fromEntries(Array.from({ length: 1000 }, (_, n) => [`evals/app/bulk/${n}`, ""]));

describe.for([
  ["a copy", "off", {}],
  ["a large copy", "off", BULK],
  ["a copy in the sandbox", "on", {}],
  ["an overlay", "on", BULK],
] as const)("in %s", ([, sandbox, bulk]) => {
  test("trials start fresh, hidden files come after the agent, and git can apply the diff", async (context) => {
    needSandbox(context, sandbox);
    const hidden = { hidden: "hidden" };
    const tasks = {
      "pass-edit": [EDITS, [{ file: "a.txt", contains: "2" }, { run: "test ! -e deep/er" }], { files: "given" }],
      "pass-fresh": [
        "grep ' [^ ]*/workspace ' /proc/mounts; true",
        [{ file: "b.txt" }, { file: "given.txt", absent: true }],
      ],
      "pass-hidden": [
        "grep -q exit test.sh && touch done",
        [{ run: "sh test.sh" }, { file: "test.sh", unchanged: true }],
        hidden,
      ],
      "fail-hidden": ["echo 'exit 0' > test.sh", [{ run: "sh test.sh" }], hidden],
    };
    const repo = scripted({
      tasks,
      suite: { library: { path: "app" } },
      run: { sandbox, concurrency: 1 },
      files: { ...SMALL, ...bulk },
    });
    await repo.once();
    expect(repo.outcomes()).toEqual(promised(tasks));
    expect(repo.answerOf("pass-fresh").startsWith("overlay")).toBe(bulk === BULK && sandbox === "on");
    expect([repo.diffOf("pass-fresh"), repo.leftovers()]).toEqual(["", []]);

    const diff = repo.diffOf("pass-edit");
    expect(diff).not.toMatch(/same\.txt|node_modules/);
    const [patched, edited] = [folder(), folder()];
    for (const dir of [patched, edited]) {
      for (const layer of ["app", "given"]) cpSync(join(repo.dir, "evals", layer), dir, { recursive: true });
    }
    execaSync("git", ["apply"], { cwd: patched, input: diff });
    execaSync("sh", ["-c", `${EDITS}; rm -r node_modules`], { cwd: edited });
    expect(execaSync("git", ["diff", "--no-index", patched, edited]).stdout).toBe("");
  });
});

describe.for(["off", "on"])("with the sandbox %s", (sandbox) => {
  test("every program gets the same few variables and none of the job's others", async (context) => {
    needSandbox(context, sandbox);
    const repo = scripted({
      tasks: { a: ['cat "$BENCHGATE_SOURCE/build.env" setup.env; env; ls -A ~', [{ run: "env; false" }]] },
      treatment: {
        build: "env > build.env",
        setup: "env > setup.env",
        env: { REGION: "test", TOOL: "${BENCHGATE_SOURCE}/bin" },
        secrets: ["KEY"],
      },
      run: { sandbox },
    });
    await repo.once({
      KEY: "made-up-key",
      OTHER: "x",
      LC_TIME: "C",
      no_proxy: "a.test",
      PATH: `/usr/bin:.::${process.env.PATH}`,
    });
    const lines = `${repo.answerOf("a")}${repo.trialOf("a").checks[0].output}`.split("\n");
    const count = (pattern: RegExp) => lines.filter((line) => pattern.test(line)).length;
    expect(
      count(/^(REGION=test|KEY=\[redacted\]|TOOL=\/.*\/source\/bin|LC_TIME=C|no_proxy=a.test)$/),
    ).toBeGreaterThanOrEqual(15);
    expect(count(/^PATH=.*:\.?:/)).toBe(0);
    expect(new Set(lines.filter((line) => line.startsWith("HOME="))).size).toBeGreaterThanOrEqual(
      sandbox === "on" ? 1 : 3,
    );
    const allowed =
      /^(BENCHGATE_(SOURCE|TASK|TRIAL|SEED|REPORT|ANSWER|SESSION|MESSAGES)|PATH|HOME|TMPDIR|(OLD)?PWD|SHLVL|_|\w+_(HOME|ROOT|DIR)|MAVEN_OPTS|REGION|TOOL|KEY|TZ|LANG\w*|LC_\w+|\w+_PROXY|\w*(CERT|_CA)\w*)=/i;
    expect(
      repo
        .answerOf("a")
        .trim()
        .split("\n")
        .filter((line) => !allowed.test(line)),
    ).toEqual([]);
    expect(lines).toEqual(expect.arrayContaining(["BENCHGATE_TASK=a", "BENCHGATE_TRIAL=0"]));
  });

  test("a setup that writes to the source breaks its arm", async (context) => {
    needSandbox(context, sandbox);
    const repo = scripted({
      tasks: { a: ["true", OK] },
      treatment: { setup: 'touch "$BENCHGATE_SOURCE/late"' },
      run: { sandbox },
    });
    const { exitCode, stderr } = await repo.once();
    expect([exitCode, stderr]).toEqual([3, expect.stringMatching(/setup of current[^]*late/)]);
  });
});

test("without the sandbox, a trial that writes to the source stops the run", async () => {
  const { exitCode, stderr } = await scripted({ tasks: { a: ['touch "$BENCHGATE_SOURCE/note"', OK] } }).once();
  expect([exitCode, stderr]).toEqual([3, expect.stringContaining("changed `note` in $BENCHGATE_SOURCE")]);
});

test("a library is set up once for all arms and runs, and a failed set-up is not kept", async () => {
  const [cache, notes] = [folder(), folder()];
  const setup = `echo ran >> ${notes}/runs; test -f ${notes}/online && touch installed || { touch ${notes}/online; exit 1; }`;
  const agent = { command: "true" };
  const repo = scripted({
    tasks: { a: ["true", [{ file: "installed" }]] },
    suite: { library: { path: "app", setup }, treatments: { one: { agent }, two: { agent, setup: "touch own" } } },
    files: SMALL,
  });
  expect((await repo.once({}, "--cache", cache)).stderr).toContain("The library's setup failed");
  for (const _ of [1, 2]) await repo.once({}, "--cache", cache);
  expect(repo.trials().map(({ outcome }) => outcome)).toEqual(["pass", "pass"]);
  expect(readFileSync(join(notes, "runs"), "utf8")).toBe("ran\nran\n");
  expect(readdirSync(join(repo.dir, "evals/app"))).not.toContain("installed");
});

test.for([
  ["exits 75 twice", 2, "exit 75", 0],
  ["fails once", 1, "exit 1", 0],
  ["fails twice", 2, "exit 1", 1],
  ["never reaches its registry", 9, "echo npm error code ECONNRESET; exit 1", 2],
] as const)("a candidate's build that %s is tried again from a clean copy", async ([, times, failure, exitCode]) => {
  const notes = folder();
  const build = `mkdir clean; echo >> ${notes}/tries; [ $(wc -l < ${notes}/tries) -gt ${times} ] || { ${failure}; }`;
  const repo = scripted({
    tasks: { a: ["true", OK] },
    treatment: { build: "sh -e build.sh" },
    run: { retries: 2 },
    files: { "build.sh": "" },
  });
  repo.write({ "build.sh": build });
  expect((await repo.run("gate", "evals", "--base", "HEAD")).exitCode).toBe(exitCode);
});

test("tasks with awkward ids each keep their own transcript, within the run's folder", async () => {
  const ids = ["../a", "..:a", "订单", "x".repeat(200)];
  const repo = scripted({ tasks: Object.fromEntries(ids.map((id) => [id, ['echo "$BENCHGATE_TASK"', OK]])) });
  await repo.once();
  expect(ids.map((id) => repo.answerOf(id).trim())).toEqual(ids);
  for (const { detail } of repo.trials()) expect(detail).toMatch(/^trials\/[^./][^/:]*\/current-1(\.2)?$/);
});

test("a variable that the system cannot pass on is refused by name", async () => {
  const repo = scripted({ tasks: { a: ["true", OK] }, treatment: { env: { LONG: "x".repeat(140_000) } } });
  const { exitCode, stderr } = await repo.once();
  expect([exitCode, stderr]).toEqual([3, expect.stringContaining("LONG is over 128 KB")]);
});
