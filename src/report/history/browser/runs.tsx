import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { plural } from "../../../lib/text/format.ts";
import type { History } from "../model.ts";
import { commitOf, dayOf, columnsOf, notesOf } from "../wording.ts";

const [FIRST_PAGE, PAGE] = [15, 100];

export function Runs({ history: { runs } }: { history: History }): JSX.Element {
  const [limit, setLimit] = useState(FIRST_PAGE);
  const figures = columnsOf(runs);
  return (
    <section class="card">
      <h2>Runs</h2>
      <div class="scroll" tabIndex={0} role="group" aria-label="Runs, the newest first">
        <table>
          <thead>
            <tr>
              <th>commit</th>
              <th>recorded</th>
              {figures.map(({ title }) => (
                <th class="number">{title}</th>
              ))}
              <th>notes</th>
            </tr>
          </thead>
          <tbody>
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
          </tbody>
        </table>
      </div>
      {runs.length > limit && (
        <button onClick={() => setLimit(limit + PAGE)}>Show more of {plural(runs.length, "run")}</button>
      )}
    </section>
  );
}
