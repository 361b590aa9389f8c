import { type Command, Option } from "commander";
import type { DrawOptions } from "../commands/review/review.ts";
import { InputError } from "../lib/input/errors.ts";
import { wholeNumber, numberIn, withScores } from "./flags.ts";
import { inTerminal, showBlocks } from "./terminal.ts";

type Flags = Omit<DrawOptions, "path"> & { marked?: string; labels?: string; json?: boolean };

export function registerReview(program: Command): void {
  const command = program
    .command("review")
    .description("sample trials for people to review, and compare their marks with the grades")
    .argument("[path]", "a run's folder, a table of trials, or another tool's results")
    .option("--margin <share>", "the margin of error to size the sample for", numberIn(0, 0.5), 0.03)
    .option("--confidence <share>", "the confidence level for that margin", numberIn(0.5, 0.9999), 0.95)
    .option("--population <n>", "the size of the population that these trials represent, or `unlimited`", populationOf)
    .option("--system <name>", "sample only this system, such as `candidate`")
    .option("--passes", "sample only passing trials, so that the margin applies to precision")
    .option("--seed <n>", "the random seed for the sample", wholeNumber, 1)
    .option("--sheet <file>", "where to write the sheet", ".benchgate/review.csv")
    .addOption(
      new Option("--marked <file>", "read a sheet that has been filled in").conflicts([
        "sheet",
        "margin",
        "seed",
        "population",
      ]),
    )
    .addOption(
      new Option("--labels <file>", "compare the grades with a table of labels that you already have").conflicts([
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
        throw new InputError("give the trials that the labels belong to, such as .benchgate/traces.");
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
        "give the trials to sample from, such as .benchgate/out, a sheet with --marked, or --population for just the sample size.",
      );
  });
}

function populationOf(text: string): number {
  return text.toLowerCase() === "unlimited" ? Infinity : wholeNumber(text);
}
