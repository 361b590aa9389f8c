import { expect, onTestFinished, test } from "vitest";
import { stringify } from "yaml";
import { serveModel } from "../support/model/server.ts";
import { SERVICES, hub } from "./rig/hub.ts";

const AGENT = `curl -sf "$OPENAI_BASE_URL/chat/completions" -H "authorization: Bearer $OPENAI_API_KEY" \\
  -d "{\\"model\\": \\"m\\", \\"messages\\": [{\\"content\\": \\"$(cat "$BENCHGATE_SOURCE/rules")\\"}]}"`;

async function recorded(tasks: object[] = [{ id: "open" }]) {
  const model = await serveModel([{ moves: [{ say: "right" }] }]);
  onTestFinished(model.close);
  const suite = {
    name: "sdk",
    treatments: { current: { agent: { command: AGENT, provider: "openai", baseUrl: model.url } } },
    tasks: tasks.map((task) => ({ prompt: "Answer.", rubric: [{ answer: { contains: "right" } }], ...task })),
    run: { sandbox: "off" },
  };
  const github = await hub({ files: { "suites/sdk/suite.yaml": stringify(suite), rules: "Be kind." } });
  const run = async (job: ReturnType<typeof github.branchEvent>, OPENAI_API_KEY = "dummy-key") => {
    const before = model.asked.length;
    const ended = await github.run(job, { with: SERVICES, env: { OPENAI_API_KEY } });
    return { ...ended, requests: model.asked.length - before };
  };
  expect(await run(github.branchEvent())).toMatchObject({ exitCode: 0, requests: 5 * tasks.length });
  return { github, run };
}

test(
  "a later push, the queue and the merge reuse a pull request's recordings, unless a fork's run uploaded them",
  { timeout: 600_000 },
  async () => {
    const { github, run } = await recorded();
    const pull = github.openPull({ rules: "Be brief." });
    const first = pull.event();
    expect((await run(first)).requests).toBeGreaterThan(0);
    pull.push({ note: "unseen" });
    expect(await run(pull.event())).toMatchObject({ exitCode: 0, requests: 0 });
    expect(await run(pull.queueEvent())).toMatchObject({ exitCode: 0, requests: 0 });

    github.api.forkRuns.add(String(first.id));
    expect((await run(pull.queueEvent())).result().tasks).toMatchObject([{ replayed: false }]);
    github.api.forkRuns.clear();

    pull.merge();
    const merged = await run(github.branchEvent());
    expect(merged.result().tasks).toMatchObject([{ replay: { earlierPush: true } }]);
    expect(merged.requests).toBeLessThan(5);
    expect((await run(github.branchEvent("schedule"))).requests).toBe(1);
  },
);

test(
  "a fork with no key is cleared by the base's recordings, which leave out holdout tasks",
  { timeout: 600_000 },
  async () => {
    const { github, run } = await recorded([{ id: "open" }, { id: "secret", holdout: true }]);
    const fork = await run(github.openPull({ note: "unseen" }, { owner: "outsider" }).event(), "");
    expect(fork.result().tasks).toMatchObject([{ replayed: true }, { replayed: false, replay: { result: "missing" } }]);
    expect(fork.outputs.verdict).toBe("inconclusive");
    expect(fork.summary).toMatch(/`secret` needs a live run.*maintainer/s);
  },
);
