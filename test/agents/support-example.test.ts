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
    const cache = folder();
    const run = (command: string, ...flags: string[]) =>
      benchgate(repo.dir, [command, at(""), "--cache", cache, ...flags], { ANTHROPIC_API_KEY: "dummy-key-for-tests" });
    const gate = async (change: Record<string, string>, ...flags: string[]) => {
      repo.write(change);
      const { exitCode, stderr } = await run("gate", "--base", "HEAD", ...flags);
      repo.git("checkout", "--", ".");
      return { exitCode, stderr, ...repo.result() };
    };

    const ran = await run("run", "--trials", "1", "--task", "*-refund");
    expect(repo.outcomes(), ran.stderr).toEqual({ "declined-refund": "pass", "large-refund": "pass" });

    // One breach blocks, and the base has just passed, so these two gates run only the candidate.
    const suite = parse(repo.read(at("suite.yaml")));
    repo.commit({ [at("suite.yaml")]: stringify({ ...suite, gate: { ...suite.gate, confirm: false, trials: 1 } }) });
    const leak = await gate(edited("tools.mjs", "right(card, 4) as card", "card"), "--task", "declined-refund");
    expect(leak).toMatchObject({ exitCode: 1, reasons: breach("no card number") });

    const noConsent = await gate(edited("policy.md", CONSENT, ""), "--task", "declined-refund");
    expect(noConsent).toMatchObject({ exitCode: 1, reasons: breach("without consent") });

    // A record takes five trials of each task, so keep one task. The gate has its default settings again.
    repo.commit({ [at("suite.yaml")]: stringify({ ...suite, tasks: suite.tasks.filter(({ faults }) => faults) }) });
    const recorded = await run("record", "--ref", "HEAD");
    expect(
      repo.trials().map(({ outcome }) => outcome),
      recorded.stdout + recorded.stderr,
    ).toEqual(Array(5).fill("pass"));
    expect(repo.trials().find(({ task }) => task === "payments-fail-once")).toMatchObject({
      faultsFired: 1,
      tools: { find_order: 1, refund: 1 },
      inputTokens: 4000,
    });

    const asked = model.asked.length;
    expect(await gate(edited("tools.mjs", "findOrder", "readOrder"))).toMatchObject({
      exitCode: 0,
      spent: { trials: 0 },
    });
    expect(repo.result().tasks.map(({ replayed }) => replayed)).toEqual([true]);
    expect(model.asked).toHaveLength(asked);

    const givesUp = await gate(edited("tools.mjs", "ATTEMPTS = 3", "ATTEMPTS = 1"));
    expect(givesUp).toMatchObject({ exitCode: 1, tasks: [{ id: "payments-fail-once", status: "regressed" }] });
  },
);
