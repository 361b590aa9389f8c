import { stringify } from "yaml";
import { repository } from "./cli.ts";
import type { Files } from "./folders.ts";

/** Scripted: it answers "ok", but for the tasks that broken.txt lists. */
const AGENT = `if grep -qx "$BENCHGATE_TASK" "$BENCHGATE_SOURCE/broken.txt"; then echo "no idea"; else echo ok; fi\n`;

export const AGENT_COMMAND = { command: 'sh "$BENCHGATE_SOURCE/agent.sh"' };

export function task(id: string, keys: object = {}) {
  return { id, prompt: `Do ${id}.`, rubric: [{ answer: { equals: "ok" } }], ...keys };
}

export const tasks = (...ids: string[]) => ids.map((id) => task(id));

/** The change that makes the agent fail b. */
export const BREAKS_B = { "broken.txt": "b\n" };

/** A suite of the tasks a, b, c and d. `treatment` adds keys to its one treatment. */
export function suite({ treatment = {}, ...keys }: Record<string, unknown> & { treatment?: object } = {}) {
  return stringify({
    name: "shop",
    treatments: { current: { agent: AGENT_COMMAND, ...treatment } },
    tasks: tasks("a", "b", "c", "d"),
    run: { sandbox: "off", retries: 0 },
    ...keys,
    // The rule that takes the fewest trials.
    gate: { drop: 0.95, ...(keys["gate"] as object) },
  });
}

/** A repository with that agent and a suite in `evals/`. */
export function product(files: Files = {}) {
  const repo = repository({ "agent.sh": AGENT, "broken.txt": "", "evals/suite.yaml": suite(), ...files });
  return {
    ...repo,
    gate: (...flags: string[]) => repo.run("gate", "evals", "--base", repo.first, ...flags),
    statuses: () => Object.fromEntries(repo.result().tasks.map(({ id, status }: never) => [id, status])),
    kinds: () => repo.result().reasons.map(({ kind }: never) => kind),
  };
}
