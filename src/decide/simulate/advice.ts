import { percent, plural } from "../../lib/text/format.ts";
import type { GateTask } from "../model.ts";
import { listTasks } from "../reasons/text.ts";
import { sum } from "../stats/sums.ts";
import { type Forecast, type ForecastInput, forecaster, unguardedOf } from "./forecast.ts";
import { CHANGES } from "./simulator.ts";

export interface Advice {
  kind: "record" | "budget" | "unguarded" | "confirm" | "tasks" | "drop" | "cost";
  /** One or two plain sentences. */
  text: string;
}

/** Roughly the share of regressions that taking it would newly catch, so that the best comes first. */
type Ranked = Advice & { gain: number };

const LEAST_GAIN = 0.03;
/** Trying an alternative needs fewer runs than the forecast itself. */
const EFFORT = 0.5;
/** Whoever set `drop` chose the lower cost, so this advice ranks under its gain. */
const TYPICAL_WORTH = 0.25;
const FEW_TASKS = 20;

/** What would help most, first. Where it names a gain, that comes from simulating the alternative. */
export function adviceFor(input: ForecastInput, forecast: Forecast): Advice[] {
  return [record, budget, unguarded, confirm, moreTasks, defaultDrop, mostExpensiveTask]
    .flatMap((advise) => advise(input, forecast) ?? [])
    .filter(({ kind, gain }) => gain >= LEAST_GAIN || kind === "record" || kind === "unguarded")
    .sort((a, b) => b.gain - a.gain)
    .map(({ kind, text }) => ({ kind, text }));
}

function record({ tasks, policy }: ForecastInput): Ranked | undefined {
  const missing = tasks.filter(({ stored }) => !stored?.trials);
  if (missing.length === 0) return undefined;
  const which =
    missing.length === tasks.length ? "No task has" : `${listTasks(missing)} ${missing.length > 1 ? "have" : "has"} no`;
  const until = policy.confirm
    ? "every gate pays for five more trials of each"
    : "the gate has nothing to compare with";
  const text = `Run \`benchgate record\` on the base branch. ${which} stored trials, so the figures above are a guess, and ${until}.`;
  return { kind: "record", text, gain: (2 * missing.length) / tasks.length };
}

function budget({ policy }: ForecastInput, { harmless, broken, broad }: Forecast): Ranked | undefined {
  const gain = Math.max(2 * harmless.overBudget, broken.overBudget, broad.overBudget / 2);
  const { trials, costUsd, seconds } = broad.worst;
  const enough = [
    (policy.budget.trials ?? Infinity) < trials && `\`trials: ${Math.ceil(trials)}\``,
    costUsd && (policy.budget.costUsd ?? Infinity) < costUsd && `\`costUsd: ${Math.ceil(costUsd)}\``,
    seconds && (policy.budget.time ?? Infinity) < seconds * 1000 && `\`time: ${Math.ceil(seconds / 60)}m\``,
  ].filter(Boolean);
  const cut = `${percent(harmless.overBudget)} of harmless changes, ${percent(broken.overBudget)} of broken tasks and ${percent(broad.overBudget)} of broad drops`;
  const to = enough.length > 0 ? ` to ${enough.join(" and ")}` : "";
  return { kind: "budget", gain, text: `Raise \`gate.budget\`${to}. As it is, it runs out on ${cut}.` };
}

function unguarded({ tasks }: ForecastInput): Ranked | undefined {
  const weak = unguardedOf(tasks);
  if (weak.length === 0) return undefined;
  const text = `Make ${listTasks(weak)} pass more often, or split ${weak.length > 1 ? "them" : "it"} into easier tasks. Under about 6 passes in 10, a task could break without blocking.`;
  return { kind: "unguarded", text, gain: weak.length / tasks.length };
}

function confirm(input: ForecastInput, { broken }: Forecast): Ranked | undefined {
  if (input.policy.confirm) return undefined;
  const forecastFor = forecaster({ ...input, policy: { ...input.policy, confirm: true } }, EFFORT);
  const [caught, trials] = [forecastFor(CHANGES.broken).blocked, forecastFor(CHANGES.harmless).expected.trials];
  const text = `Remove \`confirm: false\`. The gate could then tell drift from a regression, and would catch ${percent(caught)} of broken tasks, for about ${plural(Math.round(trials), "trial")} on a harmless change.`;
  return { kind: "confirm", text, gain: Math.max(LEAST_GAIN, caught - broken.blocked) };
}

function moreTasks(input: ForecastInput, { broad }: Forecast): Ranked | undefined {
  const { tasks } = input;
  if (tasks.length >= FEW_TASKS) return undefined;
  const doubled = [...tasks, ...tasks].map((task, index): GateTask => ({ ...task, id: String(index) }));
  const { blocked } = forecaster({ ...input, tasks: doubled }, EFFORT)(CHANGES.broad);
  const text = `Add tasks. With ${doubled.length} like these, a broad drop would be caught ${percent(blocked)} of the time, up from ${percent(broad.blocked)}.`;
  return { kind: "tasks", text, gain: (blocked - broad.blocked) / 2 };
}

function defaultDrop(input: ForecastInput, { typical, harmless }: Forecast): Ranked | undefined {
  if (!input.policy.confirm || (input.policy.drop ?? 0) <= 0.5) return undefined;
  const forecastFor = forecaster({ ...input, policy: { ...input.policy, drop: undefined } }, EFFORT);
  const { blocked } = forecastFor(CHANGES.typical);
  const times = forecastFor(CHANGES.harmless).expected.trials / harmless.expected.trials;
  const text = `Remove \`gate.drop\` to catch a typical partial break ${percent(blocked)} of the time, up from ${percent(typical.blocked)}. A harmless change would take ${times.toFixed(1)} times the trials.`;
  return { kind: "drop", text, gain: (blocked - typical.blocked) * TYPICAL_WORTH };
}

function mostExpensiveTask({ tasks }: ForecastInput): Ranked | undefined {
  const costOf = ({ stored }: GateTask): number => stored?.costUsd ?? 0;
  const [top] = tasks.toSorted((a, b) => costOf(b) - costOf(a));
  const share = top ? costOf(top) / sum(tasks.map(costOf)) : 0;
  if (!top || !(share > Math.max(0.25, 3 / tasks.length))) return undefined;
  const text = `Shrink ${listTasks([top])}. It is ${percent(share)} of the cost of running every task once.`;
  return { kind: "cost", text, gain: LEAST_GAIN };
}
