import type { ComponentChildren, JSX } from "preact";
import { useContext, useState } from "preact/hooks";
import { rateOf } from "../../../decide/stats/counts.ts";
import { oneLine } from "../../../lib/text/escape.ts";
import { compact, dollars, fraction, plural } from "../../../lib/text/format.ts";
import { armNamed, cellIn, isPaired, labelOf, leadArm } from "../../scorecard/arms.ts";
import { frictionExtent, frictionWords } from "../../scorecard/wording/findings.ts";
import { failureWords } from "../../scorecard/wording/tables.ts";
import { Section, TaskLink, Words } from "./components.tsx";
import { arms, card, isPublic, trialsOf } from "./report-data.ts";
import { CurrentRoute, hrefOf, trialHref } from "./route.ts";

const MOST = 5;

interface Item {
  title: ComponentChildren;
  figure: ComponentChildren;
  note: ComponentChildren;
  example: string | undefined;
}

export function WhereToImprove(): JSX.Element | null {
  const [arm, setArm] = useState(firstToImprove);
  useContext(CurrentRoute);
  const choices = arms.filter(({ from }) => from === "run");
  if (card.spent.trials === 0) return null;
  const lists = [
    { title: "Lowest pass rates", items: weakest(arm), none: "No trial failed." },
    { title: "Most tokens", items: mostTokens(arm), none: "Tokens were not reported." },
    {
      title: "Failed, repeated or refused tool calls",
      items: costliestFriction(arm),
      none: whyNoFriction(arm),
    },
  ];
  return (
    <Section title="Where to improve">
      {choices.length > 1 && (
        <label class="row small">
          For
          <select value={arm} onChange={(event) => setArm(event.currentTarget.value)}>
            {choices.map(({ name }) => (
              <option value={name}>{oneLine(labelOf(card, name), 60)}</option>
            ))}
          </select>
        </label>
      )}
      <div class="columns three">
        {lists.map(({ title, items, none }) => (
          <div class="stack">
            <h3>{title}</h3>
            {items.length === 0 ? <p class="muted small">{none}</p> : <ol class="ranking">{items.map(itemOf)}</ol>}
          </div>
        ))}
      </div>
    </Section>
  );
}

/** The change or the recorded treatment, or else the best one that failed somewhere. */
function firstToImprove(): string {
  const isRanking = !isPaired(card) && card.kind !== "record";
  return ((isRanking ? arms.find(({ name }) => weakest(name).length > 0) : undefined) ?? leadArm(card))?.name ?? "";
}

function whyNoFriction(arm: string): string {
  if (isPublic) return "A public report leaves out tool calls.";
  return armNamed(card, arm)?.figures.friction?.value === 0 ? "There were none." : "These were not reported.";
}

function itemOf({ title, figure, note, example }: Item): JSX.Element {
  return (
    <li>
      <div>
        {title} {figure}
      </div>
      <div class="small muted">
        {note} {example && <a href={example}>Example</a>}
      </div>
    </li>
  );
}

function weakest(arm: string): Item[] {
  return card.tasks
    .flatMap((task) => {
      const cell = cellIn(card, task, arm);
      return cell && cell.passed < cell.trials ? { id: task.id, cell } : [];
    })
    .toSorted(({ cell: a }, { cell: b }) => rateOf(a) - rateOf(b) || b.trials - a.trials)
    .slice(0, MOST)
    .map(({ id, cell }) => {
      const failed = trialsOf(id).find((trial) => trial.arm === arm && trial.outcome === "fail");
      return {
        title: <TaskLink id={id} />,
        figure: <b>{fraction(cell)}</b>,
        note: cell.failure && <Words line={failureWords(cell.failure)} />,
        example: failed && trialHref(failed),
      };
    });
}

function mostTokens(arm: string): Item[] {
  return card.tasks
    .flatMap((task) => {
      const sample = cellIn(card, task, arm)?.sample;
      return sample?.tokens == null ? [] : { id: task.id, tokens: sample.tokens, costUsd: sample.costUsd };
    })
    .toSorted((a, b) => b.tokens - a.tokens)
    .slice(0, MOST)
    .map(({ id, tokens, costUsd }) => {
      const own = trialsOf(id).filter((trial) => trial.arm === arm);
      const [largest] = own.toSorted((a, b) => (b.tokens ?? 0) - (a.tokens ?? 0));
      return {
        title: <TaskLink id={id} />,
        figure: <b>{compact(tokens)}</b>,
        note: costUsd !== null && `${dollars(costUsd)} per trial.`,
        example: largest && trialHref(largest),
      };
    });
}

function costliestFriction(arm: string): Item[] {
  return card.frictions
    .filter((group) => group.arm === arm)
    .slice(0, MOST)
    .map((group) => {
      const { task, index, attempt, event } = group.example;
      const trial = trialsOf(task).find((each) => each.arm === arm && each.index === index && each.attempt === attempt);
      const cost = group.tokens === null ? "" : `, about ${compact(group.tokens)} tokens`;
      return {
        title: <Words line={frictionWords(group)} />,
        figure: group.isNew && <span class="pill warn">new</span>,
        note: <Words line={[`${plural(group.calls, "call")} `, ...frictionExtent(group), `${cost}.`]} />,
        example: hrefOf({ task, trial, step: event }),
      };
    });
}
