import { join, split } from "shlex";
import { unaccepted } from "../../../decide/verdict.ts";
import { known, orNothing } from "../../../lib/collections.ts";
import { type Block, code, line, paragraph } from "../document.ts";
import type { ScorecardData } from "../model.ts";

const SELECTION = ["--task", "--tag"];

/**
 * The command that finds why a task regressed: the first such task, or this one. It is made from the gate's own
 * command, and so is withheld wherever that is.
 */
export function bisectBlocks({ reproduce, reasons }: ScorecardData, task?: string): Block[] {
  const regressed = unaccepted(reasons).filter(
    ({ kind, verdict }) => verdict === "regression" && ["task", "critical"].includes(kind),
  );
  const id = known(regressed.map((reason) => reason.task)).find((each) => each === (task ?? each));
  const [program = "", command, ...rest] = orNothing(() => split(reproduce ?? "")) ?? [];
  if (id === undefined || command !== "gate") return [];
  const kept = rest.filter((word, index) => !SELECTION.includes(word) && !SELECTION.includes(rest[index - 1] ?? ""));
  return [paragraph(line`Find the cause: ${code(join([program, "bisect", ...kept, "--task", id]), 1000)}`)];
}
