import { randomBytes } from "node:crypto";
import { mkdirSync, readFileSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { fetchRemote } from "../../src/git/remote.ts";
import { hashFiles } from "../../src/git/snapshot.ts";
import { CLI, benchgate, repository } from "../support/cli.ts";
import { folder } from "../support/folders.ts";
import { gitIn } from "../support/git.ts";
import { needNamespace } from "../support/namespace.ts";
import { needProgram } from "../support/needs.ts";

/** The agent answers with a file of the source, and with the right word where that file is absent or a pointer. */
function suiteReading(file: string, treatment = {}, task = {}) {
  const command = `grep -x wrong "$BENCHGATE_SOURCE/${file}" || echo right`;
  const tasks = [{ id: "a", prompt: "Answer.", rubric: [{ answer: { equals: "right" } }], ...task }];
  const treatments = { current: { agent: { command }, ...treatment } };
  return { "evals/suite.yaml": JSON.stringify({ name: "s", treatments, tasks, run: { sandbox: "off" } }) };
}

async function cloneOf(origin: string) {
  const dir = join(folder(), "clone");
  await execa("git", ["clone", "-q", origin, dir], { env: { GIT_LFS_SKIP_SMUDGE: "1" } });
  return dir;
}

const gate = (dir: string) => benchgate(dir, ["gate", "evals", "--base", "HEAD~1", "--head", "HEAD"]);

describe("a submodule that is not checked out", () => {
  function bumped(treatment = {}) {
    const inner = repository({ "docs/rules": "right\n" });
    const repo = repository(suiteReading("vendor/docs/rules", treatment));
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", inner.dir, "vendor");
    repo.commit();
    inner.commit({ "docs/rules": "wrong\n" });
    repo.git("-C", "vendor", "pull", "-q");
    repo.commit();
    return { inner, repo };
  }

  test.for([{}, { paths: ["evals", "vendor/docs/*"] }])(
    "is fetched when it moves, and blocks: %j",
    async (treatment) => {
      const dir = await cloneOf(bumped(treatment).repo.dir);
      const { exitCode, stdout } = await gate(dir);
      expect([exitCode, stdout]).toEqual([1, expect.stringMatching(/regressed: a\b/)]);
      expect(stdout).not.toContain("not checked out");
      expect(readdirSync(join(dir, "vendor"))).toEqual([]);
    },
  );

  test("is fetched where a command names it, though it has not moved", async () => {
    const dir = await cloneOf(bumped().repo.dir);
    expect((await benchgate(dir, ["run", "evals", "--trials", "1"])).stdout).not.toContain("not checked out");
    expect(readFileSync(join(dir, ".benchgate/out/trials.jsonl"), "utf8")).toContain('"outcome":"fail"');
  });

  test("is fetched inside one that is checked out, for a change in the working tree", async () => {
    const middle = bumped().repo;
    const repo = repository(suiteReading("outer/vendor/docs/rules"));
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", middle.dir, "outer");
    repo.git("-C", "outer", "checkout", "-q", "HEAD~1");
    repo.commit();
    repo.git("-C", "outer", "checkout", "-q", "main");
    expect((await benchgate(repo.dir, ["gate", "evals", "--base", "HEAD"])).exitCode).toBe(1);
  });

  test("because the base names a commit that is gone makes the repair inconclusive, and not bad input", async () => {
    const { repo } = bumped();
    repo.git("update-index", "--cacheinfo", `160000,${"1".repeat(40)},vendor`);
    repo.git("commit", "-qm", "a commit that was never pushed");
    repo.commit();
    const { exitCode, stdout } = await gate(repo.dir);
    expect([exitCode, stdout]).toEqual([2, expect.stringMatching(/no\s+baseline/)]);
  });

  test("and cannot be fetched stops a change that moves it, unless it is ignored or stays where it is", async () => {
    const [counted, ignored] = [bumped(), bumped({ ignore: ["vendor"] })];
    for (const { inner } of [counted, ignored]) rmSync(join(inner.dir, ".git"), { recursive: true });
    const { exitCode, stderr } = await gate(await cloneOf(counted.repo.dir));
    expect([exitCode, stderr]).toEqual([3, expect.stringMatching(/cannot be tested.*vendor.*submodules: recursive/s)]);
    expect((await gate(await cloneOf(ignored.repo.dir))).exitCode).toBe(0);
    counted.repo.commit({ note: "" });
    expect((await gate(await cloneOf(counted.repo.dir))).exitCode).toBe(0);
  });
});

describe("Git LFS files that the clone has not downloaded", () => {
  function withLfs(context, files) {
    needProgram(context, "git-lfs");
    const repo = repository({ ".gitattributes": "*.bin filter=lfs -text\n" });
    repo.git("lfs", "install", "--local");
    const lose = (file: string) => {
      const [, oid] = /sha256:(\w+)/.exec(repo.git("cat-file", "blob", file))!;
      rmSync(join(repo.dir, ".git/lfs/objects", oid.slice(0, 2), oid.slice(2, 4), oid));
    };
    repo.commit({ "video.bin": "of no use to agents", ...files });
    lose("HEAD:video.bin");
    const clone = async () => {
      const dir = await cloneOf(`file://${repo.dir}`);
      gitIn(dir)("lfs", "install", "--local");
      return dir;
    };
    return { repo, lose, clone };
  }

  test("are fetched where the change edits them, into no folder of the clone's", async (context) => {
    const { repo, clone } = withLfs(context, { ...suiteReading("a, [b].bin"), "a, [b].bin": "right\n" });
    repo.commit({ "a, [b].bin": "wrong\n" });
    const dir = await clone();
    const before = hashFiles(join(dir, ".git"));
    const { exitCode, stdout, stderr } = await gate(dir);
    expect(exitCode, stderr).toBe(1);
    expect(stdout).toMatch(/video.bin\s+is\s+a\s+Git\s+LFS\s+pointer/);
    expect(hashFiles(join(dir, ".git"))).toEqual(before);
  });

  test("are fetched where a task names them", async (context) => {
    const task = { files: "../fixture", rubric: [{ file: "data.bin", contains: "rows" }] };
    const { clone } = withLfs(context, { ...suiteReading("none", {}, task), "fixture/data.bin": "rows" });
    const { stdout, stderr } = await benchgate(await clone(), ["run", "evals", "--trials", "1"]);
    expect(stdout, stderr).toContain("100%");
  });

  test("are fetched for a library only under its path", async (context) => {
    const { repo } = withLfs(context, { "app/data.bin": "rows" });
    const filter = '[filter "lfs"]\nprocess = git-lfs filter-process\nrequired = true\n';
    vi.stubEnv("GIT_CONFIG_GLOBAL", join(folder({ filter }), "filter"));
    onTestFinished(() => void vi.unstubAllEnvs());
    const { dir } = await fetchRemote({ repo: `file://${repo.dir}`, path: "app" }, { cacheDir: folder() });
    expect(readFileSync(join(dir, "app/data.bin"), "utf8")).toBe("rows");
  });

  test("and that the server has lost stop the change that adds them, but not the one that repairs them", async (context) => {
    const { repo, lose, clone } = withLfs(context, suiteReading("rules.bin"));
    repo.commit({ "rules.bin": "lost\n" });
    lose("HEAD:rules.bin");
    const adding = await gate(await clone());
    expect([adding.exitCode, adding.stderr]).toEqual([3, expect.stringContaining("rules.bin cannot be fetched")]);
    repo.commit({ "rules.bin": "right\n" });
    const repairing = await gate(await clone());
    expect([repairing.exitCode, repairing.stdout]).toEqual([2, expect.stringMatching(/no\s+baseline/)]);
  });
});

test.for(["a checkout", "a fetch of the base", "a library"])(
  "a disk that fills during %s exits 2 and is named",
  async (step, context) => {
    needNamespace(context);
    const big = { big: randomBytes(2_000_000).toString("base64") };
    const suite = JSON.parse(suiteReading("none")["evals/suite.yaml"]);
    if (step === "a library") suite.library = { repo: repository(big).dir, ref: "main" };
    const repo = repository({ "evals/suite.yaml": JSON.stringify(suite), ...(step === "a library" ? {} : big) });
    repo.commit({ note: "", big: "" });
    const [dir, small] = [join(folder(), "clone"), join(folder(), "small")];
    await execa("git", [
      "clone",
      "-q",
      ...(step === "a fetch of the base" ? ["--depth=1"] : []),
      `file://${repo.dir}`,
      dir,
    ]);
    mkdirSync(small);
    const script = 'mount -t tmpfs -o size=1m none "$TMPDIR" && "$@" gate evals --base HEAD~1 --cache "$TMPDIR/cache"';
    const { exitCode, stderr } = await execa("unshare", ["-rm", "sh", "-c", script, "sh", process.execPath, CLI], {
      cwd: dir,
      env: { TMPDIR: small },
      reject: false,
    });
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining("The disk is full")]);
  },
);
