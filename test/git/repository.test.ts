import { chmodSync, existsSync, readFileSync, readlinkSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { execa, execaSync } from "execa";
import { describe, expect, test } from "vitest";
import type { GitOptions } from "../../src/git/git.ts";
import { findRepository } from "../../src/git/repository.ts";
import { hashFiles, snapshotFolder } from "../../src/git/snapshot.ts";
import { InputError } from "../../src/lib/input/errors.ts";
import { repository } from "../support/cli.ts";
import { folder } from "../support/folders.ts";
import { gitServer } from "../support/git-server.ts";
import { needProgram } from "../support/needs.ts";

const open = async (dir: string, options?: GitOptions) => (await findRepository(dir, options))!;
const take = async (dir: string, ref?: string, exclude?: string[]) =>
  (await open(dir)).snapshot(ref, join(folder(), "copy"), { exclude });
const names = ({ files }: { files: Map<string, string> }) => [...files.keys()];
const read = ({ dir }: { dir: string }, path: string) => readFileSync(join(dir, path), "utf8");

describe("a snapshot", () => {
  test("is the same for a commit and its clean working tree, whatever the names, modes and attributes", async () => {
    const repo = repository({
      ".gitattributes": "tests/** export-ignore\nstamp export-subst\n*.bat text eol=crlf\n",
      "tests/kept.txt": "kept",
      stamp: "$Format:%H$",
      "go.bat": "one\r\ntwo\r\n",
      "my skills/技能 é/SKILL.md": "skill",
      '--odd "name"\nwith a line break': "odd",
      "run.sh": "true",
    });
    chmodSync(join(repo.dir, "run.sh"), 0o755);
    symlinkSync("../outside", join(repo.dir, "link"));
    const head = repo.commit();
    const [committed, working] = [await take(repo.dir, "main"), await take(join(repo.dir, "my skills"))];
    expect(committed.files).toEqual(working.files);
    expect(committed.files.size).toBe(8);
    expect([committed.commit, working.commit]).toEqual([head, null]);
    expect(read(committed, "tests/kept.txt")).toBe("kept");
    expect(read(committed, "stamp")).toBe("$Format:%H$");
    expect(read(committed, "my skills/技能 é/SKILL.md")).toBe("skill");
    expect(readlinkSync(join(working.dir, "link"))).toBe("../outside");
  });

  test("of the working tree has edits, new files and new modes, but nothing deleted or ignored", async () => {
    const repo = repository({ ".gitignore": ".env\n", edited: "old", gone: "x", mode: "x", same: "x" });
    repo.write({ edited: "new", gone: null, "fresh file": "x", ".env": "secret" });
    chmodSync(join(repo.dir, "mode"), 0o755);
    const [base, working] = [await take(repo.dir, "HEAD"), await take(repo.dir)];
    expect(names(working)).toEqual([".gitignore", "edited", "fresh file", "mode", "same"]);
    const changed = names(working).filter((path) => working.files.get(path) !== base.files.get(path));
    expect(changed).toEqual(["edited", "fresh file", "mode"]);
  });

  test("never holds .benchgate or an excluded folder, even where they were committed", async () => {
    const files = { "a/.benchgate/out/x": "x", "results/x": "x", "results.md": "x" };
    const [repo, plain] = [repository(files), folder(files)];
    const exclude = [join(repo.dir, "results")];
    expect(names(await take(repo.dir, "HEAD", exclude))).toEqual(["results.md"]);
    expect(names(await take(repo.dir, undefined, exclude))).toEqual(["results.md"]);
    const copy = snapshotFolder(plain, join(plain, "inside"), { exclude: [join(plain, "results")] });
    expect(names(copy)).toEqual(["results.md"]);
    expect(await findRepository(plain)).toBeUndefined();
  });

  test("does not follow a link that has taken a folder's place", async () => {
    const outside = folder({ file: "private" });
    const repo = repository({ "docs/file": "public" });
    repo.write({ docs: null });
    symlinkSync(outside, join(repo.dir, "docs"));
    expect(names(await take(repo.dir))).toEqual(["docs"]);
    expect(read({ dir: outside }, "file")).toBe("private");
  });

  test("of a commit has the same line ends whatever the user's settings", async () => {
    const repo = repository({ "run.sh": "true\n" });
    repo.git("config", "core.autocrlf", "true");
    expect(read(await take(repo.dir, "HEAD"), "run.sh")).toBe("true\n");
  });

  test("of a sparse checkout has the files that are not on the disk", async () => {
    const repo = repository({ "in/a": "a", "out/b": "b" });
    repo.git("sparse-checkout", "set", "in");
    expect(existsSync(join(repo.dir, "out"))).toBe(false);
    expect(names(await take(repo.dir))).toEqual(["in/a", "out/b"]);
    expect(names(await take(repo.dir, "HEAD"))).toEqual(["in/a", "out/b"]);
  });

  test("runs none of the user's hooks and leaves .git as it was, in a linked worktree too", async () => {
    const repo = repository({ file: "one" });
    const linked = join(folder(), "work tree");
    repo.git("worktree", "add", "-q", "-b", "side", linked);
    repo.write({ ".git/hooks/post-index-change": `#!/bin/sh\ntouch "${repo.dir}/.git/ran"\n` });
    chmodSync(join(repo.dir, ".git/hooks/post-index-change"), 0o755);
    const before = hashFiles(join(repo.dir, ".git"));
    expect((await take(linked, "main")).files).toEqual((await take(linked)).files);
    expect(await (await open(linked)).branch()).toBe("side");
    expect(hashFiles(join(repo.dir, ".git"))).toEqual(before);
  });
});

describe("a submodule", () => {
  function withSubmodule() {
    const inner = repository({ "SKILL.md": "old" });
    const repo = repository({ top: "x" });
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", inner.dir, "vendor/skill");
    const base = repo.commit();
    inner.commit({ "SKILL.md": "new" });
    repo.git("-C", "vendor/skill", "pull", "-q");
    repo.commit();
    return { repo, base };
  }

  test("is in each snapshot at the commit which that snapshot names", async () => {
    const { repo, base } = withSubmodule();
    const working = await take(repo.dir);
    expect(read(await take(repo.dir, base), "vendor/skill/SKILL.md")).toBe("old");
    expect(read(working, "vendor/skill/SKILL.md")).toBe("new");
    expect(working.files).toEqual((await take(repo.dir, "HEAD")).files);
  });

  test("that is not checked out gets a warning, and moving it is still a change", async () => {
    const { repo, base } = withSubmodule();
    repo.git("submodule", "deinit", "-q", "--all");
    const [before, after] = [await take(repo.dir, base), await take(repo.dir)];
    expect(after.warnings.join()).toContain("vendor/skill is not checked out");
    expect(after.files).not.toEqual(before.files);
    expect(after.files).toEqual((await take(repo.dir, "HEAD")).files);
  });
});

describe("a Git LFS file", () => {
  const attributes = "*.bin filter=lfs diff=lfs merge=lfs -text\n";

  test("without its content gets a warning", async () => {
    const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${"a".repeat(64)}\nsize 9\n`;
    const repo = repository({ ".gitattributes": attributes, "model.bin": pointer });
    expect((await take(repo.dir)).warnings.join()).toContain("model.bin is a Git LFS pointer");
  });

  test("has its content in a commit's snapshot where git-lfs is set up", async (context) => {
    needProgram(context, "git-lfs");
    const repo = repository({ ".gitattributes": attributes });
    repo.git("lfs", "install", "--local");
    repo.commit({ "model.bin": "weights" });
    expect(repo.git("cat-file", "blob", "HEAD:model.bin")).toContain("oid sha256");
    const snapshot = await take(repo.dir, "HEAD");
    expect([read(snapshot, "model.bin"), snapshot.warnings]).toEqual(["weights", []]);
  });
});

describe("a ref", () => {
  test.for(["--upload-pack=touch ran", "-h", "main:refs/heads/planted", "+main", ""])("%j is refused", async (ref) => {
    const failure = (await open(repository({}).dir)).resolve(ref);
    await expect(failure).rejects.toThrow(`${JSON.stringify(ref)} is not a ref`);
  });

  test("that does not exist is the user's error, and is named", async () => {
    const repo = await open(repository({ a: "a" }).dir);
    await expect(repo.resolve("mian")).rejects.toThrow(InputError);
    await expect(repo.resolve("mian")).rejects.toThrow('no branch, tag or commit "mian"');
    await expect(repo.resolve("HEAD~1")).rejects.toThrow("has no such parent");
  });
});

describe("the depth-1 clone of a private repository, with no credentials kept", () => {
  const token = "ghs_0nlyForThisServer";

  async function shallowClone() {
    const origin = repository({ file: "first" });
    const base = origin.commit({ file: "base" });
    origin.git("switch", "-q", "-c", "change");
    const head = origin.commit({ file: "head" });
    origin.git("switch", "-q", "-c", "merged", "main");
    origin.git("merge", "-q", "--no-ff", "-m", "merge", "change");
    const server = await gitServer(token);
    const url = server.publish("acme/private", origin.dir);
    const dir = join(folder(), "my clone");
    await execa("git", [
      "clone",
      "-q",
      "--depth=1",
      "-b",
      "merged",
      url.replace("//", `//x-access-token:${token}@`),
      dir,
    ]);
    execaSync("git", ["remote", "set-url", "origin", url], { cwd: dir });
    return { dir, base, head, first: origin.first, server, credentials: [{ server: server.url, token }] };
  }

  test("gives the merge's parents and the base's files, and stays byte for byte as it was", async () => {
    const { dir, base, head, first, credentials } = await shallowClone();
    const before = hashFiles(join(dir, ".git"));
    const repo = await open(dir, { credentials });
    expect(await repo.parents("HEAD")).toEqual([base, head]);
    const refs = ["HEAD^1", "HEAD^2", "HEAD~2", "main", "origin/change"];
    expect(await Promise.all(refs.map((ref) => repo.resolve(ref)))).toEqual([base, head, first, base, head]);
    expect(read(await repo.snapshot(base, folder()), "file")).toBe("base");
    expect(hashFiles(join(dir, ".git"))).toEqual(before);
  });

  test("sends one header where actions/checkout has left another", async () => {
    const { dir, base, server, credentials } = await shallowClone();
    execaSync("git", ["config", `http.${server.url}/.extraheader`, "Authorization: basic stale"], { cwd: dir });
    expect(await (await open(dir, { credentials })).resolve(base)).toBe(base);
  });

  test("says what to do about a wrong token, without showing it", async () => {
    const { dir, base, server } = await shallowClone();
    const repo = await open(dir, { credentials: [{ server: server.url, token: "ghs_wrong" }] });
    const error = await repo.resolve(base).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toMatch(/fetching it from origin failed.*may read the repository/);
    expect(error.stack).not.toContain("ghs_wrong");
  });
});
