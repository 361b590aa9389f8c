import type { JSX } from "preact";
import { METRIC_TABLE } from "../../../decide/metrics.ts";
import { oneLine } from "../../../lib/text/escape.ts";
import { percent, plural, points, range } from "../../../lib/text/format.ts";
import { armNamed, cellIn, comparisonOf, isPaired, labelOf, leadArm } from "../../scorecard/arms.ts";
import { SHOWN_METRICS, shiftText } from "../../scorecard/metrics.ts";
import { spendingOf } from "../../scorecard/wording/conditions.ts";
import type { DisplayLimits } from "../../scorecard/wording/display-limits.ts";
import { headlineOf, toneOf } from "../../scorecard/wording/headline.ts";
import { outlineOf } from "../../scorecard/wording/outline.ts";
import { failsWords } from "../../scorecard/wording/regressed.ts";
import { definitionsOf } from "../../scorecard/wording/terms.ts";
import { Blocks, TaskLink, Words } from "./components.tsx";
import { arms, card, tasksInOrder } from "./report-data.ts";

const LIMITS: DisplayLimits = { items: 50, names: 0, tasks: 0, output: 20_000 };
const MOST_REGRESSIONS = 5;

const outline = outlineOf(card, LIMITS);

export function Verdict(): JSX.Element {
  const tone = toneOf(card);
  const regressed = tasksInOrder.filter(({ status }) => status === "regressed").slice(0, MOST_REGRESSIONS);
  return (
    <header class={`card verdict ${tone}`}>
      <p class="row small muted">
        <span class={`pill ${tone}`}>{card.verdict ?? "scorecard"}</span>
        <span>
          <Words line={spendingOf(card)} />
        </span>
      </p>
      <h1 tabIndex={-1}>
        <Words line={headlineOf(card)} />
      </h1>
      {regressed.map((task) => {
        const failure = cellIn(card, task, leadArm(card)?.name)?.failure;
        return (
          failure && (
            <p class="notice bad">
              <TaskLink id={task.id} /> <Words line={failsWords(failure)} />
            </p>
          )
        );
      })}
      <Blocks blocks={[...outline.lead, ...outline.cause, ...outline.findings, ...outline.notes]} />
      {(isPaired(card) || arms.length === 1) && <Tiles />}
    </header>
  );
}

function Tiles(): JSX.Element | null {
  const lead = leadArm(card);
  const rate = lead?.figures.passRate;
  if (!lead || !rate) return null;
  const { lift, shifts, against } = comparisonOf(card, lead.name) ?? {};
  const other = against === undefined ? undefined : armNamed(card, against);
  const before = (text: string): string => `${oneLine(labelOf(card, against ?? ""), 30)} ${text}`;
  return (
    <>
      <dl class="tiles">
        <Tile
          title="pass rate"
          value={percent(rate.value)}
          moved={lift ? points(lift.value) : ""}
          note={lift ? before(percent(other?.figures.passRate?.value)) : range(rate, percent)}
        />
        {SHOWN_METRICS.map((metric) => {
          const { title, format } = METRIC_TABLE[metric];
          const [own, theirs] = [lead.figures[metric], other?.figures[metric]];
          const note = theirs ? before(format(theirs.value)) : plural(own?.n ?? 0, "trial");
          return (
            own && (
              <Tile title={title} value={format(own.value)} moved={shiftText(metric, shifts?.[metric])} note={note} />
            )
          );
        })}
      </dl>
      <p class="small muted">{definitionsOf(SHOWN_METRICS.filter((metric) => lead.figures[metric]))}</p>
    </>
  );
}

function Tile({ title, value, moved, note }: Record<"title" | "value" | "moved" | "note", string>): JSX.Element {
  return (
    <div>
      <dt class="small muted">{title}</dt>
      <dd>
        <b>{value}</b> <span class="small">{moved}</span>
      </dd>
      <dd class="small muted">{note}</dd>
    </div>
  );
}
