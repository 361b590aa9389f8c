import { once } from "../../lib/collections.ts";
import { formatPlace } from "../../lib/input/errors.ts";
import { plural } from "../../lib/text/format.ts";
import type { SuitePart } from "../parse.ts";

/** What other tools' files ask for and benchgate cannot do. */
export class SourceNotes {
  private readonly places = new Map<string, string[]>();

  readonly add = (text: string, { file, path }: SuitePart): void => {
    once(this.places, text, () => []).push(formatPlace(file.placeOf(path)));
  };

  /** One for each cause. A case that is left out is always named. */
  warnings(): string[] {
    return [...this.places].map(([text, places]) => {
      const [first, ...others] = places;
      if (text.endsWith("left out")) return `${places.join(", ")}: ${text}.`;
      return `${first}${others.length > 0 ? ` and ${plural(others.length, "other place")}` : ""}: ${text}.`;
    });
  }
}
