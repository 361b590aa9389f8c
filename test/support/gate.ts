import { setImmediate } from "node:timers/promises";
import { type Attempt, type GateOptions, type TrialRequest, type TrialResult, gate } from "../../src/index.ts";
import { seedOf } from "../../src/lib/input/hash.ts";

/** True is a pass and false a fail. */
export type Agent = (request: TrialRequest) => boolean | "error" | TrialResult;

/** Tasks t0, t1 … with the same stored trials. */
export function tasksOf(count: number, passed = 10, more: object = {}) {
  return Array.from({ length: count }, (_, n) => ({ id: `t${n}`, stored: { passed, trials: 10, ...more } }));
}

/** Passes but for these tasks in the candidate. */
export function breaks(...ids: string[]): Agent {
  return ({ task, arm }) => arm === "baseline" || !ids.includes(task);
}

/** From 0 to 1, and the same whenever the same trial is run. */
export function luck({ task, arm, index, seed }: Omit<TrialRequest, "signal">, salt: string | number = "") {
  return seedOf(task, arm, index, seed, salt) / 2 ** 31;
}

export function atRates(baseline: number, candidate: number): Agent {
  return (request) => luck(request) < (request.arm === "baseline" ? baseline : candidate);
}

export function resultOf(agent: Agent, request: TrialRequest): TrialResult {
  const said = agent(request);
  return typeof said === "object" ? said : { outcome: said === "error" ? said : said ? "pass" : "fail" };
}

/** With `drop: 0.95`, which takes the fewest trials, unless the policy says otherwise. `drop: undefined` is the default rule. */
export async function run(tasks: GateOptions["tasks"], agent: Agent, options: Partial<GateOptions> = {}) {
  const log: Attempt[] = [];
  const runTrial = async (request: TrialRequest) => resultOf(agent, request);
  const decision = await gate({
    tasks,
    runTrial,
    onTrial: (attempt) => log.push(attempt),
    ...options,
    policy: { drop: 0.95, ...options.policy },
  });
  const statuses = Object.fromEntries(decision.tasks.map(({ id, status }) => [id, status]));
  const kinds = decision.reasons.filter(({ verdict }) => verdict !== "pass").map(({ kind }) => kind);
  return { ...decision, decision, log, statuses, kinds };
}

/** Runs trials on a made-up clock, so that tests of scheduling do not depend on the machine's speed. */
export async function onClock(
  tasks: GateOptions["tasks"],
  agent: Agent,
  secondsOf: (request: TrialRequest) => number,
  options: Partial<GateOptions> = {},
) {
  const spans: (TrialRequest & { start: number; end: number })[] = [];
  const running: { end: number; finish(): void }[] = [];
  let [now, over, most] = [0, false, 0];
  const runTrial = (request: TrialRequest) =>
    new Promise<TrialResult>((resolve) => {
      const end = now + secondsOf(request);
      spans.push({ ...request, start: now, end });
      most = Math.max(most, running.push({ end, finish: () => resolve(resultOf(agent, request)) }));
    });
  const ran = run(tasks, agent, { ...options, runTrial });
  void ran.catch(() => {}).finally(() => (over = true));
  for (await setImmediate(); !over; await setImmediate()) {
    const first = running.sort((a, b) => a.end - b.end).shift();
    now = first?.end ?? now;
    first?.finish();
  }
  return { ...(await ran), spans, seconds: now, most };
}

/** How many of `count` gates, each with its own seed, fit the test. */
export async function howMany(count: number, test: (seed: number) => Promise<boolean>) {
  let found = 0;
  for (let seed = 0; seed < count; seed++) found += Number(await test(seed));
  return found;
}
