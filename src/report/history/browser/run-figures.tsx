import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { rateOf } from "../../../decide/stats/counts.ts";
import { dollars, fraction, percent, plural } from "../../../lib/text/format.ts";
import { Table } from "../../html/browser/table.tsx";
import type { History } from "../model.ts";
import { columnsOf, dayOf, notesOf } from "../wording.ts";
import { Commit } from "./commit.tsx";

/** The run that the address names, as `#run=12`. */
export function RunFigures({ history: { runs, tasks } }: { history: History }): JSX.Element | null {
  const [hash, setHash] = useState(location.hash);
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => {
    const follow = (): void => setHash(location.hash);
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  useLayoutEffect(() => heading.current?.focus(), [hash]);

  const index = Number(new URLSearchParams(hash.slice(1)).get("run")) - 1;
  const run = runs[index];
  if (!run) return null;
  const rows = tasks
    .flatMap(({ id, points }) =>
      points.filter(([at]) => at === index).map(([, , , , , passed, trials, score]) => ({ id, passed, trials, score })),
    )
    .toSorted((a, b) => (a.trials ? rateOf(a) : 2) - (b.trials ? rateOf(b) : 2));
  const figures = columnsOf([run]).map(({ title, cell }) => `${title} ${cell(run)}`);
  const numbers = ["passed", ...(run.score === null ? [] : ["score"])].map((title) => ({ title, class: "number" }));
  const cost = run.spent.costUsd === null ? "" : ` for ${dollars(run.spent.costUsd)}`;
  return (
    <section class="card run">
      <div class="row spread">
        <h2 tabIndex={-1} ref={heading}>
          Run {index + 1}: <Commit run={run} />
        </h2>
        <a href="#run=" class="screen-only">
          Close
        </a>
      </div>
      <p>
        {dayOf(run)}, {plural(run.spent.trials, "trial")}
        {cost}. {[...figures, notesOf(run)].filter(Boolean).join(" · ")}
      </p>
      {rows.length > 0 && (
        <Table label="This run's tasks" columns={[{ title: "task" }, ...numbers]}>
          {rows.map((row) => (
            <tr>
              <th scope="row">
                <code>{row.id}</code> {run.broke.includes(row.id) && <span class="pill bad">broke</span>}
              </th>
              <td class="number">{fraction(row)}</td>
              {run.score !== null && <td class="number">{percent(row.score)}</td>}
            </tr>
          ))}
        </Table>
      )}
    </section>
  );
}
