import { seededRandom } from "../../decide/stats/random.ts";
import { InputError } from "../../lib/input/errors.ts";
import { seedOf } from "../../lib/input/hash.ts";
import { textsIn } from "../../lib/input/json.ts";
import type { RowTask } from "../dataset/task.ts";
import { withFieldMissing, withFieldsReformatted } from "./fields.ts";
import type { PerturbKind } from "./schema.ts";
import { type PerturbInput, withCaseChanged, withLayoutChanged, withTypos, wordsOf } from "./text.ts";

const KINDS: Record<PerturbKind, { change(subject: PerturbInput): string; needs: string }> = {
  typos: { change: withTypos, needs: "a plain word of four letters or more" },
  case: { change: withCaseChanged, needs: "a plain word in a script that has capitals" },
  layout: { change: withLayoutChanged, needs: "some text outside code and quotes" },
  missing: { change: withFieldMissing, needs: "a `Label: value` line that the rubric does not need, or `fields`" },
  reformat: { change: withFieldsReformatted, needs: "a `Label: value` line, a date, an amount or a phone number" },
};

/** The perturbed copies of a task: the same rubric, with the prompt as people and other systems really send it. */
export function derive(task: RowTask): RowTask[] {
  const { perturb: settings } = task;
  if (!settings) return [];
  const needed = neededWords(task);
  const seen = new Set([task.prompt]);
  return [...new Set(settings.kinds)].flatMap((kind) => {
    const prompts: string[] = [];
    const wanted = settings.variants ?? 1;
    for (let draw = 0; prompts.length < wanted && draw < wanted * DRAWS; draw++) {
      const random = seededRandom(seedOf(settings.seed ?? 0, task.id, kind, draw));
      const prompt = KINDS[kind].change({ task, settings, needed, random });
      if (!seen.has(prompt) && prompt.trim() !== "") prompts.push(prompt);
      seen.add(prompt);
    }
    // Rows of a dataset differ, and one that a kind cannot change is not a mistake.
    if (prompts.length === 0 && !task.fields) {
      throw new InputError(`perturb "${kind}" cannot change task "${task.id}": its prompt needs ${KINDS[kind].needs}.`);
    }
    return prompts.map((prompt, index) => ({
      ...task,
      id: `${task.id}~${kind}${index === 0 ? "" : `-${index + 1}`}`,
      prompt,
      tags: [...task.tags, `perturb:${kind}`],
      perturb: undefined,
      derivedFrom: task.id,
    }));
  });
}

/** Tries for each variant, since a draw can repeat an earlier one. */
const DRAWS = 8;

function neededWords({ rubric, checkEnv = {} }: RowTask): Set<string> {
  const literal = textsIn(rubric.flatMap((check) => ("judge" in check ? [] : { ...check, name: undefined }))).join(" ");
  const cells = Object.entries(checkEnv).flatMap(([variable, cell]) => (literal.includes(variable) ? cell : []));
  return new Set(wordsOf([literal, ...cells].join(" ")));
}
