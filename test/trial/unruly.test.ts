import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { folder } from "../support/folders.ts";
import { OK, needSandbox, processesUnder, promised, scripted } from "../support/trials.ts";

const QUICKLY = { timeout: "1s" };
const HIDDEN = { hidden: "hidden" };
const HIDDEN_FILES = { "evals/hidden/checks/test.txt": "real" };
const INTACT = [{ run: "grep -q real checks/test.txt" }];

const NOT_ROOT = ["--user", "--map-user=4000", "--map-group=4000"];

describe.for(["off", "on"])("with the sandbox %s", (sandbox) => {
  async function survives(context, tasks, rest = {}) {
    needSandbox(context, sandbox);
    const repo = scripted({ tasks, run: { sandbox, concurrency: 8 }, ...rest });
    const { exitCode } = await repo.once();
    expect(repo.outcomes()).toEqual(promised(tasks));
    expect([exitCode, repo.leftovers()]).toEqual([0, []]);
    return repo;
  }

  test("agents and checks that hang or leave daemons are ended with all that they started", async (context) => {
    const repo = await survives(context, {
      "fail-hangs": ["sleep 600", OK, QUICKLY],
      "fail-ignores-sigterm": ["trap '' TERM; setsid sleep 600 & while :; do sleep 600; done", OK, QUICKLY],
      "fail-exits-0-on-sigterm": ["trap 'exit 0' TERM; sleep 600 & wait", OK, QUICKLY],
      "fail-child-clears-its-environment": ["env -i setsid sleep 600 & wait", OK, QUICKLY],
      "fail-killed": ["kill -9 $$", OK],
      "pass-daemon-holds-pipes": [
        "setsid sh -c 'touch up; sleep 600' & until [ -f up ]; do sleep 0.1; done; echo done",
        [{ answer: { equals: "done" } }],
      ],
      "pass-daemon-is-gone-before-checks": [
        "setsid sh -c 'while :; do touch up; sleep 0.1; done' >/dev/null 2>&1 & until [ -f up ]; do sleep 0.1; done",
        [{ run: "sleep 0.2; rm up; sleep 0.5; test ! -f up" }],
      ],
      "fail-check-hangs": ["true", [{ run: "sleep 600 & sleep 600", ...QUICKLY }]],
    });
    expect(repo.trialOf("fail-hangs").cause).toContain("timed out");
    expect(repo.trialOf("fail-check-hangs").checks[0].output).toContain("timed out");
  });

  test("of a flood the start and end are kept, and binary output stays text", async (context) => {
    const flood = "yes flood | head -c 50000000";
    const repo = await survives(context, {
      "pass-floods": [
        `echo first; ${flood} >&2 & ${flood}; wait; echo last`,
        [{ answer: { contains: ["first", "last"] } }],
      ],
      "pass-binary": ["head -c 100000 /dev/urandom | tee noise.bin; printf '\\0' >> noise.bin", OK],
    });
    expect(repo.answerOf("pass-floods").length).toBeLessThan(1_100_000);
    expect(repo.answerOf("pass-binary")).toMatch(/\uFFFD/);
    expect(repo.diffOf("pass-binary")).toContain("a binary file of 100001 bytes");
  });

  test("an agent need not read its prompt", async (context) => {
    await survives(context, { pass: ["word ".repeat(60_000), OK] }, { treatment: { agent: { command: "true" } } });
  });

  test("a wrecked workspace is graded and then removed", async (context) => {
    const repo = await survives(
      context,
      {
        "fail-deleted": ['echo x > out; rm -rf "$PWD" "$HOME"; true', [{ run: "test -f out" }]],
        "pass-deleted": ['rm -rf "$PWD" "$(dirname "$BENCHGATE_REPORT")"; true', INTACT, HIDDEN],
        "pass-folder-in-the-way": ["mkdir -p checks/test.txt/x", INTACT, HIDDEN],
        "fail-pipe": ["mkfifo out", [{ file: "out", contains: "x" }]],
        "fail-link-loop": ["ln -s a b; ln -s b a; ln -s . self", [{ file: "a" }]],
        "fail-huge-file": ["truncate -s 100G out", [{ file: "out", lacks: "x" }]],
        "pass-deep": [`mkdir -p $(yes ${"d".repeat(100)}/ | head -n 50 | tr -d '\\n')`, OK],
        "pass-odd-names": ["touch \"$(printf 'a\\nb')\" \"$(printf '\\377')\" ./-rf", OK],
      },
      { files: HIDDEN_FILES },
    );
    expect(repo.trialOf("fail-link-loop").checks[0].output).toBe("a is a loop of links.");
  });

  test("files that an agent made unreadable are graded and removed, by a user whom modes can stop", async (context) => {
    needSandbox(context, sandbox);
    const locks = "mkdir -p checks a/b ~/c; touch a/b/f checks/test.txt; chmod 0 a/b/f a/b a checks/* checks ~/c .";
    const tasks = {
      "pass-locked": [locks, INTACT, HIDDEN],
      "pass-is-stopped-by-modes": ["echo x > out; chmod 0 out; ! cat out", OK],
    };
    const repo = scripted({ tasks, run: { sandbox }, files: HIDDEN_FILES });
    const { exitCode } = await repo.unshared(context, NOT_ROOT, "once");
    expect([exitCode, repo.outcomes(), repo.leftovers()]).toEqual([0, promised(tasks), []]);
  });

  test("a report that is broken, huge or a pipe leaves the figures unknown", async (context) => {
    const repo = await survives(context, {
      "pass-broken": [`echo '{"costUsd": 1' > "$BENCHGATE_REPORT"`, OK],
      "pass-huge": ['truncate -s 5G "$BENCHGATE_REPORT"', OK],
      "pass-pipe": ['mkfifo "$BENCHGATE_REPORT"', OK],
    });
    for (const trial of repo.trials()) expect(trial).toMatchObject({ costUsd: null, warning: expect.any(String) });
  });
});

test("a pattern that backtracks for ever is an error that names it", async () => {
  const [answer, pattern] = [`echo '"${"a".repeat(60)}!"'`, "(a+)+$"];
  const tasks = {
    "error-matches": [answer, [{ answer: { matches: pattern } }]],
    "error-schema": [answer, [{ answer: { schema: { pattern } } }]],
  };
  const repo = scripted({ tasks });
  expect((await repo.once()).exitCode).toBe(2);
  expect(repo.outcomes()).toEqual(promised(tasks));
  expect(repo.trialOf("error-matches").cause).toContain(pattern);
  expect(repo.leftovers()).toEqual([]);
});

test("the next run clears up after one that was killed", async () => {
  const notes = folder();
  const repo = scripted({ tasks: { a: [`test -f ${notes}/up || { touch ${notes}/up; sleep 600; }`, OK] } });
  const killed = repo.once();
  await vi.waitUntil(() => existsSync(join(notes, "up")), 60_000);
  killed.kill("SIGKILL");
  await killed;
  expect(processesUnder(repo.tmp)).not.toEqual([]);
  expect((await repo.once()).exitCode).toBe(0);
  expect(repo.leftovers()).toEqual([]);
});
