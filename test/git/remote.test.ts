import { chmodSync, existsSync, readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { git } from "../../src/git/git.ts";
import { fetchRemote } from "../../src/git/remote.ts";
import { findRepository } from "../../src/git/repository.ts";
import { InputError } from "../../src/lib/input/errors.ts";
import { repository } from "../support/cli.ts";
import { folder } from "../support/folders.ts";
import { basic, gitServer, listen } from "../support/git-server.ts";
import { commitIn, gitIn } from "../support/git.ts";
import { needProgram } from "../support/needs.ts";

const token = "ghs_0nlyForThisServer";
const encoded = basic(token);
const read = ({ dir }: { dir: string }, path: string) => readFileSync(join(dir, path), "utf8");

function setEnv(env: Record<string, string>) {
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

async function privateLibrary() {
  const library = repository({ "app/版本 1.txt": "one", ".gitattributes": "app/** export-ignore\n" });
  library.git("tag", "-a", "-m", "v1", "v1");
  const second = library.commit({ "app/版本 1.txt": "two" });
  const server = await gitServer(token);
  const url = server.publish("acme/library", library.dir);
  const options = { cacheDir: folder(), serverUrl: server.url, credentials: [{ server: server.url, token }] };
  return { library, second, server, url, options };
}

describe("a library", () => {
  test("is pinned to the commit of a tag, a hash or a short hash, with no warning", async () => {
    const { library, options } = await privateLibrary();
    for (const ref of ["v1", library.first, library.first.slice(0, 8)]) {
      const fetched = await fetchRemote({ repo: "acme/library", ref }, { ...options, cacheDir: folder() });
      expect(fetched).toMatchObject({ commit: library.first, warnings: [] });
      expect(read(fetched, "app/版本 1.txt")).toBe("one");
      expect(existsSync(join(fetched.dir, ".git"))).toBe(false);
    }
  });

  test("on a branch gets a warning with the commit to pin", async () => {
    const { second, url, options } = await privateLibrary();
    const [named, unnamed] = await Promise.all(
      ["main", undefined].map((ref) => fetchRemote({ repo: url, ref }, options)),
    );
    expect(named.warnings.join()).toMatch(new RegExp(`follows the branch main.*ref: ${second}`));
    expect(unnamed.warnings.join()).toContain("follows its default branch");
    expect(read(unnamed, "app/版本 1.txt")).toBe("two");
  });

  test("whose tag has moved is fetched anew, with a warning that names both commits", async () => {
    const { library, second, server, options } = await privateLibrary();
    await fetchRemote({ repo: "acme/library", ref: "v1" }, options);
    library.git("tag", "-f", "v1");
    server.publish("acme/library", library.dir);
    const moved = await fetchRemote({ repo: "acme/library", ref: "v1" }, options);
    expect(read(moved, "app/版本 1.txt")).toBe("two");
    expect(moved.warnings.join()).toContain(`moved from ${library.first.slice(0, 7)} to ${second.slice(0, 7)}`);
  });

  test("at a cached hash needs no server", async () => {
    const { second, server, options } = await privateLibrary();
    await fetchRemote({ repo: "acme/library", ref: second }, options);
    server.headers.length = 0;
    await fetchRemote({ repo: "acme/library", ref: second }, options);
    expect(server.headers).toEqual([]);
  });

  test("that cannot be reached, or lacks the ref, is the user's error and says why", async () => {
    const { options } = await privateLibrary();
    const down = await listen((_request, response) => response.writeHead(503).end());
    const failure = async (repo: string, ref: string, more = {}) => {
      const error = await fetchRemote({ repo, ref }, { ...options, ...more }).catch((thrown) => thrown);
      expect(error).toBeInstanceOf(InputError);
      return error.message;
    };
    expect(await failure(`${down}/a.git`, "v1")).toMatch(/Cannot fetch http.*503.*the network/);
    expect(await failure(`${down}/a.git`, "a".repeat(40))).toMatch(/Cannot fetch http.*503/);
    expect(await failure("acme/library", "v1", { credentials: [] })).toContain("library-token");
    expect(await failure("acme/library", "v2")).toContain('no branch or tag "v2". Did you mean "v1"?');
    expect(await failure("acme/library", "a".repeat(40))).toContain("has no branch, tag or commit");
    expect(await failure("acme/library", "--upload-pack=touch ran")).toContain("is not a ref");
    expect(await failure("--upload-pack=touch ran", "v1")).toContain("is not a repository");
    expect(await failure("ext::sh -c true", "v1")).toContain("is not a repository");
    expect(await failure(down.replace("//", "//me:hunter2@"), "v1")).not.toContain("hunter2");
    expect(readdirSync(options.cacheDir, { recursive: true }).join()).not.toContain("partial");
  });

  test("on a server that never answers can be interrupted, and git's transport ends with it", async () => {
    const stop = new AbortController();
    let hungUp = false;
    const silent = await listen(({ socket }) => {
      socket.on("close", () => (hungUp = true));
      stop.abort(new Error("interrupted"));
    });
    const fetching = fetchRemote({ repo: `${silent}/a.git` }, { cacheDir: folder(), signal: stop.signal });
    await expect(fetching).rejects.toThrow("interrupted");
    // Left alone, it would wait for a minute.
    if (process.platform === "linux") await expect.poll(() => hungUp, { timeout: 20_000 }).toBe(true);
  });

  test("has its submodules, and the token goes to its own server alone", async () => {
    const { library, server, options } = await privateLibrary();
    const elsewhere = await gitServer();
    const [near, far] = [repository({ file: "near" }), repository({ file: "far" })];
    server.publish("acme/near", near.dir);
    const urls = { near: "../near.git", far: elsewhere.publish("other/far", far.dir) };
    const entries = Object.entries(urls).map(([name, url]) => `[submodule "${name}"]\npath = ${name}\nurl = ${url}\n`);
    library.commit({ ".gitmodules": entries.join("") });
    library.git("update-index", "--add", "--cacheinfo", `160000,${near.first},near`);
    library.git("update-index", "--add", "--cacheinfo", `160000,${far.first},far`);
    library.git("commit", "-q", "-m", "add submodules");
    server.publish("acme/library", library.dir);

    const fetched = await fetchRemote({ repo: "acme/library" }, options);
    expect([read(fetched, "near/file"), read(fetched, "far/file")]).toEqual(["near", "far"]);
    expect(new Set(elsewhere.headers)).toEqual(new Set([""]));
  });

  test("with an LFS pointer in the part that is needed is refused", async () => {
    setEnv({ GIT_LFS_SKIP_SMUDGE: "1" });
    const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${"a".repeat(64)}\nsize 9\n`;
    const library = repository({ ".gitattributes": "*.bin filter=lfs\n", "data/big.bin": pointer, "app/a": "a" });
    const fetch = (path: string) => fetchRemote({ repo: library.dir, path }, { cacheDir });
    const cacheDir = folder();
    await expect(fetch(".")).rejects.toThrow(/data\/big.bin is a Git LFS pointer.*Install git-lfs/);
    expect(read(await fetch("app"), "app/a")).toBe("a");
    await expect(fetch("data")).rejects.toThrow("Git LFS pointer");
  });

  test("has the content of its LFS files where git-lfs is installed", async (context) => {
    needProgram(context, "git-lfs");
    setEnv({ GIT_CONFIG_GLOBAL: join(folder(), "config") });
    const library = repository({ ".gitattributes": "*.bin filter=lfs -text\n" });
    library.git("lfs", "install");
    library.commit({ "big.bin": "weights" });
    const fetched = await fetchRemote({ repo: `file://${library.dir}` }, { cacheDir: folder() });
    expect(read(fetched, "big.bin")).toBe("weights");
  });
});

describe("a token", () => {
  test("is in no argument list and no file", async (context) => {
    const { options } = await privateLibrary();
    const real = needProgram(context, "git");
    const spy = folder({ git: `#!/bin/sh\necho "$@" >> "$(dirname "$0")/calls"\nexec "${real}" "$@"\n` });
    chmodSync(join(spy, "git"), 0o755);
    setEnv({ PATH: `${spy}:${process.env.PATH}` });
    await fetchRemote({ repo: "acme/library", ref: "v1" }, options);
    const files = readdirSync(options.cacheDir, { recursive: true, withFileTypes: true }).filter((each) =>
      each.isFile(),
    );
    const written = [read({ dir: spy }, "calls"), ...files.map((file) => read({ dir: file.parentPath }, file.name))];
    expect(written[0]).toContain("fetch");
    expect(written.join()).not.toMatch(new RegExp(`${token}|${encoded}`));
  });

  test("does not follow a redirect to another server", async () => {
    const { server, options } = await privateLibrary();
    const moved = await listen(({ url }, response) => response.writeHead(301, { location: server.url + url }).end());
    const credentials = [{ server: moved, token }];
    const fetching = fetchRemote({ repo: `${moved}/acme/library.git` }, { ...options, credentials });
    await expect(fetching).rejects.toThrow("Use its new address");
    expect(server.headers).toEqual([]);
  });

  test("that a server repeats is cut from the error", async () => {
    const server = await listen(({ headers }, response) =>
      response.writeHead(403, { "content-type": "text/plain" }).end(`bad ${headers.authorization} ${token}`),
    );
    const call = git(folder(), { credentials: [{ server, token }] }).raw("ls-remote", `${server}/a.git`);
    await expect(call).rejects.toThrow("bad Basic *** ***");
  });

  test("for the library wins there over the job's own, and is used nowhere else", async () => {
    const { server, url, options } = await privateLibrary();
    const credentials = [
      { server: server.url, token, only: "library" as const },
      { server: server.url, token: "ghs_job" },
    ];
    expect((await fetchRemote({ repo: url, ref: "v1" }, { ...options, credentials })).warnings).toEqual([]);
    await expect(git(folder(), { credentials }).raw("ls-remote", url)).rejects.toThrow("Username");
  });
});

test("a git call that fails in silence is still a failure", async () => {
  const call = git(repository({}).dir).raw("rev-parse", "--quiet", "--verify", "nothing");
  await expect(call).rejects.toThrow("git exited with 1");
});

test.for([
  ["sha256", "sha1"],
  ["sha1", "sha256"],
])("where git defaults to %s, a %s library and a shallow clone's base are fetched", async ([local, format]) => {
  const [origin, clone] = [folder(), folder()];
  gitIn(origin)("init", "-q", "-b", "main", `--object-format=${format}`);
  const first = commitIn(origin, { file: "first" });
  const last = commitIn(origin, { file: "last" });
  gitIn(clone)("clone", "-q", "--depth=1", `file://${origin}`, ".");
  vi.stubEnv("GIT_DEFAULT_HASH", local);
  onTestFinished(() => void vi.unstubAllEnvs());
  expect((await fetchRemote({ repo: origin, ref: "main" }, { cacheDir: folder() })).commit).toBe(last);
  expect(await (await findRepository(clone))!.resolve("HEAD~1")).toBe(first);
});
