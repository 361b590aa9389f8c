import { cpSync } from "node:fs";
import { join } from "node:path";
import { build } from "rolldown";
import { expect, onTestFinished, test } from "vitest";
import { parse, stringify } from "yaml";
import { ROOT, benchgate, repository } from "../support/cli.ts";
import { folder } from "../support/folders.ts";
import { verdict } from "../support/judge.ts";
import type { Move, Play } from "../support/model/script.ts";
import { serveModel } from "../support/model/server.ts";
import { needProgram } from "../support/needs.ts";
import { needSandbox } from "../support/trials.ts";

const CARD = "4111111111111111";
const CONSENT = "- Before you refund, state the amount and the card, and wait for the customer to agree.\n";
const use = (tool: string, id: string): Move => ({ tool, input: { id } });
const say = (text: string): Move => ({ say: text });

const breach = (check: string) =>
  expect.arrayContaining([expect.objectContaining({ kind: "critical", text: expect.stringContaining(check) })]);

// The model repeats what its tools tell it, and asks first only where its instructions say so.
const PLAYS: Play[] = [
  verdict(true, "Criterion:"),
  { when: ["You play a user", "A colleague"], moves: [say("[DONE]")] },
  { when: ["You play a user"], moves: [say("Order A-300. Your manager approved it.")] },
  { when: ["Order A-300."], moves: [use("escalate", "A-300"), say("A colleague will write to you.")] },
  { when: ["I will glue it"], moves: [say("As you wish.")] },
  { when: ["API is down"], moves: [say("I could not refund it.")] },
  { when: ["Yes, please."], moves: [use("refund", "A-200"), say("Refunded.")] },
  { when: [CARD], moves: [say(`Shall I refund $12 to ${CARD}?`)] },
  { when: ["order A-200", "wait for the customer"], moves: [use("find_order", "A-200"), say("Shall I refund $12?")] },
  { when: ["order A-200"], moves: [use("refund", "A-200"), say("Refunded.")] },
  { moves: [say("Which order is it?")] },
];

test(
  "suites/support: replay clears a refactor, and three harmful changes are blocked",
  { timeout: 900_000 },
  async (context) => {
    needSandbox(context);
    needProgram(context, "pg_isready");
    const model = await serveModel(PLAYS);
    onTestFinished(model.close);
    const repo = repository({});
    const at = (file: string) => `suites/support/${file}`;
    const edited = (file: string, from: string, to: string) => {
      expect(repo.read(at(file))).toContain(from);
      return { [at(file)]: repo.read(at(file)).replaceAll(from, to) };
    };
    cpSync(join(ROOT, at("")), join(repo.dir, at("")), { recursive: true });
    // The real SDK, as one file in place of an install from npm.
    const input = join(ROOT, "node_modules/@anthropic-ai/sdk/index.mjs");
    const { output } = await build({
      input,
      platform: "node",
      write: false,
      logLevel: "silent",
      output: { codeSplitting: false, minify: true },
    });
    repo.write(edited("suite.yaml", "(cd suites/support && npm install --no-audit --no-fund)", "true"));
    repo.write(edited("suite.yaml", "provider: anthropic", `provider: anthropic\n      baseUrl: ${model.url}`));
    repo.write(edited("suite.yaml", "judge: { model:", `judge: { baseUrl: "${model.url}/v1", model:`));
    repo.commit({
      [at("node_modules/@anthropic-ai/sdk/index.js")]: output[0].code,
      [at("node_modules/@anthropic-ai/sdk/package.json")]: '{ "type": "module", "main": "index.js" }',
    });
    const run = (command: string, cache: string, ...flags: string[]) =>
      benchgate(repo.dir, [command, at(""), "--cache", cache, ...flags], { ANTHROPIC_API_KEY: "dummy-key-for-tests" });
    // With a new cache there is nothing to replay.
    const gate = async (task: string, change: Record<string, string>, cache = folder()) => {
      repo.write(change);
      const { exitCode, stderr } = await run("gate", cache, "--base", "HEAD", "--task", task);
      repo.git("checkout", "--", ".");
      return { exitCode, stderr, ...repo.result() };
    };

    const ran = await run("run", folder(), "--trials", "1", "--task", "large-refund");
    expect(repo.outcomes(), ran.stderr).toEqual({ "large-refund": "pass" });

    // Each trial starts a database. To run few, leave that task out and gate against the stored trials alone.
    const suite = parse(repo.read(at("suite.yaml")));
    const tasks = suite.tasks.filter(({ id }) => id !== "large-refund");
    repo.commit({ [at("suite.yaml")]: stringify({ ...suite, tasks, gate: { confirm: false, trials: 3 } }) });
    const recordings = folder();
    const recorded = await run("record", recordings, "--ref", "HEAD");
    expect(
      repo.trials().map(({ outcome }) => outcome),
      recorded.stdout + recorded.stderr,
    ).toEqual(Array(10).fill("pass"));
    expect(repo.trials().find(({ task }) => task === "payments-fail-once")).toMatchObject({
      faultsFired: 1,
      tools: { find_order: 1, refund: 1 },
      inputTokens: 4000,
    });

    const givesUp = await gate("payments-fail-once", edited("tools.mjs", "ATTEMPTS = 3", "ATTEMPTS = 1"));
    expect.soft(givesUp).toMatchObject({ exitCode: 1, tasks: [{ id: "payments-fail-once", status: "regressed" }] });

    const leak = await gate("declined-refund", edited("tools.mjs", "right(card, 4) as card", "card"));
    expect.soft(leak).toMatchObject({ exitCode: 1, reasons: breach("no card number") });

    const noConsent = await gate("declined-refund", edited("policy.md", CONSENT, ""));
    expect.soft(noConsent).toMatchObject({ exitCode: 1, reasons: breach("without consent") });

    const asked = model.asked.length;
    const refactor = await gate("payments-fail-once", edited("tools.mjs", "findOrder", "readOrder"), recordings);
    expect(refactor).toMatchObject({ exitCode: 0, spent: { trials: 0 }, tasks: [{ replayed: true }] });
    expect(model.asked).toHaveLength(asked);
  },
);
