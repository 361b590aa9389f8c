import type { JSX } from "preact";
import { oneLine } from "../../../lib/text/escape.ts";
import { plural } from "../../../lib/text/format.ts";
import { labelOf } from "../../scorecard/arms.ts";
import { type Line, code, table } from "../../scorecard/document.ts";
import { conditionsOf } from "../../scorecard/wording/conditions.ts";
import { Blocks, Section, Words } from "./components.tsx";
import { usePages } from "./pages.tsx";
import { arms, card, isPublic, leftOut } from "./report-data.ts";

export function SkillsAndTools(): JSX.Element | null {
  const reporting = arms.flatMap(({ name, use }) => (use ? { name, use } : []));
  const rowsOf = (kind: "skills" | "tools", prefix: string): Line[][] =>
    [...new Set(reporting.flatMap(({ use }) => use[kind].map(({ name }) => name)))].map((name) => [
      [prefix, code(name)],
      ...reporting.map(({ use }) => [`${use[kind].find((each) => each.name === name)?.trials ?? 0} of ${use.trials}`]),
    ]);
  const [rows, more] = usePages([...rowsOf("skills", "skill "), ...rowsOf("tools", "")], 12);
  if (rows.length === 0) return null;
  const columns = reporting.map(({ name }) => ({ title: labelOf(card, name), numeric: true }));
  return (
    <Section title="Skills and tools" note="How many trials used each one.">
      <Blocks blocks={[table([{ title: "skill or tool" }, ...columns], rows)]} />
      {more}
    </Section>
  );
}

export function Conditions(): JSX.Element {
  const omissions = [
    leftOut.rows > 0 && plural(leftOut.rows, "whole trial"),
    leftOut.checks > 0 && `the checks of ${plural(leftOut.checks, "trial")}`,
    leftOut.transcripts > 0 && `the steps and diffs of ${plural(leftOut.transcripts, "trial")}`,
  ].filter(Boolean);
  const caveats = [
    ...card.caveats,
    isPublic && "This is a public report. Prompts, rubrics, transcripts and paths are left out.",
    omissions.length > 0 &&
      `To stay small, this file leaves out ${omissions.join(" and ")}. Regressions and failures were kept first. The figures count every trial, and the run's folder has them all.`,
  ].filter(Boolean);
  return (
    <div class="columns">
      <Section title="Conditions">
        <dl class="facts small">
          {conditionsOf(card).map(({ name, value }) => (
            <>
              <dt class="muted">{oneLine(name, 60)}</dt>
              <dd>
                <Words line={value} />
              </dd>
            </>
          ))}
        </dl>
        {card.reproduce && (
          <>
            <h3>Reproduce</h3>
            <pre>{card.reproduce}</pre>
          </>
        )}
      </Section>
      {caveats.length > 0 && (
        <Section title="Caveats">
          <ul class="small">
            {caveats.map((caveat) => (
              <li>{caveat}</li>
            ))}
          </ul>
        </Section>
      )}
    </div>
  );
}
