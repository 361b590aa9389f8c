import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { plural } from "../../../lib/text/format.ts";
import { Table } from "../../html/browser/table.tsx";
import type { History } from "../model.ts";
import { dayOf, columnsOf, notesOf } from "../wording.ts";
import { Commit, RunLink } from "./commit.tsx";

const [FIRST_PAGE, PAGE] = [15, 100];

export function Runs({ history: { runs } }: { history: History }): JSX.Element {
  const [limit, setLimit] = useState(FIRST_PAGE);
  const figures = columnsOf(runs);
  const numbers = figures.map(({ title }) => ({ title, class: "number" }));
  const columns = [{ title: "run" }, { title: "commit" }, { title: "recorded" }, ...numbers, { title: "notes" }];
  return (
    <section class="card">
      <h2>Runs</h2>
      <Table label="Runs, the newest first" columns={columns}>
        {runs
          .slice(-limit)
          .reverse()
          .map((run, back) => (
            <tr class={run.excluded || run.broke.length > 0 ? "failed" : undefined}>
              <th scope="row">
                <RunLink index={runs.length - 1 - back} />
              </th>
              <td class="commit">
                <Commit run={run} />
              </td>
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
