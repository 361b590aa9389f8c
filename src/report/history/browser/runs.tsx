import type { JSX } from "preact";
import { usePages } from "../../html/browser/pages.tsx";
import { Table } from "../../html/browser/table.tsx";
import type { History } from "../model.ts";
import { dayOf, columnsOf, notesOf } from "../wording.ts";
import { Commit, RunLink } from "./commit.tsx";

const PAGE = 15;

export function Runs({ history: { runs } }: { history: History }): JSX.Element {
  const [shown, more] = usePages(runs.toReversed(), PAGE);
  const figures = columnsOf(runs);
  const numbers = figures.map(({ title }) => ({ title, class: "number" }));
  const columns = [{ title: "run" }, { title: "commit" }, { title: "recorded" }, ...numbers, { title: "notes" }];
  return (
    <section class="card">
      <h2>Runs</h2>
      <Table label="Runs, the newest first" columns={columns}>
        {shown.map((run, back) => (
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
      {more}
    </section>
  );
}
