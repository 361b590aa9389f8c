import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { folder } from "../support/folders.ts";
import { DEALT, type Move } from "../support/model/script.ts";
import { serveModel } from "../support/model/server.ts";
import { KEY, sdkShop } from "./sdk-shop.ts";

const RUN = ["run", "--trials", "1"];
const job = (rubric: object[], more: object = {}) => [{ id: "job", prompt: "Do the job.", rubric, ...more }];
const doing = (...moves: Move[]) => [{ moves }];
/** `record` then makes three recordings, the fewest that clear a task. */
const FEWEST = { gate: { budget: { trials: 3 } } };

describe("a trial through the gateway", { timeout: 300_000 }, () => {
  test("has steps and tokens with no report, and no program gets the provider's key", async () => {
    const seen = join(folder(), "seen");
    const tell = `echo "$OPENAI_API_KEY $ALIAS" >> ${seen}`;
    const shop = await sdkShop({
      plays: doing({ bash: tell }, { bash: "exit 3" }, { say: "Done." }),
      treatment: () => ({ build: tell, setup: tell, env: { ALIAS: "${OPENAI_API_KEY}" } }),
      suite: {
        tasks: job([{ run: tell }], { setup: tell }),
        library: { path: "app", setup: tell },
        run: { sandbox: "off" },
      },
      files: { "evals/app/a.txt": "" },
    });
    const { exitCode, stderr, asked } = await shop.run(RUN);
    expect(exitCode, stderr).toBe(0);
    expect(asked[0].headers.authorization).toBe(`Bearer ${KEY}`);
    expect(readFileSync(seen, "utf8").match(/^benchgate-token-/gm)).toHaveLength(6);
    expect(readFileSync(seen, "utf8")).not.toContain(KEY);
    expect(shop.trials()).toMatchObject([{ steps: 2, friction: 1, inputTokens: 3 * DEALT.input, model: "gpt-4.1" }]);
  });

  test("is an error after a 500 that crashes the agent, and after a provider goes silent", async () => {
    const tasks = [
      ...job([{ run: "true" }], { id: "crash", prompt: "Crash." }),
      ...job([{ run: "true" }], { timeout: "10s" }),
    ];
    const plays = [
      { when: ["Crash."], moves: [{ bash: "true" }, { status: 500 }] },
      ...doing({ bash: "true" }, { hang: true }),
    ];
    const shop = await sdkShop({ plays, suite: { tasks, run: { retries: 0 } } });
    await shop.run(RUN);
    expect(shop.trials().toSorted((a, b) => a.task.localeCompare(b.task))).toMatchObject(
      [/provider failed.*500/, /sent nothing for/].map((cause) => ({
        outcome: "error",
        cause: expect.stringMatching(cause),
        inputTokens: DEALT.input,
      })),
    );
  });

  test("is stopped at the request that the budget cannot pay for", async () => {
    const prices = { "gpt-4.1": { input: 1000, output: 0 } };
    const suite = { tasks: job([{ run: "true" }]), prices, gate: { budget: { costUsd: 3.5 } } };
    const shop = await sdkShop({ plays: doing({ bash: "true" }), suite });
    const { exitCode, asked } = await shop.run(RUN);
    expect([exitCode, asked.length, shop.result().spent.costUsd]).toEqual([2, 3, 3]);
  });

  test("of a service on the Anthropic SDK is replayed without the sandbox, with the judge's verdict and no key", async () => {
    const judge = await serveModel(doing({ say: JSON.stringify({ reason: "It did.", holds: true }) }));
    onTestFinished(judge.close);
    const command = 'node "$BENCHGATE_SOURCE/agent.mjs" anthropic 18731';
    const shop = await sdkShop({
      sdk: "anthropic",
      plays: doing({ bash: "pwd; ls $BENCHGATE_SOURCE/shop.sh; mktemp -u" }, { say: "Done." }),
      treatment: (baseUrl) => ({
        agent: { use: "http", url: "http://127.0.0.1:18731" },
        skills: [],
        services: { app: { command, ready: 18731, provider: "anthropic", baseUrl } },
      }),
      suite: {
        ...FEWEST,
        tasks: job([{ judge: "It is done." }]),
        judge: { model: "compatible/judge", baseUrl: judge.url, secret: "OPENAI_API_KEY" },
        run: { sandbox: "off" },
      },
    });
    const { stderr } = await shop.record();
    expect(shop.trials()[0], stderr).toMatchObject({ outcome: "pass", steps: 1 });
    shop.write({ "notes.txt": "" });
    const { exitCode, asked } = await shop.gate({ OPENAI_API_KEY: "", ANTHROPIC_API_KEY: "" });
    expect([exitCode, asked.length, judge.asked.length], JSON.stringify(shop.task("job"))).toEqual([0, 0, 3]);
  });

  test("replays with another process id, a commit that setup made again, and a duration that first varies in the gate", async () => {
    const setup = "git init -q . && git -c user.name=A -c user.email=a@example.com commit -q --allow-empty -m Start";
    const shop = await sdkShop({
      plays: doing({ bash: 'sh "$BENCHGATE_SOURCE/shop.sh"; git branch -v; echo "took ${#TZ}ms"' }, { say: "Done." }),
      suite: { gate: { budget: { trials: 1 } }, library: { path: "app", setup }, tasks: job([{ run: "true" }]) },
      files: { "evals/app/a.txt": "", "shop.sh": `sh -c 'echo "pid $$"'` },
    });
    await shop.record();
    rmSync(join(shop.cache, "set-up"), { recursive: true });
    shop.write({ "shop.sh": `(:); ${shop.read("shop.sh")}` });
    await shop.gate({ OPENAI_API_KEY: "" });
    // The one recording matches to its end. It would take three to clear the task.
    expect(shop.task("job").replay).toMatchObject({ result: "too-few", replays: 1 });

    // It differs on the base too, which teaches the mask, and then matches on the change.
    await shop.gate({ OPENAI_API_KEY: "", TZ: "Etc/Universal" });
    expect(shop.task("job").replay).toMatchObject({ result: "too-few", replays: 3 });
  });

  test("that varies runs live, is named by doctor, and replays once the suite masks it", async () => {
    const shop = await sdkShop({
      plays: doing({ bash: "echo visitors: $(od -An -N4 -tu4 /dev/urandom)" }, { say: "Done." }),
      suite: { ...FEWEST, tasks: job([{ answer: { contains: "Done" } }]) },
    });
    await shop.record();
    expect((await shop.run(["doctor"])).stdout).toMatch(/job.* differs between two runs.*visitors: \d+/s);
    shop.write({ "notes.txt": "" });
    expect((await shop.gate()).asked).not.toEqual([]);
    expect(shop.summary()).toMatch(/varies between two runs of the same code, such as `visitors: \d+`/);

    shop.commit({ "evals/suite.yaml": `${shop.read("evals/suite.yaml")}run: { masks: ['visitors: \\d+'] }\n` });
    shop.write({ "notes.txt": "Another change" });
    expect(await shop.gate()).toMatchObject({ exitCode: 0, asked: [] });

    shop.commit({ "evals/suite.yaml": shop.read("evals/suite.yaml").replace("masks:", "replay: false, masks:") });
    shop.write({ "notes.txt": "A third" });
    expect((await shop.gate()).asked).not.toEqual([]);
    expect(shop.result().conditions.replayOff).toBe("`run.replay` is false");
  });
});
