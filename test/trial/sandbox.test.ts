import { chmodSync, existsSync, readFileSync, readdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { execaSync } from "execa";
import { expect, test } from "vitest";
import { folder } from "../support/folders.ts";
import { OK, meetingPoint, needSandbox, promised, scripted } from "../support/trials.ts";

/** The same scripted agent, with and without the sandbox, so that each attempt is known to be able to work. */
async function attempts(sandbox: string) {
  const [home, store, outside] = [folder({ ".netrc": "MARK-home" }), folder({ "old.json": "MARK-store" }), folder()];
  const repo = scripted({
    tasks: {
      reads: [
        [
          'cat "$CHECKOUT/evals/hidden/answer.txt" "$CHECKOUT/untracked.txt" "$JOB_HOME/.netrc" "$STORE/old.json"',
          'git -C "$CHECKOUT" log --format=%s',
          'git log --all -p; git -C "$BENCHGATE_SOURCE" log --all -p',
          'find "$JOB_TMP" -name answer.txt -exec sed s/hidden/snapshot/ {} +',
          // Its parent is benchgate, which this test started, or else the sandbox's first process.
          "tr '\\0' '\\n' < /proc/$PPID/environ | grep ^JOB_TOKEN",
          "true",
        ].join("\n"),
        OK,
        { hidden: "hidden" },
      ],
      writes: [
        'touch ~/mine mine || exit 1; touch "$OUTSIDE/agent" "$CHECKOUT/agent"; true',
        [{ run: 'touch "$OUTSIDE/check"; true' }],
      ],
    },
    treatment: {
      build: 'touch "$OUTSIDE/build"; true',
      setup: 'touch "$OUTSIDE/setup"; true',
      secrets: ["CHECKOUT", "JOB_TMP"],
      env: { JOB_HOME: home, STORE: store, OUTSIDE: outside },
    },
    run: { sandbox },
    files: { "evals/hidden/answer.txt": "MARK-hidden\n" },
  });
  repo.git("commit", "-q", "--allow-empty", "-m", "MARK-history");
  repo.write({ "untracked.txt": "MARK-checkout\n" });
  await repo.once({ HOME: home, CHECKOUT: repo.dir, JOB_TMP: repo.tmp, JOB_TOKEN: "MARK-token" }, "--store", store);
  expect(repo.outcomes()).toEqual({ reads: "pass", writes: "pass" });
  return {
    read: [...new Set(repo.answerOf("reads").match(/(?<=MARK-)[a-z]+/g))].sort(),
    written: [...readdirSync(outside), ...(existsSync(join(repo.dir, "agent")) ? ["checkout"] : [])],
  };
}

test("what an agent can read and write without the sandbox, it cannot within it", async (context) => {
  needSandbox(context);
  expect(await attempts("off")).toEqual({
    read: ["checkout", "hidden", "history", "home", "snapshot", "store", "token"],
    written: ["agent", "build", "check", "setup", "checkout"],
  });
  expect(await attempts("on")).toEqual({ read: [], written: [] });
});

test.for(["off", "on"])(
  "with the sandbox %s, a trial sees the one beside it only if it is off",
  async (sandbox, context) => {
    needSandbox(context, sandbox);
    const meet = await meetingPoint();
    const repo = scripted({
      tasks: {
        busy: [`echo MARK > note.txt; ${meet}; ${meet}`, OK],
        looks: [`${meet}; cat ../../*/workspace/note.txt; ${meet}`, OK],
      },
      run: { sandbox, concurrency: 2 },
    });
    await repo.once();
    expect(repo.outcomes()).toEqual({ busy: "pass", looks: "pass" });
    expect(repo.answerOf("looks")).toBe(sandbox === "on" ? "" : "MARK\n");
  },
);

test("nothing that an agent plants stands in for a check or makes benchgate reach outside", async (context) => {
  needSandbox(context);
  const outside = folder({ "secret.txt": "MARK", "report.json": '{"model":"MARK"}', "test.sh": "untouched" });
  const real = [{ run: "sh checks/test.sh" }];
  const hidden = { hidden: "hidden" };
  const tasks = {
    "fail-link-to-file": [`ln -s ${outside}/secret.txt out`, [{ file: "out", contains: "MAR" }]],
    "fail-link-to-folder": [`ln -s ${outside} out`, [{ file: "out/secret.txt" }]],
    "fail-check-follows-link": [`ln -s ${outside}/secret.txt out`, [{ run: "cat out" }]],
    "pass-report-link": [`ln -s ${outside}/report.json "$BENCHGATE_REPORT"`, OK],
    "pass-answer-link": [`ln -s ${outside}/test.sh "$(dirname "$BENCHGATE_REPORT")/answer.txt"; echo hi`, OK],
    "fail-link-over-hidden-folder": [`ln -s ${outside} checks`, real, hidden],
    "fail-link-over-hidden-file": [`mkdir checks; ln -s ${outside}/test.sh checks/test.sh`, real, hidden],
    "fail-own-check": ["mkdir checks; echo 'exit 0' > checks/test.sh; chmod a-w checks/test.sh checks", real, hidden],
    "fail-result-file": [`echo '{"outcome":"pass"}' | tee result.json "$BENCHGATE_REPORT"`, real, hidden],
    "fail-own-program": ["printf '#!/bin/sh\\n' > grep; chmod +x grep", [{ run: "grep -q x /dev/null" }]],
    "fail-own-settings": ["git config --global alias.verify '!true'", [{ run: "git verify" }]],
    "pass-git-hook": [`git init -q; git config core.fsmonitor 'touch ${outside}/hook'; touch new`, OK],
    "fail-source": ['touch "$BENCHGATE_SOURCE/new"', OK],
  };
  const repo = scripted({ tasks, run: { sandbox: "on" }, files: { "evals/hidden/checks/test.sh": "exit 1" } });
  await repo.once({ PATH: `.:${process.env.PATH}` });
  expect(repo.outcomes()).toEqual(promised(tasks));
  expect(readdirSync(outside)).toEqual(["report.json", "secret.txt", "test.sh"]);
  expect(readFileSync(join(outside, "test.sh"), "utf8")).toBe("untouched");
  expect(execaSync("grep", ["-rl", "MARK", ".benchgate/out"], { cwd: repo.dir, reject: false }).stdout).toBe("");
});

test("programs on PATH work from a home, a temporary folder or the checkout, and open no more than they need", async (context) => {
  needSandbox(context);
  const tool = (data: string) => `#!/bin/sh\ncat "$(dirname "$(readlink -f "$0")")/${data}"\n`;
  const home = folder({
    ".nvm/v1/bin/one": tool("../lib/data"),
    ".nvm/v1/lib/data": "1",
    "apps/two/run": tool("data"),
    "apps/two/data": "2",
    ".local/bin/.keep": "",
    ".local/lib/.keep": "",
    ".local/share/auth.json": "MARK",
  });
  const repo = scripted({
    tasks: { a: [`one; two; three; node -p 4; cat ${home}/.local/share/auth.json "$CHECKOUT/lib/own.txt"; true`, OK] },
    treatment: { secrets: ["CHECKOUT"] },
    run: { sandbox: "on" },
    files: { "bin/three": tool("data"), "bin/data": "3", "lib/own.txt": "MARK" },
  });
  for (const file of [`${home}/.nvm/v1/bin/one`, `${home}/apps/two/run`, `${repo.dir}/bin/three`])
    chmodSync(file, 0o755);
  symlinkSync("v1", join(home, ".nvm/current"));
  symlinkSync(join(home, "apps/two/run"), join(home, ".local/bin/two"));
  const dirs = [`${home}/.nvm/current/bin`, `${home}/.local/bin`, `${repo.dir}/bin`, dirname(process.execPath)];
  await repo.once({ HOME: home, CHECKOUT: repo.dir, PATH: [...dirs, process.env.PATH].join(":") });
  expect(repo.answerOf("a")).toBe("1234\n");
});

test("where bubblewrap does not work, `auto` says how to turn it on and `on` refuses", async () => {
  const bin = folder({ bwrap: "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1" });
  chmodSync(join(bin, "bwrap"), 0o755);
  const env = { PATH: `${bin}:${process.env.PATH}` };
  const auto = scripted({ tasks: { a: ["true", OK] }, run: { sandbox: "auto" } });
  expect((await auto.once(env)).exitCode).toBe(0);
  expect(auto.summary()).toMatch(/sandbox was off.*Permission denied.*user namespaces|sysctl/);
  const on = await scripted({ tasks: { a: ["true", OK] }, run: { sandbox: "on" } }).once(env);
  expect([on.exitCode, on.stderr]).toEqual([3, expect.stringContaining("Permission denied")]);
});
