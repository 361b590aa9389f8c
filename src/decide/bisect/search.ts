import { mostInformative } from "./choose.ts";
import { dependenciesOf } from "./dependencies.ts";
import { byGroup, groupsOf, halves } from "./groups.ts";
import { MOST_FAILED_BUILDS, MOST_REPLAYED } from "./limits.ts";
import { type Experiments, type Finding, type Observation, type Subset, keyOf, without } from "./model.ts";
import { type Hypothesis, posteriorOf, suspicionOf } from "./posterior.ts";

/** The search goes on to these probabilities. */
const SURE = { cause: 0.97, regressed: 0.998, none: 0.97 };
/** A group is split once it has this share of the doubt that is left, or far less where no subset of whole groups can tell more. */
const SPLIT_AT = { usually: 1 / 6, whenStuck: 1 / 100 };
/** A long search is of a flaky task, where one trial tells little. So after each so many, one more runs at a time. */
const TRIALS_PER_STEP = 20;

const OPEN = { result: "open", cause: [], confidence: null } as const;

/** Finds the parts of a change that made a task worse. `files` has each part's file, and a file's parts are adjacent. */
export async function search(files: readonly string[], experiments: Experiments): Promise<Finding> {
  const all = [...files.keys()];
  const known = new Map<string, Observation>([["", { subset: [], state: "built", trials: [] }]]);
  const inState = (state: Observation["state"]): number =>
    [...known.values()].filter((each) => each.state === state).length;
  const isOver = (): boolean => experiments.isOver() || inState("broken") >= MOST_FAILED_BUILDS;

  /** Learns all that is free. */
  const observe = async (subset: Subset): Promise<Observation> => {
    const state = !(await experiments.builds(subset))
      ? "broken"
      : (await experiments.isUnseen?.(subset))
        ? "unseen"
        : "built";
    known.set(keyOf(subset), { subset, state, trials: [] });
    return known.get(keyOf(subset))!;
  };

  if ((await observe(all)).state === "unseen") {
    return { ...assess(files, [...known.values()]).finding, result: "none", cause: [], confidence: null };
  }
  if (experiments.isUnseen) {
    const queue = all.length > 1 ? halves(all, files) : [];
    for (const subset of queue) {
      if (known.size > MOST_REPLAYED || inState("broken") > MOST_FAILED_BUILDS / 4 || isOver()) break;
      if ((await observe(subset)).state !== "unseen" && subset.length > 1) queue.push(...halves(subset, files));
    }
  }

  for (let done = 0; ;) {
    const { finding, next } = assess(files, [...known.values()]);
    const unconfirmed = confirmations(finding, all).find((subset) => {
      const seen = known.get(keyOf(subset));
      return !seen || (seen.state === "built" && seen.trials.length === 0);
    });
    const subset = next ?? unconfirmed;
    if (!subset) return finding;
    if (isOver()) return { ...finding, ...OPEN };

    const observation = known.get(keyOf(subset)) ?? (await observe(subset));
    if (observation.state !== "built") continue;
    const trials = await experiments.run(subset, 1 + Math.floor(done / TRIALS_PER_STEP));
    observation.trials.push(...trials);
    done += trials.length;
    // Where only errors come of a partial change, it is of no more use than one that does not build.
    const isPartial = subset.length > 0 && subset.length < all.length;
    if (observation.trials.length === 0 && isPartial && !experiments.isOver()) observation.state = "broken";
  }
}

/** What the observations come to, and the subset that would add most to them. */
function assess(
  files: readonly string[],
  observed: Observation[],
  groups = groupsOf([...files.keys()], observed),
): { finding: Finding; next?: Subset } {
  const observations = byGroup(observed, groups);
  const dependencies = dependenciesOf(observations);
  const posterior = posteriorOf(groups, observations, dependencies);
  const { hypotheses, measure } = posterior;
  const suspicion = suspicionOf(posterior);
  const regressed = 1 - hypotheses[0]!.probability;
  const top = hypotheses.reduce((most, each) => (each.probability > most.probability ? each : most));
  const doubt = Math.max(1 - top.probability, 1 - SURE.cause);
  const splitAt = (share: number): ReturnType<typeof assess> | undefined => {
    const finer = groups.flatMap((group, index) =>
      group.length > 1 && suspicion[index]! > share * doubt ? halves(group, files) : [group],
    );
    return finer.length > groups.length ? assess(files, observed, finer) : undefined;
  };
  const refined = splitAt(SPLIT_AT.usually);
  if (refined) return refined;

  const ofPart = new Map(
    groups.flatMap((group, index) => group.map((part) => [part, suspicion[index]! / group.length])),
  );
  const known = { regressed, suspicion: files.map((_, part) => ofPart.get(part)!), measure, observations: observed };
  const isSure =
    top.kind === "none" ? top.probability >= SURE.none : top.probability >= SURE.cause && regressed >= SURE.regressed;
  if (isSure)
    return { finding: { ...known, result: top.kind, cause: partsOf(top, groups), confidence: top.probability } };

  const finding: Finding = { ...known, ...OPEN };
  const has = mostInformative(posterior, observations, dependencies);
  if (!has) return splitAt(SPLIT_AT.whenStuck) ?? { finding };
  return { finding, next: groups.flatMap((group, index) => (has[index] ? group : [])).sort((a, b) => a - b) };
}

function partsOf({ kind, a, b }: Hypothesis, groups: Subset[]): Subset {
  return kind === "none" ? [] : [...new Set([...groups[a]!, ...groups[b]!])].sort((x, y) => x - y);
}

/** A cause is not named by inference alone: it is applied to the base, and taken out of the change. */
function confirmations({ cause }: Finding, all: Subset): Subset[] {
  if (cause.length === 0) return [];
  return [all, ...[cause, ...cause.map((part) => [part])].flatMap((parts) => [parts, without(all, parts)])];
}
