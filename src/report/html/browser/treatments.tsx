import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { known } from "../../../lib/collections.ts";
import { oneLine } from "../../../lib/text/escape.ts";
import { compact, dollars, percent, points, range } from "../../../lib/text/format.ts";
import { haveDifferentTasks, isPaired, sameRate } from "../../scorecard/arms.ts";
import { plainText } from "../../scorecard/document.ts";
import { armComparisonOf, isClearlyLowest } from "../../scorecard/figures/comparison.ts";
import type { ArmCard, Figure } from "../../scorecard/model.ts";
import { liftWords, differenceWords } from "../../scorecard/wording/findings.ts";
import { ArmName, Blocks, Section } from "./components.tsx";
import { CostChart } from "./plots.tsx";
import { RANGE_COLUMN, Range } from "./range.tsx";
import { arms, card, colorOf } from "./report-data.ts";
import { Table } from "./table.tsx";

/** Cost is in dollars where every treatment reports it, and else in tokens. */
const price = [
  { key: "costUsd", title: "cost per task", least: "cheapest", format: dollars } as const,
  { key: "tokens", title: "tokens per task", least: "fewest tokens", format: compact } as const,
].find(({ key }) => arms.every(({ figures }) => figures[key]));

const countsTasks = haveDifferentTasks(card);

const COLUMNS = [
  { title: "treatment" },
  { title: "pass rate", class: "number" },
  countsTasks && { title: "tasks", class: "number" },
  RANGE_COLUMN,
  price,
];

export function Treatments(): JSX.Element | null {
  const [against, setAgainst] = useState(card.comparisons[0]?.against ?? "");
  if (isPaired(card) || card.load || arms.length < 2) return null;
  const others = arms.filter(({ name }) => name !== against);
  const comparisons = new Map(others.map(({ name }) => [name, armComparisonOf(card, name, against)]));
  const liftTitle = (
    <label>
      lift over{" "}
      <select value={against} onChange={(event) => setAgainst(event.currentTarget.value)}>
        {arms.map(({ name }) => (
          <option value={name}>{oneLine(name, 40)}</option>
        ))}
      </select>
    </label>
  );

  return (
    <Section
      title="Treatments compared"
      note="A treatment is one setup of the agent: its model, skills and tools. Lift is the difference in pass rate, in points, on the tasks that both ran. Intervals are 95%, and apply to these tasks only."
    >
      <Table class="board" columns={[...COLUMNS, { title: liftTitle, class: "number" }]}>
        {arms.map((arm) => (
          <Row arm={arm} lift={comparisons.get(arm.name)?.lift} />
        ))}
      </Table>
      <div class="columns">
        {price && (
          <div class="stack">
            <h3>Pass rate against {price.title}</h3>
            <CostChart figure={price.key} title={price.title} format={price.format} />
          </div>
        )}
        <div class="stack">
          <h3>Which tasks differ</h3>
          {[...comparisons.values()].map((comparison) => (
            <details class="small" open={comparisons.size <= 4}>
              <summary>
                {liftWords(card, comparison).map((line) => plainText(line))[0] ??
                  `${comparison.arm}: no task in common`}
              </summary>
              <Blocks
                blocks={[{ kind: "list", items: differenceWords(comparison, comparisons.size === 1 ? 30 : 5) }]}
              />
            </details>
          ))}
        </div>
      </div>
    </Section>
  );
}

function Row({ arm: { name, tasks, figures }, lift }: { arm: ArmCard; lift: Figure | null | undefined }): JSX.Element {
  const rate = figures.passRate;
  const isBest = !countsTasks && rate && sameRate(rate.value, arms[0]?.figures.passRate?.value ?? -1);
  const prices = price ? known(arms.map((arm) => arm.figures[price.key]?.value)) : [];
  const own = (price && figures[price.key]?.value) ?? 0;
  const [least, most] = [Math.min(...prices), Math.max(...prices)];
  return (
    <tr>
      <th scope="row">
        <ArmName name={name} /> {isBest && <span class="pill good">best</span>}{" "}
        {price && own === least && isClearlyLowest(card, name, price.key) && (
          <span class="pill good">{price.least}</span>
        )}
      </th>
      <td class="number">
        <b>{percent(rate?.value)}</b>
      </td>
      {countsTasks && <td class="number">{tasks}</td>}
      <td class="plot">
        <Range marks={[{ label: name, color: colorOf(name), rate }]} />
      </td>
      {price && (
        <td class="bar" style={{ "--arm": colorOf(name), "--share": most > 0 ? own / most : 0 }}>
          <i /> {price.format(own)}
        </td>
      )}
      <td class="number">
        {lift && (
          <>
            {points(lift.value)} <span class="muted small">({range(lift, points)})</span>
          </>
        )}
      </td>
    </tr>
  );
}
