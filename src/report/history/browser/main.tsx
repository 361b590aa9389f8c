import type { JSX } from "preact";
import { plural } from "../../../lib/text/format.ts";
import { embedded, mount } from "../../html/browser/mount.ts";
import { sentence, textOf } from "../../scorecard/document.ts";
import type { History } from "../model.ts";
import { basisOf, dayOf, headlineOf, toneOf } from "../wording.ts";
import { Commit } from "./commit.tsx";
import "./history.css";
import { RunFigures } from "./run-figures.tsx";
import { Runs } from "./runs.tsx";
import { Figures, PassRate } from "./suite.tsx";
import { Tasks } from "./tasks.tsx";

const history = embedded<History>("history");
mount(<Site />);

function Site(): JSX.Element {
  const { runs, alerts, warnings } = history;
  const last = runs.at(-1);
  return (
    <main>
      <header class={`card status ${toneOf(history)}`}>
        <h1>{headlineOf(history)}</h1>
        <p>{basisOf(history)}</p>
        {alerts.map((alert) => (
          <p class={`notice ${toneOf(history)}`}>
            {sentence(alert).map((span) => (typeof span === "string" ? span : <code>{textOf(span)}</code>))}
          </p>
        ))}
        {warnings.map((warning) => (
          <p class="notice warn">{warning}</p>
        ))}
        {last && (
          <p class="muted small">
            {plural(runs.length, "run")}, the last on {dayOf(last)} at <Commit run={last} />. Agent setup (treatment){" "}
            <code>{last.treatment}</code>
            {last.model !== null && <>, model {last.model}</>}
            {last.version !== null && <>, suite version {last.version}</>}. Download <a href="runs.csv">runs.csv</a>,{" "}
            <a href="tasks.csv">tasks.csv</a> or the <a href="badge.svg">badge</a>.
          </p>
        )}
      </header>
      <PassRate history={history} />
      <Figures history={history} />
      <Tasks history={history} />
      <RunFigures history={history} />
      <Runs history={history} />
    </main>
  );
}
