import { chmodSync, existsSync, mkdirSync, readFileSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { execaSync } from "execa";
import { describe, expect, test } from "vitest";
import { benchgate } from "../support/cli.ts";
import { folder, writeFiles } from "../support/folders.ts";
import { listen } from "../support/git-server.ts";
import { needProgram } from "../support/needs.ts";
import { OK, freePort, needSandbox, promised, scripted } from "../support/trials.ts";

const sitePackages = (venv: string) => join(venv, "lib", readdirSync(join(venv, "lib"))[0], "site-packages");

describe.for(["on", "off"])("with the sandbox %s", (sandbox) => {
  test("a check is never answered by another trial's server", async (context) => {
    needSandbox(context, sandbox);
    const port = await freePort();
    const server = `node -e "http.createServer((q, r) => r.end(fs.readFileSync('health'))).listen(${port}, '127.0.0.1')"`;
    const rubric = [
      {
        run: `${server} & sleep 1; got=$(curl -s --noproxy '*' --retry 5 --retry-connrefused 127.0.0.1:${port}); sleep 1; test $got = ok`,
      },
    ];
    const tasks = {
      "pass-a": ["echo ok > health", rubric],
      "fail-b": ["sleep 0.3; echo bad > health", rubric],
      "fail-c": ["echo bad > health", rubric],
    };
    const repo = scripted({ tasks, run: { sandbox, retries: 1 } });
    const { stderr } = await repo.once();
    expect(repo.outcomes()).toEqual(promised(tasks));
    expect(stderr.includes("one at a time")).toBe(sandbox === "off");
  });

  test("what a set-up installed points at the trial's own files, also from the cache", async (context) => {
    needSandbox(context, sandbox);
    const python = needProgram(context, "python3");
    // The .pth file and the script are what `pip install -e .` writes, which would need the network.
    const setup = `${python} -m venv --without-pip .venv
      echo "$PWD/src" > "$(echo .venv/lib/python3*/site-packages)/__editable__.shop.pth"
      printf '#!%s/.venv/bin/python\\nimport shop; print(shop.WORD)\\n' "$PWD" > .venv/bin/shop; chmod +x .venv/bin/shop
      ln -s "$PWD/src" linked; echo kept > ~/.m2/repository/jar; echo "$HOME/.m2/repository/jar" > classpath`;
    const says = (word: string) => ({ run: `test "$(.venv/bin/shop)" = ${word} && grep ${word} linked/shop.py` });
    const tasks = {
      "pass-edited": [
        `echo 'WORD = "new"' > src/shop.py`,
        [says("new"), { run: ".venv/bin/python -c 'import extra'" }],
      ],
      "fail-broken": ["echo 'syntax error (' > src/shop.py", [says("old")]],
      "pass-untouched": [
        "cat ~/.m2/repository/jar",
        [{ run: 'grep kept "$(cat classpath)"' }, { file: ".", unchanged: true }],
      ],
    };
    const repo = scripted({
      tasks,
      treatment: { setup: `touch "$(.venv/bin/python -c 'import site; print(site.getsitepackages()[0])')/extra.py"` },
      suite: { library: { path: "app", setup } },
      run: { sandbox },
      files: { "evals/app/src/shop.py": 'WORD = "old"' },
    });
    const cache = folder();
    for (const isCached of [false, true]) {
      const { stderr } = await repo.once({}, "--cache", cache);
      expect([repo.outcomes(), stderr.includes("Setting up the library")], stderr).toEqual([
        promised(tasks),
        !isCached,
      ]);
    }
    expect(execaSync("find", [cache, "-name", "extra.py"]).stdout).toBe("");
  });

  test("what the job installed from its checkout comes from the arm's source, or stops the run", async (context) => {
    needSandbox(context, sandbox);
    const tasks = { a: ["tool; linked; python -B -c 'import bot, mapped; print(bot.WORD, mapped.WORD)'", OK] };
    const files = (word: string) => ({
      "bin/tool": `#!/bin/sh\necho ${word}`,
      "src/bot.py": `WORD = "${word}"`,
      "lib/mapped.py": `WORD = "${word}"`,
    });
    const repo = scripted({ tasks, run: { sandbox }, files: { ...files("base"), ".gitignore": ".venv\nbuilt\n" } });
    chmodSync(join(repo.dir, "bin/tool"), 0o755);
    const base = repo.commit();
    repo.commit(files("head"));
    const [global, venv] = [folder(), join(repo.dir, ".venv")];
    symlinkSync(join(repo.dir, "bin/tool"), join(global, "linked"));
    execaSync("/usr/bin/python3", ["-m", "venv", "--without-pip", venv]);
    // The two forms of an editable install, and a plain `pip install .`.
    writeFiles(sitePackages(venv), {
      "__editable__.bot.pth": `${repo.dir}/src\nimport __editable___mapped_finder\n`,
      "__editable___mapped_finder.py": `import sys, importlib.util\nMAPPING = {"mapped": "${repo.dir}/lib/mapped"}
class Finder:
    def find_spec(name, *_): return importlib.util.spec_from_file_location(name, MAPPING[name] + ".py") if name in MAPPING else None
sys.meta_path.append(Finder)`,
      "copied.py": "",
      "copied-1.dist-info/RECORD": "copied.py,,\n",
      "copied-1.dist-info/direct_url.json": JSON.stringify({ url: `file://${repo.dir}`, dir_info: {} }),
    });
    mkdirSync(join(repo.dir, "built"));
    writeFileSync(join(repo.dir, "built/compiled"), "#!/bin/sh\n", { mode: 0o755 });
    const PATH = [`${venv}/bin`, `${repo.dir}/bin`, `${repo.dir}/built`, global, process.env.PATH].join(":");

    await repo.once({ PATH }, "--ref", base);
    expect(repo.answerOf("a")).toBe("base\nbase\nbase base\n");
    const yaml = repo.read("evals/suite.yaml");
    for (const [name, use] of [
      ["compiled", "compiled"],
      ["copied", "python -c 'import copied'"],
    ]) {
      repo.write({ "evals/suite.yaml": yaml.replace("tool;", `${use};`) });
      const { exitCode, stderr } = await repo.once({ PATH });
      expect([exitCode, stderr]).toEqual([
        3,
        expect.stringContaining(`\`${name}\` is installed from this job's own checkout`),
      ]);
    }
  });

  test("a file in `run.readable` can be read at its place in HOME, and its keys are redacted", async (context) => {
    needSandbox(context, sandbox);
    const home = folder({ ".aws/credentials": "region = eu\nkey = AKIA0123456789abcdefghij\n", ".netrc": "MARK" });
    const repo = scripted({
      tasks: { a: ["cat ~/.aws/credentials ~/.netrc; true", OK] },
      run: { sandbox, readable: ["~/.aws"] },
    });
    await repo.once({ HOME: home });
    expect(repo.answerOf("a")).toBe("region = eu\nkey = [redacted]\n");
  });
});

test("in the sandbox, set-up and every trial have the same paths and user", async (context) => {
  needSandbox(context);
  const where = 'echo "$PWD $HOME $BENCHGATE_SOURCE $(whoami) $(getent passwd agent | cut -d: -f6) $(hostname)"';
  const repo = scripted({
    tasks: { a: [`cat where; ${where}`, [{ run: `test "$(${where})" = "$(cat where)"` }]] },
    treatment: { setup: `${where} > where` },
    run: { sandbox: "on" },
  });
  await repo.once();
  const line = "/sandbox/workspace /sandbox/home /sandbox/source agent /sandbox/home localhost\n";
  expect([repo.answerOf("a"), repo.outcomes()]).toEqual([line + line, { a: "pass" }]);
});

test.for(["root", "an ordinary user"])(
  "as %s, a trial reaches the outside, DNS and the job's services from its own loopback",
  async (user, context) => {
    needSandbox(context);
    needProgram(context, "ip");
    const server = (word: string, port: number, host: string) =>
      `http.createServer((q, r) => r.end('${word} ')).listen(${port}, '${host}')`;
    // It answers every question for an IPv4 address with that of the outside host.
    const resolver = `const s = dgram.createSocket('udp4').on('message', (q, from) => { const end = q.indexOf(0, 12) + 5, isA = q[end - 3] === 1;
    s.send(Buffer.concat([q.subarray(0, 2), Buffer.from([129, 128, 0, 1, 0, +isA, 0, 0, 0, 0]), q.subarray(12, end),
      Buffer.from(isA ? [192, 12, 0, 1, 0, 1, 0, 0, 0, 9, 0, 4, 198, 18, 0, 1] : [])]), from.port, from.address) }).bind(53, '127.0.0.53')`;
    const curl = "curl -sS --noproxy '*' --retry 5 --retry-connrefused";
    const prompt = `node -e "${server("own", 3000, "127.0.0.1")}" & ${curl} outside.test:8080 127.0.0.1:5432 127.0.0.1:3000 2>/dev/null`;
    // The library is large enough for an overlay, which must lie within the trial's network.
    const library = { path: "app", setup: "mkdir many; cd many; touch $(seq 1100)" };
    const repo = scripted({
      tasks: { a: [prompt, OK], b: [prompt, OK] },
      suite: { library },
      run: { sandbox: "on" },
      files: { "evals/app/x": "" },
    });
    const asUser = user === "root" ? "" : "unshare --user --map-user=1234 --map-group=1234";
    const isRoot = process.getuid?.() === 0;
    const { stderr } = await repo.unshared(
      context,
      [...(isRoot ? [] : ["--map-root-user"]), "--net", "--mount", "--pid", "--fork", "--mount-proc"],
      `PATH=$PATH:/usr/sbin:/sbin; set -e
    ip link set lo up; unshare --net sleep 300 & outside=$!
    until [ "$(readlink /proc/$outside/ns/net)" != "$(readlink /proc/$$/ns/net)" ]; do sleep 0.05; done
    ip link add here type veth peer name there netns $outside
    ip address add 198.18.0.2/24 dev here; ip link set here up; ip route add default via 198.18.0.1
    nsenter -t $outside -n sh -c 'ip address add 198.18.0.1/24 dev there; ip link set there up'
    echo nameserver 127.0.0.53 > .git/resolv.conf; mount --bind .git/resolv.conf /etc/resolv.conf
    nsenter -t $outside -n "$NODE" -e "${server("outside", 8080, "198.18.0.1")}" &
    "$NODE" -e "${resolver}; ${server("job", 5432, "127.0.0.1")}" &
    ${curl} outside.test:8080 127.0.0.1:5432
    ${asUser} "$NODE" "$CLI" run evals --trials 1`,
    );
    expect([repo.answerOf("a"), repo.answerOf("b")], stderr).toEqual(Array(2).fill("outside job own "));
    expect(repo.result().conditions.sandbox).toEqual({ on: true });
  },
);

test("without pasta the sandbox is on, and the scorecard says that ports are shared", async (context) => {
  needSandbox(context);
  const bin = folder({ pasta: "#!/bin/sh\necho no tun device >&2; exit 1" });
  chmodSync(join(bin, "pasta"), 0o755);
  const url = await listen((_, response) => response.end("job"));
  const repo = scripted({ tasks: { a: [`pwd; curl -s --noproxy '*' ${url}`, OK] }, run: { sandbox: "on" } });
  await repo.once({ PATH: `${bin}:${process.env.PATH}` });
  expect(repo.answerOf("a")).toBe("/sandbox/workspace\njob");
  expect(repo.summary()).toMatch(/Trials share this machine's ports.*no tun device/);
});

test("without the sandbox, workspaces are not made below the user's agent settings", async () => {
  const home = folder({ ".claude/CLAUDE.md": "My rule.", "tmp/.keep": "" });
  const repo = scripted({ tasks: { a: ["pwd", OK] } });
  await benchgate(repo.dir, ["run", "evals", "--trials", "1"], { HOME: home, TMPDIR: join(home, "tmp") });
  const workspace = repo.answerOf("a").trim();
  expect([workspace.startsWith(home), workspace.endsWith("/workspace"), existsSync(workspace)]).toEqual([
    false,
    true,
    false,
  ]);
});

test("the cached result of a set-up that had secrets opens only with those secrets", async () => {
  const cache = folder({ "set-up/2-0123456789abcdef/workspace/.npmrc": "token-4f9a7c21e8" });
  const setup = 'echo "$TOKEN" | tee .npmrc | gzip > token.gz; ln -s .npmrc link; chmod +x x';
  const repo = scripted({
    tasks: { a: ["true", [{ run: 'test -x x && test -L link && test "$(gzip -d < token.gz)" = "$TOKEN"' }]] },
    treatment: { secrets: ["TOKEN"] },
    suite: { library: { path: "app", setup } },
    files: { "evals/app/x": "" },
  });
  const setsUp = async (TOKEN: string) => {
    const { stderr } = await repo.once({ TOKEN }, "--cache", cache);
    expect(repo.outcomes(), stderr).toEqual({ a: "pass" });
    return stderr.includes("Setting up the library");
  };
  expect([await setsUp("token-4f9a7c21e8"), await setsUp("token-4f9a7c21e8")]).toEqual([true, false]);
  const [entry = "", ...others] = readdirSync(join(cache, "set-up"));
  expect([others, readdirSync(join(cache, "set-up", entry))]).toEqual([[], ["files", "header"]]);
  expect(() => gunzipSync(readFileSync(join(cache, "set-up", entry, "files")))).toThrow("incorrect header");
  expect(await setsUp("token-of-another")).toBe(true);
});

test("a script of several lines stops at the first that fails, and Python's caches do not count as changes", async () => {
  const lines = "false\ntrue\n";
  const tasks = {
    "fail-check": ["true", [{ run: lines }]],
    "pass-bash": ["true", [{ run: "set -euo pipefail\n[[ a == a ]]" }]],
    "fail-pipe": ["true", [{ run: "set -o pipefail\nfalse | cat\ntrue" }]],
    "error-setup": ["true", OK, { setup: lines }],
    "pass-caches": [
      "mkdir -p src/__pycache__ .pytest_cache; touch src/__pycache__/a.pyc .pytest_cache/v",
      [{ file: ".", unchanged: true }],
    ],
    "pass-other-caches": [
      "mkdir -p target a.egg-info node_modules/.vite; touch .coverage a.tsbuildinfo target/CACHEDIR.TAG target/a a.egg-info/a node_modules/.vite/a",
      [{ file: ".", unchanged: true }],
    ],
    "fail-globbed-cache": ["touch a.pyc", [{ file: "**/*.pyc", created: false }]],
    "fail-named-cache": ["mkdir __pycache__; touch __pycache__/a", [{ file: "__pycache__", unchanged: true }]],
  };
  const repo = scripted({ tasks });
  await repo.once();
  expect(repo.outcomes()).toEqual(promised(tasks));
  for (const treatment of [{ build: lines }, { setup: lines }]) {
    expect((await scripted({ tasks, treatment }).once()).stderr).toContain("failed: it exited with code 1");
  }
});
