import { truthOf, wordOf } from "../../lib/input/table/cells.ts";
import type { Row } from "../../lib/input/table/read.ts";
import { plural } from "../../lib/text/format.ts";

const SYSTEM_LIKE = /^(agent|arm|branch|condition|config|model|provider|treatment|variant|version)[ _-]?(name|id)?$/;

/** Where a table can be read, but perhaps not as its author meant. */
export function tableWarnings(rows: readonly Row[]): string[] {
  return [pooledSystems(rows), failuresAsErrors(rows)].filter((warning) => warning !== undefined);
}

/** An ignored column that looks as if it tells systems apart, and differs within the trials of one task. */
export function pooledSystems(rows: readonly Row[]): string | undefined {
  const differs = (column: string): boolean => {
    const firsts = new Map<string, string>();
    return rows.some(({ cells }) => {
      const [key, value] = [JSON.stringify([cells["system"], cells["task"]]), wordOf(cells[column] ?? "")];
      if (value !== "" && !firsts.has(key)) firsts.set(key, value);
      return value !== "" && firsts.get(key) !== value;
    });
  };
  const column = Object.keys(rows[0]?.cells ?? {}).find((name) => SYSTEM_LIKE.test(wordOf(name)) && differs(name));
  return (
    column &&
    `Rows that differ under \`${column}\` count as one system. To tell them apart, put that in a column named \`system\`.`
  );
}

/** Many tools write why a trial failed under `error`. Leaving those rows out would flatter the pass rate. */
function failuresAsErrors(rows: readonly Row[]): string | undefined {
  const both = rows.filter(
    ({ cells }) => truthOf(cells["passed"] ?? "") === false && truthOf(cells["error"] ?? "") === undefined,
  );
  return (
    both[0] &&
    `A message under \`error\` makes an error, not a fail, of ${plural(both.length, "row")} that did not pass, such as line ${both[0].line}. If that column says why trials failed, rename it.`
  );
}
