import { dirname } from "node:path";
import type { Subset } from "../../decide/bisect/model.ts";
import { known } from "../../lib/collections.ts";
import { InputError } from "../../lib/input/errors.ts";
import { fingerprintOf } from "../../lib/input/hash.ts";
import { removeTrees } from "../../lib/process/remove.ts";
import { refuseUnknownTargets } from "../../trial/faults/inject.ts";
import type { PreparedArm } from "../../trial/model.ts";
import { prepareArm } from "../../trial/prepare-arm.ts";
import type { PreparedArms } from "../shared/prepare-arms.ts";
import type { SplitChange } from "./split-change.ts";

/** Each has its own copy of the source, with all that its build made. The search seldom goes further back. */
const MOST_KEPT = 8;

/** The arms that have part of the change. They join the base and the candidate among the run's `ready` arms. */
export class PartialArms {
  /** The one that was used last comes last. */
  readonly #kept = new Set<PreparedArm>();

  constructor(
    private readonly change: SplitChange,
    private readonly prepared: PreparedArms,
  ) {}

  nameOf(subset: Subset): string {
    if (subset.length === 0) return "baseline";
    return subset.length === this.change.parts.length
      ? "candidate"
      : `partial-change-${fingerprintOf(subset).slice(0, 8)}`;
  }

  /** Undefined where it does not build or load. */
  async get(subset: Subset): Promise<PreparedArm | undefined> {
    const { ready, runner } = this.prepared;
    const name = this.nameOf(subset);
    const arm = ready.get(name) ?? (await this.#prepare(subset, name));
    if (!arm || !name.startsWith("partial-")) return arm;
    ready.set(name, arm);
    this.#kept.delete(arm);
    for (const old of [...this.#kept.add(arm)].slice(0, -MOST_KEPT)) {
      this.#kept.delete(old);
      ready.delete(old.name);
      const setUp = old.treatment.setup === undefined ? undefined : old.template?.dir;
      for (const dir of known([dirname(old.source), setUp])) await runner.host.discard(dir);
    }
    return arm;
  }

  async #prepare(subset: Subset, name: string): Promise<PreparedArm | undefined> {
    const { runner } = this.prepared;
    const arm = await this.change.armWith(subset, name);
    try {
      const prepared = await prepareArm(runner, arm);
      if (!prepared.ready) return undefined;
      for (const task of runner.suite.tasks) refuseUnknownTargets(prepared, task);
      return prepared;
    } catch (error) {
      // Both ends of the change are valid, so the fault is in this mixture of them.
      if (error instanceof InputError) return undefined;
      throw error;
    } finally {
      await removeTrees(arm.snapshot.dir);
    }
  }
}
