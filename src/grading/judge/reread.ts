import { sumIfKnown } from "../../decide/stats/sums.ts";
import { type JudgeQuestion, partsOf } from "./evidence.ts";
import type { Judgement } from "./verdicts.ts";

const MOST_PARTS = 40;

/** A critical statement must not pass on evidence that was cut, so the judge also reads all of it, one part at a time. */
export async function rereadForCritical(
  question: JudgeQuestion,
  first: Judgement,
  room: number,
  ask: (question: JudgeQuestion) => Promise<Judgement>,
): Promise<Judgement> {
  const verdicts = [...first.verdicts];
  const passing = (): number[] => (question.critical ?? []).filter((index) => verdicts[index]!.holds);
  const parts = passing().length > 0 ? partsOf(question, room) : [];
  if (parts.length > MOST_PARTS) {
    const reason = `the evidence is over ${MOST_PARTS} times what the judge can read at once, which is too much for a critical check`;
    for (const index of passing()) verdicts[index] = { holds: null, reason };
  }
  const costs = [first.costUsd];
  for (const part of parts) {
    const indexes = passing();
    if (indexes.length === 0) break;
    const criteria = indexes.map((index) => question.criteria[index]!);
    const judgement = await ask({ ...question, criteria, critical: [], part });
    costs.push(judgement.costUsd);
    for (const [at, verdict] of judgement.verdicts.entries()) if (!verdict.holds) verdicts[indexes[at]!] = verdict;
  }
  return { verdicts, costUsd: sumIfKnown(costs) };
}
