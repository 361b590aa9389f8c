import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { hub } from "../action/rig/hub.ts";
import { benchgate } from "../support/cli.ts";
import { folder } from "../support/folders.ts";
import { product, suite } from "../support/product.ts";

const on = (platform: string) => {
  const preload = `Object.defineProperty(process, "platform", { value: "${platform}" })`;
  return { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(preload)}` };
};

test.for([
  ["win32", ["gate", "evals", "--base", "HEAD"], "Run it in WSL"],
  ["win32", ["init", "--yes"], "Run it in WSL"],
  ["freebsd", ["run", "evals"], "Run it on Linux"],
] as const)(
  "on %s the command line says where it runs, before it writes anything",
  async ([platform, args, advice]) => {
    const [repo, TMPDIR] = [product(), folder()];
    const { exitCode, stderr } = await benchgate(repo.dir, [...args], { ...on(platform), TMPDIR });
    expect([exitCode, stderr]).toEqual([
      3,
      expect.stringContaining(`Linux and macOS, and this is ${platform}. ${advice}`),
    ]);
    expect([repo.git("status", "--porcelain", "--ignored"), readdirSync(TMPDIR)]).toEqual(["", []]);
  },
);

test("on Windows the Action fails with the same advice, whatever fail-on says, and calls no API", async () => {
  const github = await hub();
  const run = await github.run(github.openPull({ note: "" }).event(), {
    env: on("win32"),
    with: { "fail-on": "never" },
  });
  expect([run.exitCode, run.outputs.verdict]).toEqual([3, "inconclusive"]);
  expect(run.errors).toContain("this is win32. Run it in WSL, or on a Linux runner.");
  expect([github.trials(), github.api.calls]).toEqual([0, []]);
});

test("macOS is not refused, and is told that it has no sandbox", async () => {
  const repo = product({ "evals/suite.yaml": suite({ run: { sandbox: "auto" } }) });
  expect((await benchgate(repo.dir, ["run", "evals", "--trials", "1"], on("darwin"))).exitCode).toBe(0);
  expect(repo.summary()).toContain("It needs Linux.");
});
