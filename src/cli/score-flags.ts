import { type Command, InvalidArgumentError } from "commander";

/** For commands that read other tools' results. */
export function withScores(command: Command): Command {
  return command
    .option("--score <name>", "the Inspect score or Harbor reward that decides (default: reward, or the first)")
    .option("--pass-at <n>", "the least score that passes (default: 1)", numberIn(-Infinity, Infinity));
}

/** Takes `0.05` or `5%`, above `low` and up to `high`. */
export function numberIn(low: number, high: number): (text: string) => number {
  return (text) => {
    const value = /^-?\d*\.?\d+%?$/.test(text) ? Number.parseFloat(text) / (text.endsWith("%") ? 100 : 1) : Number.NaN;
    if (value > low && value <= high) return value;
    throw new InvalidArgumentError(
      `Expected a number${Number.isFinite(low) ? ` above ${low} and up to ${high}, or a percentage with its % sign` : ""}.`,
    );
  };
}
