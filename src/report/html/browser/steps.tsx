import type { JSX } from "preact";
import { oneLine } from "../../../lib/text/escape.ts";
import { plural } from "../../../lib/text/format.ts";
import type { Call, TrialChecks, Transcript } from "../model.ts";

const CHECK_TONES = { held: "good", failed: "bad", error: "warn", skipped: "neutral" };

export function Checks({ grade }: { grade: TrialChecks }): JSX.Element {
  return (
    <>
      {grade.cause && <pre class="notice bad">{grade.cause}</pre>}
      <ul class="checks">
        {grade.checks.map(({ name, status, critical, output }) => (
          <li>
            <span class={`pill ${CHECK_TONES[status]}`}>{status === "held" ? "passed" : status}</span>{" "}
            <code>{oneLine(name, 300)}</code> {critical && <span class="pill warn">critical</span>}
            {output &&
              (status === "held" ? (
                <details class="small">
                  <summary>Output</summary>
                  <pre>{output}</pre>
                </details>
              ) : (
                <pre>{output}</pre>
              ))}
          </li>
        ))}
      </ul>
    </>
  );
}

/** The step to open and point at, and why. */
export type Mark = { call: Call | undefined; label: string };

export function Steps({ transcript, mark }: { transcript: Transcript; mark?: Mark }): JSX.Element {
  const { steps, moreSteps } = transcript;
  if (steps === null) return <p class="muted small">The agent did not report its steps.</p>;
  if (steps.length === 0) return <p class="muted small">The agent took no steps.</p>;
  return (
    <ol class="steps">
      {steps.map((step) =>
        "tool" in step ? (
          <CallStep call={step} mark={step === mark?.call ? mark.label : undefined} />
        ) : (
          <li class="message">
            {step.fromUser && <b>User: </b>}
            {step.message}
          </li>
        ),
      )}
      {moreSteps > 0 && <li class="message">{plural(moreSteps, "later step is", "later steps are")} left out.</li>}
    </ol>
  );
}

export function Diff({ text }: { text: string }): JSX.Element {
  if (text.trim() === "") return <p class="muted small">No file changed.</p>;
  const classOf = (line: string): string | undefined =>
    /^(diff |(new|deleted) file |--- |\+\+\+ |@@)/.test(line)
      ? "place"
      : { "+": "added", "-": "removed" }[line.charAt(0)];
  return (
    <pre class="diff">
      {text
        .trimEnd()
        .split("\n")
        .map((line) => (
          <span class={classOf(line)}>
            {line}
            {"\n"}
          </span>
        ))}
    </pre>
  );
}

function CallStep({ call, mark }: { call: Call; mark: string | undefined }): JSX.Element {
  const { tool, gist, input, output, error, friction } = call;
  const title = (
    <>
      <b>{tool}</b> <code>{gist}</code>{" "}
      {friction && <span class="pill warn">{friction === "repeat" ? "repeated" : friction}</span>}{" "}
      {mark && <span class="pill marker">{mark}</span>}
    </>
  );
  return (
    <li class={["call", friction && "friction", mark && "marked"].filter(Boolean).join(" ")}>
      {input || output || error ? (
        <details open={mark !== undefined || error !== undefined}>
          <summary>{title}</summary>
          {input && <pre>{input}</pre>}
          {output && <pre>{output}</pre>}
          {error && <pre class="toned bad">{error}</pre>}
        </details>
      ) : (
        <div>{title}</div>
      )}
    </li>
  );
}
