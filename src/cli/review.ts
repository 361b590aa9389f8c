import { type Command, Option } from "commander";
import type { DrawOptions } from "../commands/review/review.ts";
import { InputError } from "../lib/input/errors.ts";
import { wholeNumber, numberIn, withScores } from "./flags.ts";
import { inTerminal, showBlocks } from "./terminal.ts";

type Flags = Omit<DrawOptions, "path"> & { marked?: string; labels?: string; json?: boolean };

export function registerReview(program: Command): void {
  const command = program
    .command("review")
    .description("draw a sample of trials for people to mark, and read their marks back")
    .argument("[path]", "a run's folder, a table of trials, or another tool's results")
    .option("--margin <share>", "the margin of error to size the sample for", numberIn(0, 0.5), 0.03)
    .option("--confidence <share>", "the confidence of that margin", numberIn(0.5, 0.9999), 0.95)
    .option("--population <n>", "how many trials these stand for, or `unlimited`", populationOf)
    .option("--system <name>", "draw from one arm or system")
    .option("--passes", "draw from passes alone, so that the margin holds for precision")
    .option("--seed <n>", "another seed draws another sample", wholeNumber, 1)
    .option("--sheet <file>", "where the sheet goes", ".benchgate/review.csv")
    .addOption(
      new Option("--marked <file>", "read a marked sheet back").conflicts(["sheet", "margin", "seed", "population"]),
    )
    .addOption(
      new Option("--labels <file>", "set the grades against a table of labels that you already have").conflicts([
        "marked",
        "sheet",
        "margin",
        "seed",
        "population",
        "passes",
      ]),
    )
    .option("--json", "print JSON");
  withScores(command).action(async (path: string | undefined, flags: Flags) => {
    const { marked, labels, population } = flags;
    const { drawSample, readMarks, reviewLabels } = await import("../commands/review/review.ts");
    const { drawnBlocks, reviewBlocks, sizeBlocks } = await import("../commands/review/text.ts");
    const { sampleSize } = await import("../commands/review/sample.ts");
    if (labels !== undefined) {
      if (path === undefined)
        throw new InputError("give the trials that the labels are of, such as .benchgate/traces.");
      const result = await inTerminal((context) => reviewLabels({ ...flags, labels, path }, context));
      await showBlocks(result, reviewBlocks(result), flags);
    } else if (marked !== undefined) {
      const result = await inTerminal((context) => readMarks({ ...flags, marked, path }, context));
      await showBlocks(result, reviewBlocks(result), flags);
    } else if (path !== undefined) {
      const drawn = await inTerminal((context) => drawSample({ ...flags, path }, context));
      await showBlocks(drawn, drawnBlocks(drawn, flags), flags);
    } else if (population !== undefined) {
      const needed = sampleSize(flags, population);
      await showBlocks({ format: 1, needed }, sizeBlocks(needed, flags), flags);
    } else
      throw new InputError(
        "give the trials to draw from, such as .benchgate/out, a sheet with --marked, or --population for the size alone.",
      );
  });
}

function populationOf(text: string): number {
  return text.toLowerCase() === "unlimited" ? Infinity : wholeNumber(text);
}
