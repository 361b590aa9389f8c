import type { ComponentChildren, JSX } from "preact";
import { known } from "../../../lib/collections.ts";
import { oneLine } from "../../../lib/text/escape.ts";
import { compact, dollars, duration, plural } from "../../../lib/text/format.ts";
import { labelOf } from "../../scorecard/arms.ts";
import { Section } from "./components.tsx";
import { type Trial, card, part, isPublic } from "./report-data.ts";
import { type Mark, Checks, Diff, Steps } from "./steps.tsx";

const OUTCOME_TONES = { pass: "good", fail: "bad", error: "warn" };

export function TrialView({ trial, step }: { trial: Trial; step: number | undefined }): JSX.Element {
  const marked = part("transcripts")[trial.position]?.steps?.[step ?? -1];
  return (
    <Section
      title={trialName(trial)}
      note={
        <>
          <OutcomePill trial={trial} /> {trialFigures(trial)}
        </>
      }
    >
      <TrialParts trial={trial} mark={marked && "tool" in marked ? { call: marked, label: "this one" } : undefined} />
    </Section>
  );
}

/** Each check, the steps, the answer and the diff. */
export function TrialParts({ trial, mark }: { trial: Trial; mark?: Mark }): JSX.Element {
  const grade = part("grades")[trial.position];
  const transcript = part("transcripts")[trial.position];
  return (
    <>
      {grade && (
        <Part title="Checks">
          <Checks grade={grade} />
        </Part>
      )}
      {transcript ? (
        <>
          <Part title="Steps">
            <Steps transcript={transcript} mark={mark} />
          </Part>
          {transcript.answer && (
            <Part title="Answer">
              <pre>{transcript.answer}</pre>
            </Part>
          )}
          {transcript.diff !== null && (
            <Part title="What the agent changed">
              <Diff text={transcript.diff} />
            </Part>
          )}
          {transcript.services && (
            <Part title="Service logs">
              <pre>{transcript.services}</pre>
            </Part>
          )}
        </>
      ) : (
        <p class="muted small">{absence(trial)}</p>
      )}
    </>
  );
}

export function OutcomePill({ trial: { outcome } }: { trial: Trial }): JSX.Element {
  return <span class={`pill ${OUTCOME_TONES[outcome]}`}>{outcome}</span>;
}

export function trialName({ arm, number, attempt }: Trial): string {
  return `${oneLine(labelOf(card, arm), 120)}, trial ${oneLine(number, 60)}${attempt > 0 ? `, retry ${attempt}` : ""}`;
}

export function trialFigures({ tokens, costUsd, seconds, steps, fallback }: Trial): string {
  return known([
    tokens === undefined ? null : `${compact(tokens)} tokens`,
    costUsd === undefined ? null : dollars(costUsd),
    seconds === undefined ? null : duration(seconds),
    steps === undefined ? null : plural(steps, "step"),
    fallback ? "handed the task to a person" : null,
  ]).join(" · ");
}

function Part({ title, children }: { title: string; children: ComponentChildren }): JSX.Element {
  return (
    <div class="stack">
      <h3 class="part">{title}</h3>
      {children}
    </div>
  );
}

function absence({ detail }: Trial): string {
  if (isPublic) return "A public report leaves out checks, steps and diffs.";
  if (detail === undefined) return "No transcript was kept for this trial.";
  return `Its steps and diff were left out to keep this file small. They are in the run's folder, under ${detail}.`;
}
