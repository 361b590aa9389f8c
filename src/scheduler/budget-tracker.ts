import { knownCostOf, costOf } from "../decide/attempts.ts";
import type { Attempt, GateTask, Stop } from "../decide/model.ts";
import { type PlannedTrial, slotsOf } from "../decide/planned-trial.ts";
import type { Budget } from "../decide/policy.ts";
import { InputError } from "../lib/input/errors.ts";

/** A crash or a timeout may leave no cost behind, so a few failed trials without one prove nothing. */
const MOST_UNPRICED_FAILS = 3;
/** Sums of dollars carry rounding, and a budget that is met exactly is not exceeded. */
const ROUNDING_USD = 1e-9;

/** What has been spent, what the trials in flight will add, and whether more fit the budget. */
export class BudgetTracker {
  #trials = 0;
  #costUsd = 0;
  #reported = false;
  #highestPrice: number | undefined;
  readonly #prices = new Map<string, number>();
  #unpricedTrials = 0;
  #unpricedPass: Attempt | undefined;
  readonly #pricedArms = new Set<string>();
  /** The task of each trial in flight, with how many there are. */
  readonly #reserved = new Map<string, number>();

  constructor(
    readonly budget: Budget,
    tasks: readonly GateTask[],
  ) {
    for (const { id, stored } of tasks) if (stored?.costUsd != null) this.#notePrice(id, stored.costUsd);
  }

  get done(): number {
    return this.#trials;
  }

  get costUsd(): number | null {
    return this.#reported ? this.#costUsd : null;
  }

  /** Under a dollar budget nothing runs beside the first trial until some trial's cost is known. */
  get awaitsFirstCost(): boolean {
    return this.budget.costUsd !== undefined && this.#highestPrice === undefined;
  }

  reserve(trial: PlannedTrial): void {
    this.#reserved.set(trial.task, (this.#reserved.get(trial.task) ?? 0) + slotsOf(trial).length);
  }

  release(task: string): void {
    const left = (this.#reserved.get(task) ?? 0) - 1;
    if (left > 0) this.#reserved.set(task, left);
    else this.#reserved.delete(task);
  }

  charge(attempt: Attempt): void {
    this.#trials++;
    // A budget in dollars needs the whole cost. Progress can show the part that is known.
    const cost = this.budget.costUsd === undefined ? knownCostOf(attempt) : costOf(attempt);
    if (cost !== null) {
      this.#reported = true;
      this.#costUsd += cost;
      if (attempt.outcome === "error") return;
      this.#pricedArms.add(attempt.arm);
      this.#notePrice(attempt.task, cost);
    } else if (attempt.outcome !== "error") {
      if (this.budget.costUsd !== undefined) this.#costUsd += this.#priceOf(attempt.task);
      this.#unpricedTrials++;
      if (attempt.outcome === "pass" && !this.#pricedArms.has(attempt.arm)) this.#unpricedPass = attempt;
    }
  }

  /** An arm that only crashes is what the gate is there to catch, so other trials' costs are used as its estimate. */
  refuseUnknownCosts(): void {
    if (this.budget.costUsd === undefined) return;
    const silent = this.#unpricedPass && !this.#pricedArms.has(this.#unpricedPass.arm);
    if (!silent && !(this.awaitsFirstCost && this.#unpricedTrials >= MOST_UNPRICED_FAILS)) return;
    throw new InputError(
      `The budget of $${this.budget.costUsd} cannot be enforced, because the cost of a trial is unknown. ` +
        "Have the agent report costUsd, give the prices of its model and the judge's, or budget in trials or time.",
    );
  }

  /** The limit that these trials would break, `times` over, on top of those in flight. */
  exceeded(planned: readonly PlannedTrial[], times = 1): Stop["stop"] | undefined {
    const { trials = Infinity, costUsd = Infinity } = this.budget;
    if (trials === Infinity && costUsd === Infinity) return undefined;
    let count = 0;
    let price = 0;
    const add = (task: string, more: number): void => {
      count += more;
      price += more * this.#priceOf(task);
    };
    for (const [task, reserved] of this.#reserved) add(task, reserved);
    for (const trial of planned) add(trial.task, slotsOf(trial).length);
    if (this.#trials + count * times > trials) return "trials";
    return this.#costUsd + price * times > costUsd + ROUNDING_USD ? "costUsd" : undefined;
  }

  #priceOf(task: string): number {
    return this.#prices.get(task) ?? this.#highestPrice ?? 0;
  }

  /** The most expensive trial seen is the estimate, so that the budget errs on the safe side. */
  #notePrice(task: string, cost: number): void {
    this.#prices.set(task, Math.max(cost, this.#prices.get(task) ?? 0));
    this.#highestPrice = Math.max(cost, this.#highestPrice ?? 0);
  }
}
