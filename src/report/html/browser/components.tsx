import type { ComponentChildren, JSX } from "preact";
import { useContext } from "preact/hooks";
import type { Status } from "../../../decide/model.ts";
import { oneLine, printable } from "../../../lib/text/escape.ts";
import { labelOf } from "../../scorecard/arms.ts";
import { type Block, type Line, type TextSpan, type TableBlock, isEmpty } from "../../scorecard/document.ts";
import { STATUS_WORDS } from "../../scorecard/metrics.ts";
import { card, colorOf, taskIds } from "./report-data.ts";
import { CurrentRoute, hrefOf } from "./route.ts";
import { Diff } from "./steps.tsx";
import { Table } from "./table.tsx";

export function Words({ line }: { line: Line }): JSX.Element {
  return <>{line.map(spanOf)}</>;
}

export function Blocks({ blocks }: { blocks: Block[] }): JSX.Element {
  return <>{blocks.filter((block) => !isEmpty(block)).map(blockOf)}</>;
}

type SectionProps = { title: string; note?: ComponentChildren; children: ComponentChildren };

export function Section({ title, note, children }: SectionProps): JSX.Element {
  return (
    <section class="card">
      <header>
        <h2>{title}</h2>
        {note && <p class="muted small">{note}</p>}
      </header>
      {children}
    </section>
  );
}

export function TaskLink({ id }: { id: string }): JSX.Element {
  const { filters } = useContext(CurrentRoute);
  return (
    <a class="task" href={hrefOf({ task: id, filters })}>
      {/* A long name wraps between its words. */}
      {oneLine(id, 200)
        .split(/(?<=[_/])/)
        .map((part) => [part, <wbr />])}
    </a>
  );
}

export function StatusPill({ status }: { status: Status }): JSX.Element {
  const { tone, meaning } = STATUS_WORDS[status];
  return (
    <span class={`pill ${status === "ok" ? "neutral" : tone}`} title={meaning}>
      {status}
    </span>
  );
}

export function ArmName({ name }: { name: string }): JSX.Element {
  return (
    <span class="arm" style={{ "--arm": colorOf(name) }}>
      {oneLine(labelOf(card, name), 120)}
    </span>
  );
}

function spanOf(span: TextSpan): ComponentChildren {
  if (typeof span === "string") return span;
  if ("code" in span)
    return taskIds.has(span.code) ? <TaskLink id={span.code} /> : <code class="chip">{span.code}</code>;
  if ("strong" in span) return <strong class={span.tone && `toned ${span.tone}`}>{span.strong}</strong>;
  return <a href={span.url}>{span.link}</a>;
}

function blockOf(block: Block): JSX.Element {
  switch (block.kind) {
    case "heading":
      return (
        <h1>
          <Words line={block.line} />
        </h1>
      );
    case "text":
    case "small":
      return (
        <p class={block.kind === "small" ? "small muted" : undefined}>
          <Words line={block.line} />
        </p>
      );
    case "list":
      return (
        <ul>
          {block.items.map((item) => (
            <li>
              <Words line={item} />
            </li>
          ))}
        </ul>
      );
    case "output":
      return <pre>{printable(block.text)}</pre>;
    case "diff":
      return <Diff text={printable(block.text)} />;
    case "table":
      return tableOf(block);
    case "fold":
      return (
        <details>
          <summary>{block.title}</summary>
          <Blocks blocks={block.blocks} />
        </details>
      );
  }
}

function tableOf({ columns, rows }: TableBlock): JSX.Element {
  const classOf = (column: number): string | undefined => (columns[column]?.numeric ? "number" : undefined);
  return (
    <Table columns={columns.map(({ title }, column) => ({ title: oneLine(title), class: classOf(column) }))}>
      {rows.map((row) => (
        <tr>
          {row.map((cell, column) => (
            <td class={classOf(column)}>
              <Words line={cell} />
            </td>
          ))}
        </tr>
      ))}
    </Table>
  );
}
