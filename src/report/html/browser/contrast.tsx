import type { JSX } from "preact";
import { type Block, type Line, code, line, names, paragraph, plainText, strong } from "../../scorecard/document.ts";
import { type Divergence, firstDivergence } from "../first-divergence.ts";
import type { Call } from "../model.ts";
import { Blocks, Section, Words } from "./components.tsx";
import { type Trial, card, part, trials } from "./report-data.ts";
import { trialHref } from "./route.ts";
import { OutcomePill, TrialParts, trialFigures, trialName } from "./trial-view.tsx";

/** A passing trial beside a failing one, with the first step where they differ. */
export function Contrast({ task }: { task: string }): JSX.Element | null {
  const [transcripts, grades] = [part("transcripts"), part("grades")];
  const contrast = part("contrasts").find((each) => each.task === task);
  const [pass, fail] = [trials[contrast?.pass ?? -1], trials[contrast?.fail ?? -1]];
  if (!fail || !(transcripts[fail.position] ?? grades[fail.position])) return null;
  const [left, right] = [transcripts[pass?.position ?? -1], transcripts[fail.position]];
  const divergence = left?.steps && right?.steps ? firstDivergence(left.steps, right.steps) : undefined;
  const read = [...new Set([...(right?.read ?? []), ...(left?.read ?? [])])];

  return (
    <Section
      title={pass ? "A passing and a failing trial" : "A failing trial"}
      note={pass ? undefined : "No trial of this task passed in this run, so there is none to compare it with."}
    >
      {divergence !== undefined && (
        <div class="notice warn">
          <Blocks blocks={divergenceWords(divergence)} />
        </div>
      )}
      {card.change && card.change.files.length > 0 && (
        <p>
          <Words line={fileWords(card.change.files, read, right?.read ?? [], Boolean(right?.steps))} />
        </p>
      )}
      <div class="columns contrast">
        {pass && <Side trial={pass} call={divergence?.pass} />}
        <Side trial={fail} call={divergence?.fail} />
      </div>
    </Section>
  );
}

function Side({ trial, call }: { trial: Trial; call: Call | undefined }): JSX.Element {
  return (
    <div class={`side stack ${trial.outcome === "pass" ? "good" : "bad"}`}>
      <p class="row">
        <OutcomePill trial={trial} /> <a href={trialHref(trial)}>{trialName(trial)}</a>
        <span class="small muted">{trialFigures(trial)}</span>
      </p>
      <TrialParts trial={trial} mark={{ call, label: "first difference" }} />
    </div>
  );
}

function divergenceWords(divergence: Divergence | null): Block[] {
  if (!divergence) return [paragraph(["Both trials made the same calls. Look at their results, answers and diffs."])];
  const { step, pass, fail, otherResult } = divergence;
  const did = (call: Call | undefined): Line =>
    call
      ? line`called ${call.tool}: ${code(call.gist, 200)}${call.error === undefined ? "" : ", which failed"}`
      : ["had stopped"];
  const items =
    plainText(did(pass)) === plainText(did(fail))
      ? [line`Both ${did(pass)}, with different content.`]
      : [line`The passing trial ${did(pass)}`, line`The failing trial ${did(fail)}`];
  const before = otherResult === undefined ? "" : ` Before that, step ${otherResult} gave them different results.`;
  return [paragraph([strong(`First difference: step ${step}.`), before]), { kind: "list", items }];
}

function fileWords(changed: string[], read: string[], readInFailure: string[], hasSteps: boolean): Line {
  const missed = read.filter((file) => !readInFailure.includes(file));
  const rest = changed.filter((file) => !read.includes(file));
  return [
    ...(readInFailure.length > 0 ? line`Changed files that the agent read: ${names(readInFailure, 20)}. ` : []),
    ...(missed.length > 0 ? line`Changed files that it read only in the passing trial: ${names(missed, 20)}. ` : []),
    ...(rest.length > 0
      ? line`${hasSteps ? "Changed files that no step mentions" : "Changed files"}: ${names(rest, 8)}.`
      : []),
  ];
}
