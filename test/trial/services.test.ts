import { once } from "node:events";
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { ROOT, benchgate, repository } from "../support/cli.ts";
import { folder } from "../support/folders.ts";
import { listen } from "../support/git-server.ts";
import { needProgram } from "../support/needs.ts";
import { product, suite, task, tasks } from "../support/product.ts";
import { OK, freePort, meetingPoint, needSandbox, processesNaming, scripted } from "../support/trials.ts";

const serve = (port: number | string, reply: string) =>
  `node -e "http.createServer((q, r) => { console.log('asked', q.url); r.end(${reply}) }).listen(${port}, '127.0.0.1')"`;
const get = (port: number) => `curl -s --noproxy '*' 127.0.0.1:${port}/it`;

describe.for(["on", "off"])("with the sandbox %s", (sandbox) => {
  test("services, then `setup`, come before the agent, which shares them with its checks", async (context) => {
    needSandbox(context, sandbox);
    const [first, second] = [await freePort(), await freePort()];
    const rubric = [
      { answer: { equals: "eu" } },
      { run: `test "$(${get(second)})" = hello` },
      { file: ".", unchanged: true },
    ];
    const keys = {
      env: { REGION: "eu" },
      files: "given",
      services: { api: { command: serve(first, "process.env.REGION"), ready: first } },
    };
    const repo = scripted({
      tasks: { a: [`test -f seeded && test ! -f old && ${get(first)}`, rubric, keys] },
      treatment: {
        // It returns at once and leaves a daemon, as `pg_ctl start` does.
        services: {
          app: { command: `${serve(second, "process.env.WORD")} &`, ready: get(second), env: { WORD: "hello" } },
        },
      },
      suite: {
        defaults: {
          setup: `${get(first)} > seeded; rm old`,
          env: { REGION: "us" },
          rubric: [{ file: "seeded", equals: "eu" }],
        },
      },
      run: { sandbox },
      files: { "evals/given/old": "" },
    });
    const { stderr } = await repo.once();
    expect(repo.trialOf("a"), stderr).toMatchObject({ outcome: "pass", checks: { length: 4 } });
    expect(repo.diffOf("a")).toBe("");
    expect(repo.detail("a", "services.log")).toMatch(/^==> api <==\nasked \/it\n[^]*==> app <==\nasked/);
    expect(repo.leftovers()).toEqual([]);
  });

  test("an HTTP agent that the change breaks is started from each arm's source", async (context) => {
    needSandbox(context, sandbox);
    const port = await freePort();
    const app = {
      command: serve(port, "fs.readFileSync(process.env.BENCHGATE_SOURCE + '/reply')"),
      ready: `http://127.0.0.1:${port}`,
    };
    const treatment = { agent: { use: "http", url: `http://127.0.0.1:${port}/` }, services: { app } };
    const rubric = [{ answer: { equals: "ok" }, critical: true }];
    const yaml = suite({ treatment, tasks: [task("a", { rubric })], run: { sandbox } });
    const repo = product({ "evals/suite.yaml": yaml, reply: '{"answer": "ok"}' });
    repo.write({ reply: '{"answer": "no"}' });
    expect((await repo.gate()).exitCode).toBe(1);
    expect(new Set(repo.trials().map(({ arm, outcome }) => `${arm} ${outcome}`))).toContain("candidate fail");
    expect(repo.trials().filter(({ arm, outcome }) => arm === "baseline" && outcome !== "pass")).toEqual([]);
  });

  test.for(["a timeout", "SIGINT", "SIGKILL"])(
    "after %s no service or network helper is left",
    async (how, context) => {
      needSandbox(context, sandbox);
      const port = await freePort();
      let arrived!: () => void;
      const isRunning = new Promise<void>((resolve) => (arrived = resolve));
      const job = await listen((_, response) => response.end(arrived));
      const jobPort = new URL(job).port;
      const mark = `left-behind-${port}`;
      const repo = scripted({
        tasks: { a: [`${get(Number(jobPort))}; sleep $WAIT`, OK, { timeout: how === "a timeout" ? "2s" : "1m" }] },
        treatment: {
          secrets: ["WAIT"],
          services: { app: { command: `setsid ${serve(port, `'${mark}'`)} & wait`, ready: port } },
        },
        run: { sandbox },
      });
      const run = repo.once({ WAIT: "100" });
      await isRunning;
      const helpers = () => processesNaming(run.pid!, mark);
      const started = helpers();
      expect(started.length).toBeGreaterThanOrEqual(sandbox === "on" ? 2 : 1);
      if (how !== "a timeout") run.kill(how as "SIGINT");
      await run;
      if (how === "SIGKILL") expect((await repo.once({ WAIT: "0" }, "--resume")).exitCode).toBe(0);
      for (let tries = 0; tries < 50 && started.some((isAlive) => isAlive()); tries++) await setTimeout(100);
      expect(started.filter((isAlive) => isAlive())).toEqual([]);
      expect(repo.leftovers()).toEqual([]);
    },
  );
});

describe("a service that does not start", () => {
  const services = { app: { command: 'sh "$BENCHGATE_SOURCE/app.sh"', ready: "test -f up", timeout: "3s" } };
  const [works, crashes] = ["touch up", "echo no such column >&2; exit 1"];

  test.for([
    ["in the candidate alone is a regression", works, crashes, 1, "exited with code 1 before it was ready"],
    ["because it hangs is named too", works, "echo no such column", 1, "was not ready after 3s"],
    ["in both arms does not pass", crashes, `${crashes} #`, 2, "exited with code 1"],
  ] as const)("%s, with its output", async ([, base, head, exitCode, words]) => {
    const repo = product({ "evals/suite.yaml": suite({ tasks: [task("a", { services })] }), "app.sh": base });
    repo.write({ "app.sh": head });
    expect((await repo.gate()).exitCode).toBe(exitCode);
    for (const part of ["`app`", words, "no such column"]) expect(repo.summary()).toContain(part);
  });

  test("for one task only is an error there, and the change does not pass", async () => {
    const yaml = suite({ treatment: { services }, tasks: tasks("a", "b") });
    const repo = product({ "evals/suite.yaml": yaml, "app.sh": works });
    repo.write({ "app.sh": `[ $BENCHGATE_TASK = a ] || { ${crashes}; }; ${works}` });
    expect((await repo.gate()).exitCode).toBe(1);
    const failed = repo.trials().find(({ task, arm }) => task === "b" && arm === "candidate");
    expect(failed).toMatchObject({ outcome: "error", cause: expect.stringContaining("no such column") });
  });
});

test.for(["on", "off"])(
  "with the sandbox %s, a server of the job's never answers for a service",
  async (sandbox, context) => {
    needSandbox(context, sandbox);
    const port = Number(new URL(await listen((_, response) => response.end("job"))).port);
    const services = { app: { command: serve(port, "'own'"), ready: port } };
    const repo = scripted({ tasks: { a: [get(port), OK, { services }] }, run: { sandbox } });
    const { exitCode, stderr } = await repo.once();
    if (sandbox === "on") expect(repo.answerOf("a")).toBe("own");
    else expect([exitCode, stderr]).toEqual([3, expect.stringContaining(`needs port ${port}`)]);
  },
);

test.for(["on", "off"])(
  "with the sandbox %s, a `ready` command that the job's server passes stops the run",
  async (sandbox, context) => {
    needSandbox(context, sandbox);
    const asked: string[] = [];
    const url = await listen((request, response) => response.end(String(asked.push(request.method!))));
    const services = { db: { command: "sleep 1; exit 1", ready: `curl --noproxy '*' ${url}` } };
    const repo = scripted({
      tasks: { a: [`curl --noproxy '*' -X DELETE ${url}`, OK, { services }] },
      run: { sandbox },
    });
    const { exitCode, stderr } = await repo.once();
    expect([exitCode, stderr, asked]).toEqual([3, expect.stringContaining("passes before the service `db`"), ["GET"]]);
  },
);

test.for(["a copy", "a renamed copy", "a wrapper", "a server"])(
  "a break that reaches both arms through %s of the checkout is not excused",
  async (how) => {
    const [bin, port] = [folder(), await freePort()];
    const name = how === "a renamed copy" ? "shop" : "acme";
    const agent = { command: how === "a server" ? get(port) : name };
    const yaml = suite({
      treatment: { agent },
      tasks: [task("a"), task("b", { rubric: OK }), task("c", { rubric: OK })],
    });
    const repo = product({ "evals/suite.yaml": yaml, "cli/acme.sh": "echo ok" });
    repo.write({ "cli/acme.sh": how === "a renamed copy" ? "#!/bin/sh\necho no" : "echo no" });
    const text = how.endsWith("copy") ? "echo no" : `sh ${repo.dir}/cli/acme.sh`;
    if (how !== "a server") writeFileSync(join(bin, name), `#!/bin/sh\n${text}`, { mode: 0o755 });
    const script = `http.createServer((q, r) => r.end('no')).listen(${port}, '127.0.0.1', () => console.log())`;
    const server = how === "a server" ? execa("node", ["-e", script], { cwd: repo.dir, reject: false }) : undefined;
    if (server) await once(server.stdout, "data");
    const { exitCode } = await benchgate(repo.dir, ["gate", "evals", "--base", "HEAD"], {
      PATH: `${bin}:${process.env.PATH}`,
    });
    server?.kill();
    expect([exitCode, repo.summary()]).toEqual([
      2,
      expect.stringContaining("checkout, so the change may be the cause"),
    ]);
  },
);

test("two arms that would send one request to one outside service are not passed, and nothing is spent", async () => {
  let requests = 0;
  const url = await listen((_, response) => response.end('{"answer": "ok"}', () => requests++));
  const yaml = suite({ treatment: { agent: { use: "http", url }, instructions: "prompt.md" } });
  const repo = product({ "evals/suite.yaml": yaml, "prompt.md": "Be brief." });
  repo.write({ "server.js": "syntax error (" });
  expect([(await repo.gate()).exitCode, requests]).toEqual([2, 0]);
  expect(repo.summary()).toContain("The change was not tested");
  repo.write({ "prompt.md": "Be kind." });
  expect((await repo.gate()).exitCode).toBe(0);
});

test("a mistake in `defaults` is reported where it is written", async () => {
  const repo = product({ "evals/suite.yaml": suite({ defaults: { services: { db: { command: "x", redy: 1 } } } }) });
  const line =
    repo
      .read("evals/suite.yaml")
      .split("\n")
      .findIndex((each) => each.includes("redy")) + 1;
  expect((await repo.run("validate", "evals")).stderr).toMatch(new RegExp(`suite.yaml:${line}:.*"redy".*"ready"`));
});

test(
  "the web app example: sixteen trials at once see only their own rows, and a broken app is blocked",
  { timeout: 400_000 },
  async (context) => {
    needSandbox(context);
    needProgram(context, "pg_isready");
    const repo = repository({});
    cpSync(join(ROOT, "suites/webapp"), join(repo.dir, "suites/webapp"), { recursive: true });
    const [file, server] = ["suites/webapp/suite.yaml", "suites/webapp/server.mjs"];
    repo.commit({ [file]: repo.read(file) });

    // No agent starts, and no check reads a row, until all sixteen trials have come that far.
    const meet = await meetingPoint(16);
    const agent = "suites/webapp/agent.sh";
    repo.write({
      [agent]: `${meet}\n${repo.read(agent)}${meet}\n`,
      [file]: repo.read(file).replaceAll(/^( +)ready:/gm, "$1timeout: 4m\n$&"),
    });
    const run = await benchgate(repo.dir, ["run", "suites/webapp", "--trials", "8", "--concurrency", "16"]);
    expect(
      repo.trials().map(({ outcome }) => outcome),
      run.stderr,
    ).toEqual(Array(16).fill("pass"));

    repo.git("checkout", "--", ".");
    repo.write({ [server]: repo.read(server).replace("orders (item)", "orders (name)") });
    expect((await repo.run("gate", "suites/webapp", "--base", "HEAD")).exitCode).toBe(1);
    expect(repo.result().tasks).toMatchObject([{ id: "place-order", status: "regressed" }, { status: "ok" }]);
  },
);
