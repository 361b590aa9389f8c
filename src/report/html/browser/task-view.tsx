import type { JSX } from "preact";
import { known } from "../../../lib/collections.ts";
import { oneLine } from "../../../lib/text/escape.ts";
import { compact, decimal, dollars, duration, fraction } from "../../../lib/text/format.ts";
import { cellIn, isPaired } from "../../scorecard/arms.ts";
import { failureOf } from "../../scorecard/figures/cell.ts";
import { STATUS_WORDS } from "../../scorecard/metrics.ts";
import type { TaskRow } from "../../scorecard/model.ts";
import { bisectBlocks } from "../../scorecard/wording/bisect.ts";
import { reasonWords } from "../../scorecard/wording/findings.ts";
import { seenBlocks } from "../../scorecard/wording/seen.ts";
import { failureWords } from "../../scorecard/wording/tables.ts";
import { definitionsOf } from "../../scorecard/wording/terms.ts";
import { ArmName, Blocks, Section, StatusPill, Words } from "./components.tsx";
import { Contrast } from "./contrast.tsx";
import { usePages } from "./pages.tsx";
import { type Trial, arms, card, part, trialsOf } from "./report-data.ts";
import { type Route, hrefOf, trialHref } from "./route.ts";
import { Table } from "./table.tsx";
import { OutcomePill, TrialView, trialName } from "./trial-view.tsx";

const FIGURES = [
  ["tokens", "tokens", compact],
  ["costUsd", "cost", dollars],
  ["seconds", "time", duration],
  ["steps", "steps", decimal],
  ["friction", "friction", decimal],
] as const;

const PHASES = new Map([
  ["screen", "first round"],
  ["confirm", "follow-up"],
  ["upkeep", "first round"],
  ["probe", "follow-up"],
  ["renew", "new baseline"],
  ["verify", "follow-up"],
]);

export function TaskView({ id, route }: { id: string; route: Route }): JSX.Element {
  const position = card.tasks.findIndex((each) => each.id === id);
  const task = card.tasks[position];
  const prompt = part("prompts")[position];
  const own = trialsOf(id);
  const trial = trialAt(route);
  const seen = seenBlocks(card, { items: Infinity }, id);

  return (
    <>
      <nav class="row small screen-only" aria-label="Breadcrumb">
        <a href={hrefOf({})}>← {oneLine(card.suite.name, 80)}</a>
        {trial && (
          <>
            / <a href={hrefOf({ task: id })}>{oneLine(id, 80)}</a>
          </>
        )}
      </nav>
      <header class="card">
        <h1 tabIndex={-1}>
          <code>{oneLine(id, 200)}</code> {task?.status && <StatusPill status={task.status} />}
        </h1>
        {task && <About task={task} />}
        {!task && own.length === 0 && <p>This report has no such task.</p>}
        {route.trial && !trial && <p class="notice warn">This report has no such trial.</p>}
        {prompt && <pre class="prompt">{prompt}</pre>}
        {!trial && <Blocks blocks={bisectBlocks(card, id)} />}
      </header>
      {!trial && seen.length > 0 && (
        <Section title="What the agent saw differently">
          <Blocks blocks={seen} />
        </Section>
      )}
      {trial ? <TrialView key={trial.position} trial={trial} step={route.step} /> : <Contrast task={id} />}
      {own.length > 0 && <Trials trials={own} current={trial} />}
    </>
  );
}

export function trialAt({ task = "", trial }: Route): Trial | undefined {
  const { arm, number, attempt } = trial ?? {};
  return trialsOf(task).find((each) => each.arm === arm && each.number === number && each.attempt === attempt);
}

function About({ task }: { task: TaskRow }): JSX.Element {
  const traits = known([
    task.status && STATUS_WORDS[task.status].meaning,
    task.difficulty,
    task.holdout ? "holdout (details are kept out of the comment)" : null,
    task.rough ? "with injected typos or faults" : null,
    task.tags.length > 0 ? `tags: ${task.tags.join(", ")}` : null,
    task.file && known([task.file, task.line]).join(":"),
  ]);
  return (
    <>
      {traits.length > 0 && <p class="small muted">{oneLine(traits.join(" · "))}</p>}
      <p class="row counts">
        {task.stored && (
          <span>
            {isPaired(card) && "base, "}stored <b>{fraction(task.stored)}</b>
          </span>
        )}
        {arms.map(({ name }) => {
          const cell = cellIn(card, task, name);
          return (
            cell &&
            cell.trials > 0 && (
              <span>
                <ArmName name={name} /> <b>{fraction(cell)}</b>
              </span>
            )
          );
        })}
      </p>
      {card.reasons
        .filter((reason) => reason.task === task.id && (reason.kind !== "task" || reason.acceptedBy !== undefined))
        .map((reason) => (
          <p class="notice warn">
            <Words line={reasonWords(reason)} />
          </p>
        ))}
    </>
  );
}

function Trials({ trials, current }: { trials: Trial[]; current: Trial | undefined }): JSX.Element {
  const [shown, more] = usePages(trials, 50);
  const figures = FIGURES.filter(([key]) => trials.some((trial) => trial[key] !== undefined));
  const hasPhases = new Set(trials.map(({ phase }) => phase)).size > 1;
  const failureIn = ({ outcome, position }: Trial): ReturnType<typeof failureOf> =>
    outcome === "pass" ? null : failureOf(part("grades")[position] ?? {});
  const explains = trials.some(failureIn);
  const columns = [
    { title: "trial" },
    { title: "outcome" },
    hasPhases && { title: "phase" },
    ...figures.map(([, title]) => ({ title, class: "number" })),
    explains && { title: "failing check" },
  ];
  return (
    <Section title="Trials">
      <Table class="trials" columns={columns}>
        {shown.map((trial) => (
          <tr>
            <th scope="row">
              <a href={trialHref(trial)} aria-current={trial === current ? "page" : undefined}>
                {trialName(trial)}
              </a>
            </th>
            <td>
              <OutcomePill trial={trial} />
            </td>
            {hasPhases && <td>{PHASES.get(trial.phase) ?? oneLine(trial.phase, 40)}</td>}
            {figures.map(([key, , format]) => (
              <td class="number">{format(trial[key])}</td>
            ))}
            {explains && (
              <td class="why small">
                <Words line={known([failureIn(trial)]).flatMap(failureWords)} />
              </td>
            )}
          </tr>
        ))}
      </Table>
      {more}
      <p class="small muted">{definitionsOf(figures.map(([key]) => key))}</p>
    </Section>
  );
}
