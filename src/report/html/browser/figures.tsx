import type { JSX } from "preact";
import { METRIC_TABLE } from "../../../decide/metrics.ts";
import { oneLine } from "../../../lib/text/escape.ts";
import { UNKNOWN, chance, dollars, duration, percent, plural, range, whole } from "../../../lib/text/format.ts";
import { comparisonOf, isPaired } from "../../scorecard/arms.ts";
import { paragraph, plainText } from "../../scorecard/document.ts";
import type { Figure, ArmFigures } from "../../scorecard/model.ts";
import { liftWords, faultWords } from "../../scorecard/wording/findings.ts";
import { bySkill, hasSkillGroups, otherSlices, skillTable } from "../../scorecard/wording/skills.ts";
import { sliceName } from "../../scorecard/wording/tables.ts";
import { definitionsOf } from "../../scorecard/wording/terms.ts";
import { ArmName, Blocks, Section } from "./components.tsx";
import { usePages } from "./pages.tsx";
import { PassKChart } from "./plots.tsx";
import { arms, card, tasksInOrder } from "./report-data.ts";
import { Table } from "./table.tsx";

type Format = (value: number | null | undefined) => string;

interface Row {
  title: string;
  format: Format;
  /** One for each arm that is shown. */
  figures: (Figure | null | undefined)[];
}

const FIGURES: [Exclude<keyof ArmFigures, "passK">, string, Format][] = [
  ["passRate", "pass rate", percent],
  ["score", "score", percent],
  ["tokens", "tokens", METRIC_TABLE.tokens.format],
  ["costUsd", "cost per task", dollars],
  ["costPerSuccessUsd", "cost per success", dollars],
  ["seconds", "time, mean", duration],
  ["medianSeconds", "time, median", duration],
  ["p95Seconds", "time, 95th percentile", duration],
  ["steps", "steps", METRIC_TABLE.steps.format],
  ["friction", "friction", METRIC_TABLE.friction.format],
  ["fallback", "fallback", percent],
  ["errorRate", "error rate", percent],
];

export function AllFigures(): JSX.Element | null {
  const rows = FIGURES.map(([key, title, format]) => ({ title, format, figures: arms.map((arm) => arm.figures[key]) }));
  const control = isPaired(card) ? comparisonOf(card, "candidate", "control") : undefined;
  if (card.spent.trials === 0) return null;
  return (
    <Section title="Figures" note="Each with its 95% interval and its number of trials.">
      {control && <Blocks blocks={liftWords(card, control).map(paragraph)} />}
      <FigureTable title="figure" rows={rows} />
      <p class="small muted">{definitionsOf(rows.filter(hasFigures).map(({ title }) => title))}</p>
    </Section>
  );
}

export function Reliability(): JSX.Element | null {
  const most = Math.max(0, ...arms.map(({ figures }) => figures.passK.length));
  if (most < 2 || card.kind === "gate") return null;
  const rows = Array.from({ length: most }, (_, k) => ({
    title: `pass^${k + 1}`,
    format: chance,
    figures: arms.map(({ figures }) => figures.passK[k]),
  }));
  return (
    <Section title="Reliability" note="pass^k is the chance that a task passes k times out of k.">
      <div class={arms.length <= 2 ? "columns" : "stack"}>
        <PassKChart />
        <FigureTable title="all of k pass" rows={rows} />
      </div>
    </Section>
  );
}

export function Skills(): JSX.Element | null {
  const [groups, more] = usePages(bySkill(tasksInOrder), 8);
  if (!hasSkillGroups(card)) return null;
  return (
    <Section title="Skills" note="Passes out of trials, over each skill's tasks. The worst come first.">
      <Blocks blocks={[skillTable(card, groups)]} />
      {more}
    </Section>
  );
}

export function Slices(): JSX.Element | null {
  const [slices, more] = usePages(otherSlices(card), 12);
  if (slices.length === 0 || card.spent.trials === 0) return null;
  const rows = slices.map((slice) => ({
    title: `${oneLine(plainText(sliceName(slice)), 60)} (${plural(slice.tasks, "task")})`,
    format: percent,
    figures: arms.map((arm) => slice.passRates[card.arms.indexOf(arm)]),
  }));
  return (
    <Section title="Parts of the suite" note="The pass rate of each group of tasks.">
      <Blocks blocks={faultWords(card).map(paragraph)} />
      <FigureTable title="part" rows={rows} />
      {more}
    </Section>
  );
}

function FigureTable({ title, rows }: { title: string; rows: Row[] }): JSX.Element {
  const columns = arms.map(({ name, from }) => ({ title: [<ArmName name={name} />, from === "stored" && ", stored"] }));
  return (
    <Table class={arms.length > 2 ? "figures many" : "figures"} columns={[{ title }, ...columns]}>
      {rows.filter(hasFigures).map((row) => (
        <tr>
          <th scope="row">{row.title}</th>
          {row.figures.map((figure) => (
            <FigureCell figure={figure} format={row.format} />
          ))}
        </tr>
      ))}
    </Table>
  );
}

function hasFigures({ figures }: Row): boolean {
  return figures.some(Boolean);
}

function FigureCell({ figure, format }: { figure: Figure | null | undefined; format: Format }): JSX.Element {
  if (!figure)
    return (
      <td class="muted" title="unknown">
        {UNKNOWN}
      </td>
    );
  return (
    <td>
      <b>{format(figure.value)}</b>{" "}
      <small class="muted">
        {figure.low !== null && `${range(figure, format)}, `}n&nbsp;=&nbsp;{whole(figure.n)}
      </small>
    </td>
  );
}
