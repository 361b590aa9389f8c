import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { plural } from "../../../lib/text/format.ts";
import { Table } from "../../html/browser/table.tsx";
import type { History } from "../model.ts";
import { commitOf, dayOf, columnsOf, notesOf } from "../wording.ts";

const [FIRST_PAGE, PAGE] = [15, 100];

export function Runs({ history: { runs } }: { history: History }): JSX.Element {
  const [limit, setLimit] = useState(FIRST_PAGE);
  const figures = columnsOf(runs);
  const numbers = figures.map(({ title }) => ({ title, class: "number" }));
  const columns = [{ title: "commit" }, { title: "recorded" }, ...numbers, { title: "notes" }];
  return (
    <section class="card">
      <h2>Runs</h2>
      <Table label="Runs, the newest first" columns={columns}>
        {runs
          .slice(-limit)
          .reverse()
          .map((run) => (
            <tr>
              <th scope="row">
                <code>{commitOf(run)}</code>
              </th>
              <td class="day">{dayOf(run)}</td>
              {figures.map(({ cell }) => (
                <td class="number">{cell(run)}</td>
              ))}
              <td class="notes">{notesOf(run)}</td>
            </tr>
          ))}
      </Table>
      {runs.length > limit && (
        <button onClick={() => setLimit(limit + PAGE)}>Show more of {plural(runs.length, "run")}</button>
      )}
    </section>
  );
}
